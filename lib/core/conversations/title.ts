import { withoutLinkSecrets } from "@/lib/core/accounts/links";
import { clip, oneLine } from "@/lib/platform/text";

const LONGEST = 40;
/** A shorter first sentence, such as "Hi!", says nothing of what follows. */
const SHORTEST = 8;
const READ = 2_000;
/** In UTF-16 units, since one letter can carry any number of marks. */
const MOST_UNITS = 400;

const SENTENCE_END = /[。！？]|[.!?](?=\s)|\n/g;
const LINE_MARKS = /^[ \t]*(?:```.*|#{1,6} |[>*+-] )/gm;
/** Joiners stay, since emoji and some scripts are written with them. */
const UNSEEN = /(?![\n\t\u200c\u200d])\p{C}/gu;

/** The first sentence of a message, as a conversation's title. Empty if nothing in it can be seen. */
export function titleOf(message: string): string {
  const start = withoutLinkSecrets(message.trim().slice(0, READ));
  const text = start.replace(UNSEEN, "").replace(LINE_MARKS, "").trim();
  const end = [...text.matchAll(SENTENCE_END)].find(({ index }) => index >= SHORTEST);
  const sentence = oneLine(end ? text.slice(0, end.index + 1) : text).replace(/(?<=[^.])[.。]$/, "");
  const letters = Array.from(new Intl.Segmenter().segment(clip(sentence, MOST_UNITS)), ({ segment }) => segment);
  if (letters.length <= LONGEST) return letters.join("");
  const head = letters.slice(0, LONGEST);
  const space = head.lastIndexOf(" ");
  return `${head.slice(0, space > LONGEST / 2 ? space : -1).join("")}…`;
}
