import { mimeOf, UNKNOWN_MIME } from "@/lib/platform/files/types";

/** A place in a text that may name a file, with the ways to read it, best first. */
type Mention = { at: number; readings: string[] };

const LINK = /\[([^[\]\n]{0,300})\]\(((?:[^()\n]|\([^()\n]{0,100}\)){1,1000})\)/g;
const CODE = /(?<!`)`([^`\n]{1,400})`(?!`)/g;
const WEB_ADDRESS = /(?::\/\/|\bwww\.)(?:[^\s,;，。；：！？、（）“”<>"]|[,;](?=[!-~]))*/g;
/** Has a letter, so that 3.14 is none, and is not the middle of a longer name. */
const EXTENSION = /\.(?:7z|[a-z][a-z0-9]{0,9})(?![\w/@]|[.-][a-z0-9])/gi;

/** A bare name does not reach back over these. */
const BREAK = /[\n\t`*"<>|:;,!?，。；：！？、“”]|\. /;
/** Scripts written without spaces, where a name may begin at any character. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;
const PART_OF_NAME = /[\p{L}\p{N}_./\\@%=~+-]/u;
const LONGEST_BARE_NAME = 300;
const MOST_SPACES = 6;
const MOST_STARTS = 40;
const MOST_BARE_NAMES = 500;

function unescaped(text: string): string {
  return text.replace(/\\([_*[\]()~#])/g, "$1");
}

/** As written, and without percent-encoding. */
function spellings(name: string): string[] {
  try {
    return [...new Set([name, decodeURIComponent(name)])];
  } catch {
    return [name];
  }
}

function linkReadings(label: string, destination: string): string[] {
  const target = unescaped(destination.trim())
    .replace(/\s"[^"]*"$/, "")
    .replace(/^<(.*)>$/, "$1");
  if (/^(https?:|mailto:|\/\/|#)/i.test(target)) return [];
  // Models invent targets such as sandbox:/mnt/data/plan.md, and then the label has the name.
  return [target, target.split(/[?#]/)[0] ?? "", unescaped(label).replaceAll("`", "")].flatMap(spellings);
}

/** Prose does not mark where a name begins, so each possible start is a reading. The longest comes first. */
function bareReadings(before: string, extension: string): string[] {
  const clause = unescaped(before).split(BREAK).at(-1) ?? "";
  const characters = [
    ...clause
      .split(" ")
      .slice(-MOST_SPACES - 1)
      .join(" "),
  ];
  const starts = characters.flatMap((character, index) => {
    const previous = characters[index - 1] ?? " ";
    return character !== " " && (UNSPACED.test(previous) || !PART_OF_NAME.test(previous)) ? [index] : [];
  });
  return starts.slice(-MOST_STARTS).flatMap((start) => spellings(characters.slice(start).join("") + extension));
}

/** Whatever may be a file's name, the likeliest first: links, code spans, then names in prose. */
export function* mentionsIn(text: string): Generator<Mention> {
  const marked: Mention[] = [];
  const blank = (match: string): string => "\n".repeat(match.length);
  const prose = text
    .replace(LINK, (match, label: string, destination: string, at: number) => {
      marked.push({ at, readings: linkReadings(label, destination) });
      return blank(match);
    })
    .replace(CODE, (match, code: string, at: number) => {
      marked.push({ at, readings: spellings(code.trim()) });
      return blank(match);
    })
    .replace(WEB_ADDRESS, blank);
  yield* marked;

  const endings = [...prose.matchAll(EXTENSION)];
  const known = endings.filter(([extension]) => mimeOf(extension) !== UNKNOWN_MIME);
  const others = endings.filter(([extension]) => mimeOf(extension) === UNKNOWN_MIME);
  for (const { 0: extension, index: at } of [...known, ...others].slice(0, MOST_BARE_NAMES)) {
    yield { at, readings: bareReadings(prose.slice(Math.max(0, at - LONGEST_BARE_NAME), at), extension) };
  }
}
