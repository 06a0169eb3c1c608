import { estimateTokens } from "@/lib/adapters/models/tokens";
import { clip, oneLine } from "@/lib/platform/text";
import type { Entry } from "./transcript";
import { fairCap } from "./window";

/** A line cut shorter than this says nothing. */
const LEAST_TOKENS = 24;
const FOR_TALK = 3 / 4;

type Line = { seq: number; text: string; tokens: number };

/** One entry as a line of a transcript. `cut` shortens its words, but not the names of its files. */
export function lineOf({ body }: Entry, cut: (words: string) => string): string {
  const calls = body.role === "assistant" ? body.calls.map((call) => `\n${call.name} ${call.arguments}`).join("") : "";
  const files = body.role === "user" ? (body.files ?? []).map(({ path }) => `\nAttached: ${path}`).join("") : "";
  const speaker = body.role === "user" ? (body.person ? "person" : "note") : body.role;
  return `[${speaker}] ${cut(body.text + calls)}${files}`;
}

function cutTo(line: Line, cap: number): Line {
  if (line.tokens <= cap) return line;
  return { ...line, text: clip(line.text, Math.floor((line.text.length * cap) / line.tokens)), tokens: cap };
}

/** As many of the newest as have room, each on one line so that none can pass for another speaker's. */
function fitted(entries: Entry[], room: number): Line[] {
  const lines: Line[] = [];
  let needed = 0;
  for (const entry of entries.toReversed()) {
    const text = oneLine(lineOf(entry, (words) => words.replace(/<\/?(?:errand|untrusted)>/g, "")));
    const tokens = estimateTokens(text) + 1;
    needed += Math.min(tokens, LEAST_TOKENS);
    if (needed > room) break;
    lines.push({ seq: entry.seq, text, tokens });
  }
  const sizes = lines.map(({ tokens }) => tokens);
  const cap = fairCap(sizes, room);
  return lines.map((line) => cutTo(line, cap));
}

const sum = (lines: Line[]): number => lines.reduce((all, { tokens }) => all + tokens, 0);

/** A model's summary opens with what matters most, and a digest ends with what is newest. */
function earlierIn(head: Entry[], room: number): string {
  const summary = head.find(({ body }) => body.role === "summary")?.body;
  if (summary?.role !== "summary") return "";
  const length = Math.floor((summary.text.length * room) / Math.max(estimateTokens(summary.text), 1));
  if (length >= summary.text.length) return summary.text;
  return summary.local ? summary.text.slice(-length).replace(/^.*\n/, "") : clip(summary.text, length);
}

/**
 * A summary that code writes, in about `size` tokens: an earlier summary, the start of each of the newest messages,
 * and of tool results as far as there is room. Notes that a hook gives again are left out.
 */
export function digestOf(head: Entry[], size: number): string {
  const earlier = earlierIn(head, Math.max(size / 2, size - head.length * LEAST_TOKENS));
  const room = size - estimateTokens(earlier);
  const rest = head.filter(({ key, body }) => body.role !== "summary" && !key.startsWith("context:"));
  const results = rest.filter(({ body }) => body.role === "tool");
  const said = rest.filter(({ body }) => body.role !== "tool");
  const talk = fitted(said, results.length > 0 ? room * FOR_TALK : room);
  const from = talk.at(-1)?.seq ?? 0;
  const read = fitted(
    results.filter(({ seq }) => seq > from),
    room - sum(talk),
  );
  const left = said.length - talk.length;
  const lines = [...talk, ...read].sort((a, b) => a.seq - b.seq).map(({ text }) => text);
  return [earlier, left > 0 && `[${left} earlier messages are left out]`, ...lines].filter(Boolean).join("\n");
}
