import { estimateTokens } from "@/lib/adapters/models/tokens";
import type { Scope, Tx } from "@/lib/platform/ctx";
import { planByHand } from "./by-hand";
import { compactionPlan } from "./compaction";
import { note, withoutNotes } from "./markup";
import { lockModel, type ProvidedModel } from "./model";
import { ownTools } from "./own-tools";
import { append, leave, type Memory, type Piece } from "./piece";
import type { Plan } from "./plan";
import { IMAGE_TOKENS, imagesOf, newestImages, turnsOf } from "./request";
import type { RunKind } from "./run";
import { PREVIEW_LENGTH } from "./tool";
import { listedTools } from "./toolbox";
import { type Entry, visible } from "./transcript";
import { DESCRIBED, visionPlan } from "./vision";
import { fairCap, roomFor, toCompact, tokensOf } from "./window";

const CUT_OFF = "Your reply hit the output limit, and its tool calls were dropped. Do it in smaller pieces.";

/** What a request holds, and how much it may. Sizes are in tokens. */
export type Layout = {
  shown: Entry[];
  /** Whether the model is shown images, and which. */
  sees: boolean;
  images: string[];
  system: number;
  tools: number;
  window: number;
  /** What the window leaves for history. */
  room: number;
  /** History past this is compacted. */
  history: number;
};

export function layoutOf(
  scope: Scope,
  kind: RunKind,
  memory: Pick<Memory, "run" | "entries" | "compacted" | "loaded" | "own" | "tally">,
  model: ProvidedModel,
): Layout {
  const { run, entries, compacted, tally } = memory;
  const shown = visible(entries, compacted, kind.keepsFirstInput);
  const sees = !tally.blind && (model.spec.vision ?? !run.pins.models.vision);
  const system = estimateTokens(run.pins.system);
  const window = Math.min(model.contextTokens, tally.window ?? Infinity);
  const tools = listedTools(scope, memory, window).tokens;
  const room = roomFor(window, system + tools, model.spec.maxOutputTokens);
  const history = Math.min(room, kind.historyTokens ?? Infinity);
  return { shown, sees, images: sees ? newestImages(run, shown) : [], system, tools, window, room, history };
}

function answerPlan(piece: Piece, model: ProvidedModel, { shown, images, system, tools, window, room }: Layout): Plan {
  const cap = fairCap(
    shown.map(({ tokens }) => tokens),
    room,
  );
  return {
    kind: "model",
    model,
    inputTokens: system + tools + Math.min(tokensOf(shown), room) + images.length * IMAGE_TOKENS,
    request: async () => ({
      system: piece.memory.run.pins.system,
      tools: listedTools(piece.ctx, piece.memory, window).specs,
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
  const { run, entries, tally } = piece.memory;
  const { main, fallback, vision } = run.pins.models;
  const model = await lockModel(tx, run.userId, (tally.onFallback && fallback) || main);
  if (!model) return null;
  piece.memory.own = await ownTools(tx, run, piece.memory.loaded);
  const layout = layoutOf(tx, piece.kind, piece.memory, model);
  if (tally.compacting) return planByHand(tx, piece, model, layout);
  const { shown, sees, room, history } = layout;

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

  piece.memory.room = Math.min(PREVIEW_LENGTH, Math.max(Math.floor(room / 2), 1_000));
  const head = toCompact(shown, history, piece.kind.keepsFirstInput);
  if (head.length > 0) return compactionPlan(piece, model, head, room);
  return answerPlan(piece, model, layout);
}
