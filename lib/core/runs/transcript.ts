import { z } from "zod";
import { estimateTokens } from "@/lib/adapters/models/tokens";
import type { Call } from "@/lib/adapters/models/types";
import { withoutLinkSecrets } from "@/lib/core/accounts/links";
import type { Scope } from "@/lib/platform/ctx";
import type { Entry as EntryRow, Prisma } from "@/lib/platform/db/generated/client";
import { FileRef } from "@/lib/platform/files/types";
import { storableDeep } from "@/lib/platform/text";

const Input = z.object({
  role: z.literal("user"),
  text: z.string(),
  files: z.array(FileRef).optional(),
  /** The text is the person's own words. */
  person: z.boolean().optional(),
  messageId: z.string().optional(),
  /** It holds text from outside, or text written after reading some. */
  untrusted: z.boolean().optional(),
  /** The person did not type it: it is a transcript, or it came with something that they shared. */
  via: z.enum(["voice", "share"]).optional(),
  /** A note that its hook gives again when needed, and that no summary should keep. */
  fleeting: z.boolean().optional(),
});

const Summary = z.object({
  role: z.literal("summary"),
  text: z.string(),
  /** The person's last messages in what it covers. */
  words: z.array(z.string()),
  /** The tokens that it stands for. */
  replaced: z.int().optional(),
  /** Code wrote it. */
  local: z.boolean().optional(),
});

const Body = z.discriminatedUnion("role", [
  Input,
  z.object({
    role: z.literal("assistant"),
    text: z.string(),
    calls: z.array(
      z.object({ id: z.string(), name: z.string(), arguments: z.string(), broken: z.string().optional() }),
    ),
    opaque: z.object({ origin: z.string(), data: z.unknown() }).optional(),
  }),
  z.object({
    role: z.literal("tool"),
    callId: z.string(),
    text: z.string(),
    /** Relative to the run's folder. Older entries have the one `image`. */
    images: z.array(z.string()).optional(),
    image: z.string().optional(),
  }),
  Summary,
]);

const Entries = z.array(
  z.object({ key: z.string(), seq: z.int(), tokens: z.int(), withheld: z.boolean(), body: Body }),
);

export type Body = z.infer<typeof Body>;
export type Summary = z.infer<typeof Summary>;
export type Input = Omit<z.infer<typeof Input>, "role">;
export type Entry = { key: string; seq: number; tokens: number; body: Body; withheld?: boolean };

/** A call that has no result yet. Its step's id comes from its place, so it is the same after a crash. */
export type OpenCall = Call & { stepId: string };

const FRAME_TOKENS = 8;

/** The columns that hold a body. */
export function stored(body: Body): { body: Prisma.InputJsonObject; tokens: number } {
  const more =
    body.role === "assistant"
      ? JSON.stringify([body.calls, body.opaque?.data])
      : body.role === "summary"
        ? body.words.join("\n")
        : "";
  return {
    body: storableDeep({ ...body, text: withoutLinkSecrets(body.text) }) as Prisma.InputJsonObject,
    tokens: estimateTokens(body.text + more) + FRAME_TOKENS,
  };
}

export function entryOf(
  { key, tokens, body }: Pick<EntryRow, "key" | "tokens"> & { body: unknown },
  seq: number,
): Entry {
  return { key, seq, tokens, body: Body.parse(body) };
}

/** What a model is shown, in order: a kept first input, the newest summary, and all that the summary does not cover. */
export function visible(entries: Entry[], compacted: number, keepsFirst: boolean): Entry[] {
  const summary = entries.findLast(({ body }) => body.role === "summary");
  if (!summary) return entries;
  const first = entries.filter(({ seq }) => keepsFirst && seq === 1);
  return [...first, summary, ...entries.filter(({ seq, body }) => seq > compacted && body.role !== "summary")];
}

/** The entries that a model may still be shown, by seq. */
export async function loadEntries(scope: Scope, thread: { id: string; compacted: number }): Promise<Entry[]> {
  // As one JSON value: mapping hundreds of rows costs more than the rest of a turn's start.
  const [row] = await scope.db.$queryRaw<{ entries: string }[]>`
    SELECT COALESCE(json_agg(e ORDER BY e."seq"), '[]')::text AS "entries" FROM (
      SELECT "key", "seq", "tokens", "withheld", "body" FROM "Entry" WHERE "threadId" = ${thread.id} AND "seq" > ${Math.max(thread.compacted, 1)}
      UNION ALL
      SELECT "key", "seq", "tokens", "withheld", "body" FROM "Entry" WHERE "threadId" = ${thread.id} AND "seq" = 1) e`;
  return Entries.parse(JSON.parse(row?.entries ?? "[]"));
}

export function openCalls(entries: Entry[]): OpenCall[] {
  const index = entries.findLastIndex(({ body }) => body.role === "assistant");
  const reply = entries[index];
  if (reply?.body.role !== "assistant") return [];
  const answered = new Set(entries.slice(index).map(({ key }) => key));
  const calls = reply.body.calls.map((call, place) => ({ ...call, stepId: `${reply.key}-${place}` }));
  return calls.filter(({ stepId }) => !answered.has(stepId));
}

/** A thread's first input and all that the person said to it, read or not, oldest first. */
export async function inputsOf(scope: Scope, threadId: string): Promise<Input[]> {
  const first = await scope.db.entry.findFirst({ where: { threadId }, orderBy: { arrival: "asc" } });
  const where = { threadId, OR: [{ key: first?.key ?? "" }, { body: { path: ["person"], equals: true } }] };
  return (await scope.db.entry.findMany({ where, orderBy: { arrival: "asc" } })).map(({ body }) => Input.parse(body));
}

/** What the person said to this run, oldest first. */
export async function personInputs(scope: Scope, runId: string): Promise<Input[]> {
  const where = { runId, body: { path: ["person"], equals: true } };
  return (await scope.db.entry.findMany({ where, orderBy: { seq: "asc" } })).map(({ body }) => Input.parse(body));
}
