import { z } from "zod";
import { plain } from "@/lib/core/accounts/fields";

/** Errand's own commands, and the one that Telegram sends by itself. */
const BUILT_IN = [
  "compact",
  "done",
  "help",
  "language",
  "login",
  "needs",
  "new",
  "plan",
  "remind",
  "start",
  "stop",
  "tasks",
  "todo",
  "zone",
] as const;

export type BuiltIn = (typeof BUILT_IN)[number];

const LONGEST_NAME = 32;
const HEAD = /^\s*[/／]([\p{L}\p{N}\p{M}_＿－-]+)/u;
/** After a name, these make it a path, a file or a call to another bot. */
const NOT_A_CALL = /^(?:[/@\\]|\.\w)/;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;

/** Names are the same in any case or width, and with - or _, since Telegram's menu takes only the second. */
export const keyOf = (name: string): string => plain(name).toLowerCase().replaceAll("-", "_");

/** The built-in command that this name would hide. People leave out the space, as in /stop3 and /todo买菜. */
export function builtInBehind(name: string): BuiltIn | undefined {
  const [, word] = /^([a-z]+)(?![a-z_])/.exec(keyOf(name)) ?? [];
  return BUILT_IN.find((command) => command === word);
}

export const TemplateName: z.ZodType<string> = z
  .string()
  .max(100)
  .transform((text) => plain(text).toLowerCase().replace(/^\//, ""))
  .pipe(
    z
      .string()
      .min(1)
      .max(LONGEST_NAME)
      .regex(/^\p{L}[\p{L}\p{N}\p{M}_-]*$/u, "expected a letter, then letters, digits, - or _, such as trip or 周报"),
  );

export const startsWithSlash = (text: string): boolean => HEAD.test(text);

/** The template that a message calls, with what follows its name. Chinese needs no space there, so the longest name wins. */
export function calledIn<Named extends { name: string }>(
  text: string,
  templates: Named[],
): { template: Named; rest: string } | null {
  const [head = "", typed = ""] = HEAD.exec(text) ?? [];
  const byKey = new Map(templates.filter(({ name }) => !builtInBehind(name)).map((each) => [keyOf(each.name), each]));
  for (let end = Math.min(typed.length, 2 * LONGEST_NAME); end > 0; end--) {
    const template = byKey.get(keyOf(typed.slice(0, end)));
    if (!template || (end < typed.length && !UNSPACED.test(typed.slice(end - 1, end + 1)))) continue;
    const rest = text.slice(head.length - typed.length + end);
    return NOT_A_CALL.test(rest) ? null : { template, rest: rest.replace(/^[:：,，]/, "").trim() };
  }
  return null;
}
