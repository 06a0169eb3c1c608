// What a hook's reply means. Anything that is not clearly a pass is a failure, so a typing error cannot open a gate.
import { z } from "zod";
import type { Locale } from "@/lib/platform/i18n";
import type { HookPoint } from "@/lib/platform/operation";
import { clip, storable } from "@/lib/platform/text";
import { TEXTS } from "./texts";

export const REPLY_BYTES: number = 64 * 1_024;
const TEXT_LENGTH = 2_000;
const KEY_LENGTH = 40;

export const ANSWERS = ["passed", "noted", "blocked", "failed", "unknown"] as const;

/** `text` is the note, the reason for a block or the cause of a failure. `detail` is for the log alone. */
export type Answer = { state: (typeof ANSWERS)[number]; text: string; detail: string };

const Reply = z.strictObject({
  block: z.union([z.string(), z.boolean()]).nullish(),
  note: z.string().nullish(),
});

const kept = (text: string): string => clip(storable(text.trim()), TEXT_LENGTH);

export function answer(state: Answer["state"], text = "", detail = ""): Answer {
  return { state, text: kept(text), detail: kept(detail) };
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads a command's output or a response's body. Nothing hangs on a run's end, so there any other reply is a receipt. */
export function readAnswer(body: string, point: HookPoint, locale: Locale): Answer {
  const t = TEXTS[locale];
  if (!body.trim()) return answer("passed");
  const parsed = Reply.safeParse(jsonIn(body.trim()));
  if (parsed.success) {
    const { block, note } = parsed.data;
    if (typeof block === "string" || block) return answer("blocked", block === true ? "" : block);
    return note?.trim() ? answer("noted", note) : answer("passed");
  }
  if (point === "run_end") return answer("passed");
  const [issue] = parsed.error.issues;
  if (issue?.code === "unrecognized_keys")
    return answer("failed", t.unknownField(clip(issue.keys[0] ?? "", KEY_LENGTH)), body);
  const [field] = issue?.path ?? [];
  return answer("failed", field ? t.notText(String(field)) : t.notJson, body);
}
