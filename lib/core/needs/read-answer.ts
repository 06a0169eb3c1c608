import type { Answer, Shown } from "./kind";

export type Given = { option?: number; text?: string };

function plain(text: string): string {
  return text
    .normalize("NFKC")
    .trim()
    .replace(/[.。、)!]+$/, "")
    .toLowerCase();
}

/** What the person chose, or null if it fits nothing. A typed label or number is that option; a label comes first. */
export function readAnswer(
  { options, acceptsText }: Pick<Shown, "options" | "acceptsText">,
  given: Given,
): Answer | null {
  const typed = plain(given.text ?? "");
  const byLabel = typed ? options.findIndex((label) => plain(label) === typed) + 1 : 0;
  const option = given.option ?? (byLabel || (/^\d{1,2}$/.test(typed) ? Number(typed) : 0));
  const label = options[option - 1];
  if (label !== undefined) return { option, text: label };
  return acceptsText && given.option === undefined && given.text?.trim() ? { option: null, text: given.text } : null;
}
