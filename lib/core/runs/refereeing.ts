// What a referee's rulings do to a run.
import type { Tx } from "@/lib/platform/ctx";
import { lenient } from "@/lib/platform/files/lenient";
import { inside } from "@/lib/platform/files/paths";
import type { Locale } from "@/lib/platform/i18n";
import { escapeMarkdown, oneLine } from "@/lib/platform/text";
import type { Cause } from "./cause";
import { mirrorJournal } from "./journal";
import { hushUnread } from "./lifecycle";
import { data, note } from "./markup";
import { commit, leave, type Next, type Piece } from "./piece";
import {
  type Asking,
  NO_RULING,
  noteOf,
  type Proposed,
  type Ran,
  type Referee,
  type Ruling,
  refereeAt,
  refereeOf,
} from "./referee";
import { OUTPUTS } from "./request";
import { folderOf } from "./run";
import { tell, threadOfRun } from "./threads";
import type { ToolResult } from "./tool";
import { stored } from "./transcript";

type Block = NonNullable<Ruling["block"]>;

const BLOCKED =
  "Not run: a hook that the person set up blocked this call, for the reason above. Do not get round it by another tool. Go on without it, and say what was left undone.";
const BROKEN =
  "Not run: a hook that the person set up must pass this call first, and it failed as above. Tell them; they can mend it or switch it off under Settings → Hooks.";
const WITHHELD =
  "The call ran, but a hook that the person set up withheld its result, for the reason above. Do not run it again, or fetch the same another way.";

/** How a result names the file that has the whole of it. */
const OVERFLOW = new RegExp(`\\${OUTPUTS}/[\\w-]+\\.txt`, "g");

const BLOCKS: Record<Locale, Record<"message" | "run" | "why" | "broke", (by: string) => string>> = {
  en: {
    message: (by) => `The hook “${by}” blocked your message, so I have not read it.`,
    run: (by) => `The hook “${by}” kept this from starting.`,
    why: () => "It gave no reason.",
    broke: (cause) => `The hook failed: ${cause} Try again, or mend it or switch it off under Settings → Hooks.`,
  },
  "zh-CN": {
    message: (by) => `你的消息被钩子“${by}”拦下了，我没有看到。`,
    run: (by) => `钩子“${by}”阻止了这次运行。`,
    why: () => "它没有说明原因。",
    broke: (cause) => `钩子出错了：${cause}可以再试一次，或者到“设置 → 钩子”里修复或关闭它。`,
  },
};

/** Markdown for the person. The hook's own words are quoted. */
export function describeBlock({ by, text, failed }: Block, what: "message" | "run", locale: Locale): string {
  const t = BLOCKS[locale];
  const words = escapeMarkdown(oneLine(text));
  return `${t[what](escapeMarkdown(by))}\n\n${failed ? t.broke(words) : words ? `> ${words}` : t.why(by)}`;
}

function askingOf({ ctx, lease, user, signal }: Piece): Asking {
  return { ctx, lease, user, signal: AbortSignal.any([signal, lease.overdue]) };
}

const reasonOf = ({ by, text }: Block): string => data([by, text].filter(Boolean).join(": "));

/** Its referee, if the run has done nothing yet and has not been let start. */
export function refereeOfStart({ ctx, user, memory: { steps, tally } }: Piece): Referee | undefined {
  return steps === 0 && !tally.prepared && !tally.cleared ? refereeAt(ctx, user, "run_start") : undefined;
}

export async function clearStart(piece: Piece, referee: Referee): Promise<Next> {
  const { run } = piece.memory;
  const { notes, block } = await referee.start(askingOf(piece), run);
  return commit(piece, async (tx) => {
    if (block) {
      // Or its unread input would start it again at once.
      await hushUnread(tx, run.threadId);
      const detail = describeBlock(block, "run", piece.user.locale);
      return leave(tx, piece, { outcome: "failed", fault: { code: "reported", detail } });
    }
    const input = { text: noteOf(notes), untrusted: true };
    if (input.text) await tell(tx, threadOfRun(run), `hooks:${run.id}`, input, "quiet");
    piece.memory.tally = { ...piece.memory.tally, cleared: true };
    return "go";
  });
}

/** Undefined if there is nobody to ask. */
export async function rulingOn(piece: Piece, call: Proposed): Promise<Ruling | undefined> {
  return refereeAt(piece.ctx, piece.user, "before_tool")?.before(askingOf(piece), piece.memory.run, call);
}

export function refusalFor(block: Block): ToolResult {
  return { text: reasonOf(block), untrusted: true, advice: block.failed ? BROKEN : BLOCKED };
}

/** The result commits first, so that a hook which hangs or crashes cannot make a known outcome unknown. */
export async function bookReview(tx: Tx, piece: Piece, call: Ran, goesOn: boolean): Promise<void> {
  const { user, memory } = piece;
  const booked = await refereeAt(tx, user, "after_tool")?.ran(tx, user, memory.run, call, goesOn);
  if (booked && goesOn) memory.tally = { ...memory.tally, unreviewed: [...memory.tally.unreviewed, call.stepId] };
}

/** No model has seen the entry yet, so it can still change. */
async function amend(tx: Tx, { memory }: Piece, key: string, { notes, block }: Ruling): Promise<void> {
  const entry = memory.entries.find((each) => each.key === key);
  if (entry?.body.role !== "tool") return;
  const kept = block ? { text: `${reasonOf(block)}\n${note(WITHHELD)}`, images: undefined } : entry.body;
  const body = { ...entry.body, ...kept, text: [kept.text, noteOf(notes)].filter(Boolean).join("\n") };
  const columns = stored(body);
  await tx.db.entry.updateMany({ where: { threadId: memory.run.threadId, key }, data: columns });
  memory.entries = memory.entries.map((each) => (each === entry ? { ...entry, body, tokens: columns.tokens } : each));
  memory.run = { ...memory.run, tainted: true };
}

/** Takes a blocked result out of the files that a model can read. Before the entry changes, so that a crash repeats it. */
async function withholdCopies(piece: Piece, id: string, { by, text }: Block): Promise<void> {
  const { ctx } = piece;
  const { run, entries } = piece.memory;
  const cause: Cause = {
    en: `The hook “${by}” kept this result from the model. ${text}`,
    "zh-CN": `钩子“${by}”没有让模型看到这个结果。${text}`,
    withheld: true,
  };
  const [step] = await commit(piece, (tx) => tx.db.step.updateManyAndReturn({ where: { id }, data: { cause } }));
  const named = entries.find(({ key }) => key === id)?.body.text.match(OVERFLOW);
  for (const path of new Set(named)) await lenient(ctx.files).remove(inside(folderOf(run), path));
  if (step && step.target !== null) await mirrorJournal(ctx, run);
}

export async function reviewResult(piece: Piece, stepId: string): Promise<Next> {
  const ruling = (await refereeOf(piece.ctx)?.after(askingOf(piece), piece.memory.run, stepId)) ?? NO_RULING;
  if (ruling.block) await withholdCopies(piece, stepId, ruling.block);
  return commit<Next>(piece, async (tx) => {
    const { memory } = piece;
    if (ruling.block || ruling.notes.length > 0) await amend(tx, piece, stepId, ruling);
    memory.tally = { ...memory.tally, unreviewed: memory.tally.unreviewed.filter((id) => id !== stepId) };
    return "go";
  });
}
