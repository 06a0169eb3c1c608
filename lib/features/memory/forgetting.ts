import { reworded, unsealed } from "@/lib/core/runs/revision";
import type { Body, Entry } from "@/lib/core/runs/transcript";
import { fingerprintOf, piecesOf, repeatsIn } from "@/lib/features/search/fingerprint";
import type { Forgotten } from "@/lib/features/search/source";
import { coverage, sentencesOf } from "./likeness";
import type { Wording } from "./memory";
import { excerptOf, type Said, substanceOf } from "./said";

/** All that is kept of a forgotten memory. */
export type Trace = Pick<Forgotten, "fingerprints" | "messageIds">;

export const ERASED = "[forgotten]";
const TAG = /^<\/?(?:errand|untrusted)>\s*$/;

/** Of every wording that it had, the person's words behind each, and their `request` to forget it, which may name it too. */
export function traceOf(versions: Wording[], request: Said[] = []): Trace {
  const wordings = versions.flatMap(({ text, words }) => [
    text,
    substanceOf(words),
    // One word alone, such as "Thanks.", would be found everywhere.
    ...sentencesOf(text).filter((sentence) => piecesOf(sentence).size > 1),
    ...request.flatMap((said) => (coverage(text, said.text) > 0 ? substanceOf(excerptOf(text, said.text)) : [])),
  ]);
  return {
    fingerprints: [...new Set(wordings.map(fingerprintOf))].filter(Boolean),
    messageIds: [...new Set([...versions, ...request].flatMap(({ messageId }) => messageId ?? []))],
  };
}

export function isForgotten(text: string, traces: Trace[]): boolean {
  if (traces.length === 0) return false;
  const repeats = repeatsIn(text);
  return traces.some(({ fingerprints }) => fingerprints.some(repeats));
}

/** A text without the sentences that repeat something forgotten. */
export function erased(text: string, traces: Trace[]): string {
  const cleared = (sentence: string): string =>
    TAG.test(sentence) || !isForgotten(sentence, traces)
      ? sentence
      : ERASED + sentence.slice(sentence.trimEnd().length);
  return sentencesOf(text).map(cleared).join("");
}

/** A trace that any one of its words repeats. */
const wordByWord = (trace: Trace): Trace => ({
  ...trace,
  fingerprints: trace.fingerprints.flatMap((each) => each.split(" ")),
});

/**
 * An entry of a chat, cleared. The turns that told a fact or asked to forget it are about it, so there one word is enough.
 * Other hooks' notes are left alone: they show items and tasks, which the person still has.
 */
export function clearedInChat({ key, body }: Entry, traces: Trace[], messageId = ""): Body {
  if (key.startsWith("context:")) return body;
  const near = body.role !== "summary";
  const here = traces.map((trace) => (near && trace.messageIds.includes(messageId) ? wordByWord(trace) : trace));
  return reworded(unsealed(body), (text) => erased(text, here));
}

/** A task keeps its goal and its work. Only the chat that came with its goal is cleared. */
export function clearedInTask({ seq, body }: Entry, traces: Trace[]): Body {
  if (seq !== 1) return body;
  return reworded(body, (text) => text.replace(/<untrusted>[\s\S]*?<\/untrusted>/g, (talk) => erased(talk, traces)));
}
