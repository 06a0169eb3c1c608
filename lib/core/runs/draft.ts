import { every } from "@/lib/platform/clock";
import type { Ctx } from "@/lib/platform/ctx";
import { storable } from "@/lib/platform/text";
import { withoutNotes } from "./markup";
import type { RunRef } from "./run";

const DRAFT_MS = 150;

export type Drafter = { onText(text: string): void; end(): Promise<void> };

/** Writes streamed text to the run a few times a second. A draft is only a hint, so a failed write is dropped. */
export function drafter(ctx: Ctx, run: RunRef): Drafter {
  let unwritten: string | null = null;
  let writing = Promise.resolve();
  const stop = every(ctx.clock, DRAFT_MS, () => {
    if (unwritten === null) return;
    const data = { draft: storable(withoutNotes(unwritten)) };
    unwritten = null;
    writing = ctx.db.run.updateMany({ where: { id: run.id, state: "running" }, data }).then(
      () => ctx.live.drafted(run.userId),
      (error: unknown) => ctx.log.debug({ err: error }, "a draft was dropped"),
    );
    return writing;
  });
  return {
    onText(text) {
      unwritten = text;
    },
    end() {
      stop();
      return writing;
    },
  };
}

/** Text being written now, by run id. A run that is at work but has written nothing has the empty text. */
export async function listDrafts(ctx: Ctx, userId: string): Promise<Record<string, string>> {
  const kind = { in: ctx.seams.runKinds.filter(({ foreground }) => foreground).map(({ name }) => name) };
  const runs = await ctx.db.run.findMany({
    where: { userId, state: "running", kind },
    select: { id: true, draft: true },
  });
  return Object.fromEntries(runs.map(({ id, draft }) => [id, draft ?? ""]));
}
