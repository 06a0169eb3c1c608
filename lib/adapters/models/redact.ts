import { clip, oneLine, storable } from "@/lib/platform/text";

const HIDDEN = "[key]";
const DETAIL_LENGTH = 300;
/** A word that shares this many characters in a row with the key is taken for a part of it. */
const RUN = 6;
const WORD = /(?:(?!["',])[!-~…•])+/g;
const MASKED = /\w(\*+|\.{3,}|…|•+|x{4,})\w|\*{3}|•{3}|^(\*+|\.{3}|…)\w{2,8}\W*$|^sk-/;

function runsOf(text: string): string[] {
  return Array.from({ length: Math.max(text.length - RUN + 1, 0) }, (_, at) => text.slice(at, at + RUN).toLowerCase());
}

function spellingsOf(key: string): string[] {
  // Base64 differs with what comes before the key, in three ways.
  const shifted = [0, 1, 2].map((skip) => Buffer.from(key.slice(skip)));
  const encoded = shifted.flatMap((bytes) => [bytes.toString("base64"), bytes.toString("base64url")]);
  return [key, Buffer.from(key).toString("hex"), ...encoded];
}

function unescaped(word: string): string {
  return word.replace(/(?:%|\\u00|\\x|&#x)([\da-f]{2});?/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
}

function withoutKey(text: string, key: string): string {
  const runs = new Set(spellingsOf(key).flatMap(runsOf));
  const reveals = (word: string): boolean => {
    const bare = word.replace(/^\W+|\W+$/g, "");
    const isEnd = bare === key || (bare.length >= 4 && (key.startsWith(bare) || key.endsWith(bare)));
    return isEnd || MASKED.test(word) || runsOf(unescaped(word)).some((run) => runs.has(run));
  };
  const rest = key.length >= 4 ? text.replaceAll(key, HIDDEN) : text;
  return rest.replace(WORD, (word) => (reveals(word) ? HIDDEN : word));
}

/** A provider's words made fit to show: short, on one line, and without the key, whole, masked or encoded. */
export function detailOf(text: string, key: string): string {
  const line = clip(oneLine(storable(text)), DETAIL_LENGTH * 4);
  return clip(key ? withoutKey(line, key) : line, DETAIL_LENGTH);
}
