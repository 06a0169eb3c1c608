import type { Scope } from "@/lib/platform/ctx";
import type { Actor } from "@/lib/platform/operation";
import { clip, escapeMarkdown } from "@/lib/platform/text";
import { keyOf } from "./names";
import { findTemplates } from "./operations";
import { code, TEXTS } from "./texts";

const IN_HELP = 20;
const DESCRIBED = 60;

/** The part of /help that lists them. Empty if there are none to show. */
export async function templatesHelp(scope: Scope, user: Actor, group: boolean): Promise<string> {
  const t = TEXTS[user.locale];
  const all = await findTemplates(scope, { userId: user.id, ...(group && { inGroups: true }) }, IN_HELP + 1);
  const lines = all
    .slice(0, IN_HELP)
    .map(({ usage, description }) => `- ${code(usage)} ${escapeMarkdown(clip(description, DESCRIBED))}`.trim());
  if (all.length === 0) return "";
  return [t.heading, lines.join("\n"), ...(all.length > IN_HELP ? [t.more] : [])].join("\n\n");
}

/** For a chat app's own menu. */
export async function templatesMenu(scope: Scope, userId: string): Promise<{ name: string; description: string }[]> {
  return (await findTemplates(scope, { userId })).map(({ name, description, usage }) => ({
    name: keyOf(name),
    description: description || usage,
  }));
}
