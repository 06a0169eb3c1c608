import { CHINESE } from "./chinese";
import { ENGLISH } from "./english";
import type { Here, Said } from "./said";

/** Words that say a part of a time. A topic is what the reminder is about: "明天的会", "slides for Monday". */
export type Piece = { start: number; end: number; said: Said; topic: boolean };

const SAYINGS = [...CHINESE, ...ENGLISH];
const TRADITIONAL = "點後週時鐘個號兩禮這過’";
const SIMPLIFIED = "点后周时钟个号两礼这过'";
const WITHIN_WORD = /^(?:[a-z\d]{2}|[零〇一二两三四五六七八九十百]{2})/;
const TOPIC_BEFORE = /(?:^| )(?:for|about|of|until|till|by|before|after|from|since|the|due|last|other) $/;

/** The text in lower case, half-width and single spaces, and where in the original each of its units came from. */
export function fold(typed: string): { text: string; origins: number[] } {
  const units: string[] = [];
  const origins: number[] = [];
  for (const [index, unit] of typed.split("").entries()) {
    const plain = /\s/.test(unit) ? " " : unit.normalize("NFKC").toLowerCase();
    if (plain === " " && units.at(-1) === " ") continue;
    units.push(SIMPLIFIED[TRADITIONAL.indexOf(unit)] ?? (plain.length === 1 ? plain : unit));
    origins.push(index);
  }
  const text = units.join("").replace(/(?<=\d{4}-\d\d-\d\d)t(?=\d)/g, " ");
  return { text, origins: [...origins, typed.length] };
}

function longestAt(text: string, start: number, here: Here): Piece | null {
  let piece: Piece | null = null;
  let end = start;
  for (const { pattern, read } of SAYINGS) {
    pattern.lastIndex = start;
    const match = pattern.exec(text);
    const said = match && pattern.lastIndex > end && read(match.slice(1), here);
    if (!said) continue;
    end = pattern.lastIndex;
    piece = { start, end, said, topic: false };
  }
  return piece;
}

/** A topic takes in the pieces that belong with it: all of "for Monday at 5pm", all of "明天下午的". */
function markTopics(pieces: Piece[], text: string): void {
  for (const [index, piece] of pieces.entries()) {
    const last = pieces[index - 1];
    const joined = last?.topic === true && last.end + 1 === piece.start;
    piece.topic = joined || TOPIC_BEFORE.test(text.slice(Math.max(0, piece.start - 8), piece.start));
  }
  for (const [index, piece] of [...pieces.entries()].reverse()) {
    const next = pieces[index + 1];
    const joined = next !== undefined && next.start === piece.end + (text[piece.end] === "的" ? 1 : 0);
    piece.topic ||= joined ? next.topic : /^(?:的(?!时候)|'s)/.test(text.slice(piece.end, piece.end + 3));
  }
}

export function findPieces(text: string, here: Here): Piece[] {
  const pieces: Piece[] = [];
  for (let start = 0; start < text.length; ) {
    const inside = start > (pieces.at(-1)?.end ?? 0) && WITHIN_WORD.test(text.slice(start - 1, start + 1));
    const piece = inside ? null : longestAt(text, start, here);
    if (piece) pieces.push(piece);
    start = piece?.end ?? start + 1;
  }
  markTopics(pieces, text);
  return pieces;
}
