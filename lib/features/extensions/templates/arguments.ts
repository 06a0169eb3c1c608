import { keyOf } from "./names";
import type { Parameter } from "./syntax";

/** Phones curl a quote the wrong way round as often as not. */
const CLOSERS: Record<string, string> = {
  '"': '"”',
  "'": "'’",
  "“": '”"“',
  "”": "”“",
  "‘": "’'",
  "「": "」",
  "『": "』",
  "＂": "＂",
};
/** These need no space after them. */
const UNSPACED_QUOTES = "“「『";
const GAP = /[\s，]*/y;
const WORD = /[^\s，]*/y;
const NAMING = /([\p{L}\p{N}\p{M}_-]{1,32})(?:([=＝]|[ \u3000][=＝][ \u3000]?)|[:：](?!\/\/)[ \u3000]?)/uy;
/** Past this many words no name is looked for, so a pasted document costs no more than a line. */
const MOST_WORDS = 200;

/** `start` and `end` are its place as typed. */
type Word = { start: number; end: number; value: string; names?: string };

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

const past = (pattern: RegExp, text: string, at: number): number => at + (matchAt(pattern, text, at)?.[0].length ?? 0);

/** A quote that is never closed is an ordinary character. */
function valueAt(text: string, at: number): { value: string; end: number } {
  const opener = text.charAt(at);
  const closers = CLOSERS[opener] ?? "";
  for (let end = at + 1; closers && end < text.length; end++) {
    if (!closers.includes(text.charAt(end))) continue;
    if (UNSPACED_QUOTES.includes(opener) || !/[^\s，]/.test(text.charAt(end + 1)))
      return { value: text.slice(at + 1, end), end: end + 1 };
  }
  const end = past(WORD, text, at);
  return { value: text.slice(at, end), end };
}

/** Any parameter can be named before the other words. Among them only `=` names one, and only on the first line. */
function wordsIn(text: string, parameters: Parameter[]): Word[] {
  const unnamed = new Set(parameters.map(({ name }) => keyOf(name)));
  const words: Word[] = [];
  let lineEnd: number | undefined;
  for (let start = past(GAP, text, 0); start < text.length; ) {
    if (words.length === MOST_WORDS) return [...words, { start, end: text.length, value: text.slice(start) }];
    const [naming = "", name = "", equals] = matchAt(NAMING, text, start) ?? [];
    const named = (lineEnd === undefined || (equals !== undefined && start < lineEnd)) && unnamed.delete(keyOf(name));
    const { value, end } = valueAt(text, start + (named ? naming.length : 0));
    words.push({ start, end, value, names: named ? keyOf(name) : undefined });
    if (!named) lineEnd ??= `${text}\n`.indexOf("\n", start);
    start = past(GAP, text, end);
  }
  return words;
}

/** These words as they were typed, with their quotes and line breaks, but without any that named something. */
function asTyped(text: string, words: Word[]): string {
  const [only, second] = words.filter(({ names }) => !names);
  if (!only || !second) return only?.value ?? "";
  const kept = words.map(({ start, names }, index) => (names ? "" : text.slice(start, words[index + 1]?.start)));
  return kept.join("").trim();
}

/**
 * What the words after a template's name give its parameters, by `keyOf`, defaults included. Words without a name fill
 * the open ones in order, and the last of those takes all that is left. `extra` is what no parameter took.
 */
export function readArguments(
  text: string,
  parameters: Parameter[],
): { values: Map<string, string>; missing: string[]; extra: string } {
  if (parameters.length === 0) return { values: new Map(), missing: [], extra: text };
  let words = wordsIn(text, parameters);
  const given = new Map(words.flatMap(({ names, value }) => (names ? [[names, value] as const] : [])));
  const open = parameters.filter(({ name }) => !given.has(keyOf(name)));
  for (const parameter of open) {
    const at = words.findIndex(({ names }) => !names);
    const takesRest = parameter.rest || parameter === open.at(-1);
    given.set(keyOf(parameter.name), takesRest ? asTyped(text, words) : (words[at]?.value ?? ""));
    words = takesRest || at < 0 ? [] : words.slice(at + 1);
  }
  const textFor = ({ name, fallback }: Parameter): string | null =>
    given.get(keyOf(name))?.trim() ? (given.get(keyOf(name)) ?? null) : fallback;
  return {
    values: new Map(parameters.map((parameter) => [keyOf(parameter.name), textFor(parameter) ?? ""])),
    missing: parameters.filter((parameter) => textFor(parameter) === null).map(({ name }) => name),
    extra: asTyped(text, words),
  };
}
