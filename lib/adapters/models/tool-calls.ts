import { createHash } from "node:crypto";
import { jsonrepair } from "jsonrepair";
import { newId } from "@/lib/platform/ids";
import { storable } from "@/lib/platform/text";
import { isRecord } from "./schema";
import type { Call, Turn } from "./types";

/** A call as the provider sent it. */
export type RawCall = { id: string; name: string; arguments: string };

const MAX_NESTING = 64;
const MAX_REPAIRED_LENGTH = 100_000;
/** The strictest of the providers' rules. */
export const PORTABLE_ID = /^[\w-]{1,40}$/;

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** How deep the brackets go, and whether every bracket and string is closed. */
function shapeOf(text: string): { deepest: number; closed: boolean } {
  let depth = 0;
  let deepest = 0;
  let quote = "";
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (quote) quote = character === quote ? "" : quote;
    else if (character === '"' || character === "'") quote = character;
    else if (character === "{" || character === "[") deepest = Math.max(deepest, ++depth);
    else if (character === "}" || character === "]") depth--;
  }
  return { deepest, closed: depth <= 0 && !quote };
}

function repaired(text: string): string {
  try {
    return text.length > MAX_REPAIRED_LENGTH ? "" : jsonrepair(text);
  } catch {
    return "";
  }
}

function argumentsOf(sent: string): Pick<Call, "arguments" | "broken"> {
  const broken = (why: string): Pick<Call, "arguments" | "broken"> => ({ arguments: "{}", broken: why });
  const value = parse(sent);
  // Some models encode the object twice.
  const text = storable(typeof value === "string" ? value : sent);
  if (value === null || !text.trim()) return { arguments: "{}" };
  const { deepest, closed } = shapeOf(text);
  if (deepest > MAX_NESTING) return broken(`The arguments are nested more than ${MAX_NESTING} deep.`);
  if (isRecord(value) || isRecord(parse(text))) return { arguments: text };
  // Some servers hide the output cap behind another finish, and half a command must not be completed by guesswork.
  if (!closed) return broken("The arguments stop in the middle of the JSON.");
  const mended = repaired(text);
  return isRecord(parse(mended)) ? { arguments: mended } : broken("The arguments are not a JSON object.");
}

function nameOf(sent: string): string {
  const name = sent
    .trim()
    .replace(/^functions\./, "")
    .replace(/[^\w-]/g, "_");
  return (/^[a-z]/i.test(name) ? name : `unknown_${name}`).slice(0, 64);
}

/** Calls that are safe to store and to replay after `turns`, in the same order. */
export function settleCalls(sent: RawCall[], turns: Turn[]): Call[] {
  if (sent.length === 0) return [];
  const taken = new Set(turns.flatMap((turn) => (turn.role === "assistant" ? turn.calls.map(({ id }) => id) : [])));
  return sent.map((call) => {
    const id = /^[!-~]{1,200}$/.test(call.id) && !taken.has(call.id) ? call.id : `call_${newId()}`;
    taken.add(id);
    return { id, name: nameOf(call.name), ...argumentsOf(call.arguments) };
  });
}

/** Spells call ids for one origin: its own as it made them, another's in a form that all accept. */
export function idSpeller(turns: Turn[], origin: string): (id: string) => string {
  const own = new Set(
    turns.flatMap((turn) =>
      turn.role === "assistant" && turn.opaque?.origin === origin ? turn.calls.map(({ id }) => id) : [],
    ),
  );
  return (id) =>
    own.has(id) || PORTABLE_ID.test(id) ? id : `call_${createHash("sha256").update(id).digest("hex").slice(0, 24)}`;
}
