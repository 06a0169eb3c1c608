import { MESSAGE_LIMIT } from "@/lib/core/conversations/messages";
import type { Scope } from "@/lib/platform/ctx";
import type { Locale } from "@/lib/platform/i18n";
import type { Actor } from "@/lib/platform/operation";
import { readArguments } from "./arguments";
import { calledIn, startsWithSlash } from "./names";
import { filled, parametersOf, usageOf } from "./syntax";
import { code, TEXTS } from "./texts";

/** The message that a call stands for, or Markdown that says why it stands for none. */
export type Expansion = { text: string } | { trouble: string };

/** `rest` is what was typed after the name. What no parameter takes follows the text, so that nothing typed is lost. */
export function expand({ name, text }: { name: string; text: string }, rest: string, locale: Locale): Expansion {
  const t = TEXTS[locale];
  const parameters = parametersOf(text);
  const usage = code(usageOf(name, parameters));
  const { values, missing, extra } = readArguments(rest, parameters);
  if (missing.length > 0) return { trouble: t.missing(missing.map(code), usage, code(`${missing[0]}="…"`)) };
  const more = extra && `\n\n${extra}`;
  const body = filled(text, values, MESSAGE_LIMIT - more.length);
  if (body === null) return { trouble: t.tooLong(MESSAGE_LIMIT) };
  const whole = (body + more).trim();
  return whole ? { text: whole } : { trouble: t.empty(usage) };
}

/** Null for a message that calls none of the user's templates. Only one that starts with a slash costs a query. */
export async function expansionOf(scope: Scope, user: Actor, text: string, group: boolean): Promise<Expansion | null> {
  if (!startsWithSlash(text)) return null;
  const where = { userId: user.id };
  const called = calledIn(text, await scope.db.template.findMany({ where, select: { id: true, name: true } }));
  const template = called && (await scope.db.template.findFirst({ where: { ...where, id: called.template.id } }));
  if (!called || !template) return null;
  if (group && !template.inGroups) return { trouble: TEXTS[user.locale].notInGroups };
  return expand(template, called.rest, user.locale);
}
