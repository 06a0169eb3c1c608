import { z } from "zod";
import type { Scope } from "@/lib/platform/ctx";
import type { Run as RunRow, Step as StepRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { type Actor, ById, type Procedure, procedure } from "@/lib/platform/operation";
import { toUsd } from "./budgets";
import { scrubbed, shownCause, storedCause } from "./cause";
import { Fault } from "./fault";
import { type Finding, findingOf } from "./journal";
import type { RunState } from "./run";
import { Tally } from "./tally";
import { describeFault } from "./texts";
import type { Receipt } from "./tool";
import { type Entry, entryOf } from "./transcript";

/** The step of a summary that code wrote. It is stored as the unpaid kind, under a name that no tool can have. */
export const LOCAL_STEP = "compact.local";

const Kind = z.enum(["model", "compaction", "vision", "probe", "tool"]);
const State = z.enum(["started", "ok", "failed", "refused", "expired", "unknown"]);
const StoredReceipt: z.ZodType<Receipt> = z.object({
  text: z.string(),
  threadId: z.string().optional(),
  subject: z.string().optional(),
  replaces: z.boolean().optional(),
});

export type Step = {
  id: string;
  runId: string;
  kind: z.infer<typeof Kind>;
  /** The model's or the tool's name. Empty for a summary that code wrote. */
  name: string;
  state: z.infer<typeof State>;
  /** It put a summary in place of earlier history. */
  compacted: boolean;
  /** Why a tool call was allowed or not, such as "approved" or "observing". */
  verdict: string | null;
  /** What was found out about an outward call whose outcome was unknown. */
  finding: Finding | null;
  /** A tool call's arguments as JSON, or an outward or edited call's action in words. Its start, if long. */
  input: string | null;
  /** The model's words, the tool's output or the error; its start, if long. */
  output: string | null;
  /** Why it failed, or a hook refused it or withheld its result: one line, in the user's language where Errand has the words. */
  cause: string | null;
  inputTokens: number;
  /** The part of its input that the provider had cached. */
  cachedTokens: number;
  outputTokens: number;
  /** Null when the model has no known price. */
  costUsd: number | null;
  /** Null while it goes on, and if it never ran or was cut off. */
  tookMs: number | null;
  createdAt: Date;
};

export type Run = {
  id: string;
  state: RunState;
  outcome: "done" | "failed" | "stopped" | null;
  /** Why it failed, as Markdown in the user's language. */
  failure: string | null;
  /** When it will call the model again after a passing error. */
  retryAt: Date | null;
  /** It only writes a summary that the person asked for. */
  compacting: boolean;
  /** Without the time that it waited for the person, a slot or another try. */
  workedMs: number;
  createdAt: Date;
  endedAt: Date | null;
  steps: Step[];
};

export const RunFacts: z.ZodType<Pick<Run, "state" | "outcome">> = z.object({
  state: z.enum(["queued", "running", "waiting", "ended"]),
  outcome: z.enum(["done", "failed", "stopped"]).nullable(),
});

/** A step with no cause of its own has only what the model was told. */
function causeShown({ config }: Scope, { locale }: Actor, row: StepRow, told: string | null): string | null {
  const { state, verdict } = row;
  const own = storedCause(row);
  // Any other verdict has words of its own on the page.
  const untold = state === "failed" ? verdict !== "moved_on" : state === "refused" && verdict === "hook";
  if (!untold && !own?.withheld) return null;
  const cause = own?.[locale] ?? told?.replace(/^(?:Error|Refused): /, "");
  return (cause && shownCause(cause, config.dataDir)) || null;
}

function timeOf({ kind, state, tookMs, createdAt, endedAt }: StepRow): number | null {
  if (kind === "tool") return tookMs;
  return endedAt && state !== "unknown" ? Math.max(endedAt.getTime() - createdAt.getTime(), 0) : null;
}

function stepOf(scope: Scope, user: Actor, runId: string, row: StepRow): Step {
  const { id, intent: input, inputTokens, cachedTokens, outputTokens, createdAt } = row;
  const told = row.result?.replace(/^<untrusted>\n|\n<\/untrusted>(\n<errand>[\s\S]*)?$/g, "") ?? null;
  const output = told && row.state === "failed" ? scrubbed(told, scope.config.dataDir) : told;
  const { kind, name } = row.name === LOCAL_STEP ? { kind: "compaction", name: "" } : row;
  const costUsd = row.priced ? toUsd(row.charge) : null;
  return {
    id,
    runId,
    kind: Kind.parse(kind),
    name,
    state: State.parse(row.state),
    compacted: kind === "compaction" && row.state === "ok" && (row.name === LOCAL_STEP || Boolean(told)),
    verdict: row.verdict,
    finding: findingOf(row),
    input,
    output,
    cause: causeShown(scope, user, row, told),
    inputTokens,
    cachedTokens,
    outputTokens,
    costUsd,
    tookMs: timeOf(row),
    createdAt,
  };
}

function runOf(scope: Scope, user: Actor, row: RunRow & { steps: StepRow[] }): Run {
  const { id, workedMs, createdAt, endedAt } = row;
  const failure = row.fault ? describeFault(Fault.parse(row.fault), user.locale) : null;
  const tally = Tally.parse(row.tally);
  const due = new Date(tally.retryAt);
  const retryAt = !endedAt && due > scope.clock.now() ? due : null;
  const steps = row.steps.map((step) => stepOf(scope, user, id, step));
  const compacting = tally.compacting !== undefined;
  return { id, ...RunFacts.parse(row), failure, retryAt, compacting, workedMs, createdAt, endedAt, steps };
}

/** Read from each thread's end, so that a long conversation costs no more than a short one. */
async function latestRunIds({ db }: Scope, subject: string, count: number): Promise<string[]> {
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT r."id" FROM "Thread" t,
      LATERAL (SELECT "id", "seq" FROM "Run" WHERE "threadId" = t."id" ORDER BY "seq" DESC LIMIT ${count}) r
    WHERE t."subject" = ${subject} ORDER BY r."seq" DESC LIMIT ${count}`;
  return rows.map(({ id }) => id);
}

/** The latest runs on the threads of a conversation, task or firing, oldest first. */
export async function runsOf(scope: Scope, user: Actor, subject: string, count?: number): Promise<Run[]> {
  const rows = await scope.db.run.findMany({
    where: {
      userId: user.id,
      ...(count ? { id: { in: await latestRunIds(scope, subject, count) } } : { thread: { subject } }),
    },
    include: { steps: { orderBy: { seq: "asc" } } },
    orderBy: { seq: "desc" },
    take: count,
  });
  return rows.reverse().map((row) => runOf(scope, user, row));
}

/** What a model sees in place of earlier messages. */
export type ShownSummary = {
  /** The step that wrote it. */
  stepId: string;
  text: string;
  /** The person's last messages before it, which go with it. */
  words: string[];
  /** Code wrote it. */
  local: boolean;
  tokens: number;
  /** The tokens that it stands for, where that was noted. */
  replaced: number | null;
};

/** None for any other entry. */
export function shownSummary({ key: stepId, tokens, body }: Entry): ShownSummary[] {
  if (body.role !== "summary") return [];
  const { text, words, local = false, replaced = null } = body;
  return [{ stepId, text, words, local, tokens, replaced }];
}

export type RunDetails = Run & { summaries: ShownSummary[] };

/** A run of any kind: a chat's turn, a task's or a check's. */
export const getRun: Procedure<ById, RunDetails> = procedure(ById, async (ctx, user, { id }) => {
  const include = { steps: { orderBy: { seq: "asc" } } } as const;
  const row = await ctx.db.run.findFirst({ where: { id, userId: user.id }, include });
  if (!row) throw new Refusal("not_found", "There is no such run.", "没有找到这次运行。");
  const run = runOf(ctx, user, row);
  const key = { in: run.steps.flatMap((step) => (step.kind === "compaction" ? step.id : [])) };
  const entries = key.in.length > 0 ? await ctx.db.entry.findMany({ where: { threadId: row.threadId, key } }) : [];
  return { ...run, summaries: entries.flatMap((entry) => shownSummary(entryOf(entry, 0))) };
});

/** What code has to tell the person about this run's tool calls. */
export async function receiptsOf(scope: Scope, runId: string): Promise<Receipt[]> {
  const steps = await scope.db.step.findMany({
    where: { runId, kind: "tool" },
    select: { receipt: true },
    orderBy: { seq: "asc" },
  });
  const all = steps.flatMap(({ receipt }) => [receipt ?? []].flat()).map((each) => StoredReceipt.parse(each));
  const last = new Map(all.flatMap(({ subject, replaces }, index) => (replaces ? [[subject, index] as const] : [])));
  return all.filter(({ subject }, index) => index >= (last.get(subject) ?? index));
}
