// `npm run bench:conversation` measures on a throwaway Postgres server; with `-- --embedded`, on the embedded database.
// `-- --messages=2000` makes the long conversation shorter.
import { findOwner } from "@/lib/core/accounts/users";
import { listWebConversations } from "@/lib/core/conversations/list";
import { getConversation } from "@/lib/core/conversations/named";
import { listAgentsWithNews } from "@/lib/core/conversations/unread";
import { stored } from "@/lib/core/runs/transcript";
import { getContext } from "@/lib/features/chat/context";
import { deleteConversation } from "@/lib/features/chat/conversations/delete";
import { branchConversation, openConversation } from "@/lib/features/chat/conversations/open";
import { getTimeline } from "@/lib/features/chat/timeline";
import type { Ctx } from "@/lib/platform/ctx";
import { newId } from "@/lib/platform/ids";
import { type Actor, perform } from "@/lib/platform/operation";
import { startModel } from "../fakes/model";
import { corpus } from "./corpus";
import { type Figure, quantile } from "./figures";
import { onThrowaway } from "./throwaway";

const SHORT = 100;
const LONG = Number(process.argv.find((arg) => arg.startsWith("--messages="))?.split("=")[1] ?? 10_000);
const OTHERS = 60;
const WARM_UP = 10;
const SAMPLES = 100;
const RINGS = 20;
const TURNS_AT_ONCE = 250;
/** Turns between two summaries, and those that a summary leaves. */
const [SUMMED, LEFT] = [100, 30];
const agentId = "assistant";
const { text } = corpus();
const figures: Figure[] = [];

/** Stores what the engine would: for each two messages a run, its steps and its entries. Every third turn calls a tool. */
async function seed(ctx: Ctx, user: Actor, name: string, messages: number) {
  const { db } = ctx;
  const { id } = await perform(ctx, user, openConversation, { agentId, name });
  const [threadId, userId, turns] = [newId(), user.id, Math.ceil(messages / 2)];
  const began = Date.now() - turns * 60_000;
  await db.thread.create({
    data: { id: threadId, userId, agentId, kind: "chat", subject: id, createdAt: new Date(began) },
  });
  let [seq, compacted] = [0, 0];
  const starts: number[] = [];
  for (let from = 0; from < turns; from += TURNS_AT_ONCE) {
    const rows = { run: [], step: [], entry: [], message: [] };
    for (let turn = from; turn < Math.min(from + TURNS_AT_ONCE, turns); turn++) {
      const [runId, messageId, asked, answer] = [newId(), newId(), text(40), text(200)];
      let [tick, steps] = [0, 0];
      const at = () => new Date(began + turn * 60_000 + tick++);
      const entry = (key: string, body: Parameters<typeof stored>[0]) =>
        rows.entry.push({ threadId, key, seq: ++seq, runId, createdAt: at(), ...stored(body) });
      const step = (kind: string, name: string, result: string) => {
        const own = { id: `${runId}-${++steps}`, seq: steps, kind, name, result };
        rows.step.push({ ...own, userId, runId, state: "ok", createdAt: at(), endedAt: at() });
        return own.id;
      };
      const message = (own: object) =>
        rows.message.push({ id: newId(), userId, conversationId: id, createdAt: at(), ...own });

      starts.push(seq);
      message({ id: messageId, key: `web:${messageId}`, class: "inbound", text: asked });
      const createdAt = at();
      entry(`message:${messageId}`, { role: "user", text: asked, person: true, messageId });
      if (turn % SUMMED === SUMMED - 1) {
        compacted = starts[turn - LEFT];
        entry(step("compaction", "bench", answer), { role: "summary", text: text(1_000), words: [] });
      }
      if (turn % 3 === 0) {
        const key = step("model", "bench", "");
        entry(key, { role: "assistant", text: "", calls: [{ id: key, name: "file_list", arguments: "{}" }] });
        step("tool", "file_list", answer);
        entry(`${key}-0`, { role: "tool", callId: key, text: answer });
      }
      const key = step("model", "bench", answer);
      entry(key, { role: "assistant", text: answer, calls: [] });
      message({ key: `step:${key}`, class: "reply", text: answer, state: "sent" });
      const ended = { state: "ended", cause: "person", outcome: "done", createdAt, endedAt: at() };
      rows.run.push({ id: runId, userId, agentId, threadId, kind: "chat", ...ended });
    }
    await db.run.createMany({ data: rows.run });
    await db.step.createMany({ data: rows.step });
    await db.entry.createMany({ data: rows.entry });
    await db.message.createMany({ data: rows.message });
  }
  await db.thread.update({ where: { id: threadId }, data: { compacted } });
  await db.conversation.update({ where: { id }, data: { threadId } });
  return id;
}

async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** All that the chat page reads about conversations. What it then draws is the same 40 messages for both. */
async function open(ctx: Ctx, user: Actor, id: string) {
  const { items } = await perform(ctx, user, getTimeline, { agentId, conversationId: id });
  if (items.filter(({ type }) => type === "message").length !== 40) throw new Error("The page would not be full");
  await perform(ctx, user, getConversation, { id });
  for (const archived of [false, true]) await perform(ctx, user, listWebConversations, { agentId, archived });
  await perform(ctx, user, listAgentsWithNews, {});
}

async function measure(ctx: Ctx) {
  const user = await findOwner(ctx);
  console.log(`Storing conversations of ${SHORT} and ${LONG} messages, and ${OTHERS} short ones…`);
  const short = await seed(ctx, user, "short", SHORT);
  const long = await seed(ctx, user, "long", LONG);
  for (let n = 0; n < OTHERS; n++) await seed(ctx, user, `other ${n}`, 10);
  // A database that grew to this size would have been vacuumed along the way.
  await ctx.db.$executeRaw`VACUUM (ANALYZE)`;

  // In turns, so that both meet the same load.
  const times = new Map([short, long].map((id) => [id, [] as number[]]));
  for (let n = -WARM_UP; n < SAMPLES; n++) {
    for (const [id, own] of times) {
      const took = await timed(() => open(ctx, user, id));
      if (n >= 0) own.push(took);
    }
  }
  const [few, many] = [...times.values()].map((own, index) => {
    const value = quantile(own, 0.5);
    const more = `p95 ${quantile(own, 0.95).toFixed(1)}`;
    figures.push({ name: `Open ${[SHORT, LONG][index]} messages, p50`, value, unit: "ms", more });
    return value;
  });
  figures.push({ name: "The long one, against the short one", value: (many / few) * 100, unit: "%", aim: 120 });

  // The page does not wait for the ring.
  const rings: number[] = [];
  for (let n = 0; n < RINGS; n++) rings.push(await timed(() => perform(ctx, user, getContext, { id: long })));
  figures.push({ name: "Its context ring, p50", value: quantile(rings, 0.5), unit: "ms" });

  const middle = await ctx.db.message.findFirstOrThrow({
    where: { conversationId: long },
    orderBy: { seq: "asc" },
    skip: LONG >> 1,
  });
  const branching = await timed(() => perform(ctx, user, branchConversation, { id: long, messageId: middle.id }));
  figures.push({ name: "Branch from its middle", value: branching, unit: "ms" });
  figures.push({
    name: "Delete it",
    value: await timed(() => perform(ctx, user, deleteConversation, { id: long })),
    unit: "ms",
  });
}

// The ring needs a model to be set, and never calls it.
const model = await startModel();
await onThrowaway(figures, measure, model.env).finally(model.close);
