import { estimateTokens } from "@/lib/adapters/models/tokens";
import type { Tx } from "@/lib/platform/ctx";
import { compactionPlan } from "./compaction";
import { note, withoutNotes } from "./markup";
import { lockModel, type ProvidedModel } from "./model";
import { append, leave, type Piece } from "./piece";
import type { Plan } from "./plan";
import { IMAGE_TOKENS, imagesOf, newestImages, turnsOf } from "./request";
import { PREVIEW_LENGTH } from "./tool";
import { listedTools } from "./toolbox";
import { type Entry, visible } from "./transcript";
import { DESCRIBED, visionPlan } from "./vision";
import { fairCap, roomFor, toCompact, tokensOf } from "./window";

const CUT_OFF = "Your reply hit the output limit, and its tool calls were dropped. Do it in smaller pieces.";

function answerPlan(
  piece: Piece,
  model: ProvidedModel,
  shown: Entry[],
  size: { fixed: number; room: number },
  images: string[],
): Plan {
  const cap = fairCap(
    shown.map(({ tokens }) => tokens),
    size.room,
  );
  return {
    kind: "model",
    model,
    inputTokens: size.fixed + Math.min(tokensOf(shown), size.room) + images.length * IMAGE_TOKENS,
    request: async () => ({
      system: piece.memory.run.pins.system,
      tools: listedTools(piece.ctx, piece.memory).specs,
      turns: await turnsOf(piece, shown, cap, images),
    }),
    async settle(tx, id, { text, calls, opaque, truncated }, files) {
      const { tally, run } = piece.memory;
      piece.memory.tally = { ...tally, overflows: 0, stale: tally.stale + 1 };
      // Providers refuse an assistant message with nothing in it.
      if (text.trim() || calls.length > 0) await append(tx, piece, id, { role: "assistant", text, calls, opaque });
      if (calls.length > 0) return "go";
      if (truncated && !(piece.kind.foreground && text.trim())) {
        await append(tx, piece, `cut:${id}`, { role: "user", text: note(CUT_OFF) });
        return "go";
      }
      const turning = await piece.kind.idle(tx, piece.user, run, { id, text: withoutNotes(text), truncated, files });
      return turning === "continue" ? "go" : leave(tx, piece, turning);
    },
  };
}

/** The next call: describe new images, compact history, or take the thread's next turn. Null if the provider is gone. */
export async function planCall(tx: Tx, piece: Piece): Promise<Plan | null> {
  const { run, entries, compacted, tally } = piece.memory;
  const { main, fallback, vision } = run.pins.models;
  const model = await lockModel(tx, run.userId, (tally.onFallback && fallback) || main);
  if (!model) return null;
  const shown = visible(entries, compacted, piece.kind.keepsFirstInput);

  const sees = !tally.blind && (model.spec.vision ?? !vision);
  const unseen = entries.slice(
    entries.findLastIndex(({ key, body }) => body.role === "assistant" || key.startsWith(DESCRIBED)) + 1,
  );
  const describer =
    !sees &&
    vision &&
    unseen.some((entry) => imagesOf(run, entry).length > 0) &&
    (await lockModel(tx, run.userId, vision));
  if (describer) {
    const asked = shown.findLast(({ body }) => body.role === "user" && body.person) ?? shown[0];
    return visionPlan(piece, describer, newestImages(run, unseen), asked?.body.text ?? "");
  }

  const fixed = estimateTokens(run.pins.system) + listedTools(tx, piece.memory).tokens;
  const room = roomFor(Math.min(model.contextTokens, tally.window ?? Infinity), fixed, model.spec.maxOutputTokens);
  piece.memory.room = Math.min(PREVIEW_LENGTH, Math.max(Math.floor(room / 2), 1_000));
  const head = toCompact(shown, Math.min(room, piece.kind.historyTokens ?? Infinity), piece.kind.keepsFirstInput);
  if (head.length > 0) return compactionPlan(piece, model, head, room);
  return answerPlan(piece, model, shown, { fixed, room }, sees ? newestImages(run, shown) : []);
}
