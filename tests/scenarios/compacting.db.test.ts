import { expect, test } from "vitest";
import { estimateTokens } from "@/lib/adapters/models/tokens";
import { updateSettings } from "@/lib/core/accounts/settings";
import { findOwner } from "@/lib/core/accounts/users";
import { updateAgent } from "@/lib/core/agents/agents";
import { getRequests, updateRequests } from "@/lib/core/runs/limit-settings";
import { getRun } from "@/lib/core/runs/steps";
import { compactConversation } from "@/lib/features/chat/compact";
import { getContext } from "@/lib/features/chat/context";
import { stopReply } from "@/lib/features/chat/stop";
import { getTimeline } from "@/lib/features/chat/timeline";
import { createMemory, forgetMemory } from "@/lib/features/memory/operations";
import { perform } from "@/lib/platform/operation";
import { attempts, call, calls, fail, gate, say, stall, withUsage } from "../fakes/model";
import { BOT } from "../fakes/telegram/state";
import { startChat } from "../support/chats";
import { DRIVERS, type DriverName } from "../support/drivers";
import { addHook } from "../support/hooks";
import { startWorld } from "../support/world";

const story = (name: string) => `About ${name}. ${"It went on and on, as such things do. ".repeat(30)}END-${name}`;

async function start(driver: DriverName = "embedded", options: Parameters<typeof startWorld>[1] = {}) {
  const w = await startWorld(driver, { env: { ERRAND_MODEL_PRICE: "2,10,0.5" }, ...options });
  const timeline = () => w.act(getTimeline, { agentId: "assistant" });
  const idle = () => w.until(async () => (await w.ctx.db.run.count({ where: { endedAt: null } })) === 0);
  const id = async () => (await timeline()).conversationId;
  async function turn(text: string) {
    await w.tell(text);
    await idle();
    return w.model.turns.at(-1);
  }
  return {
    ...w,
    timeline,
    idle,
    id,
    turn,
    talk: async (...names: string[]) => {
      for (const name of names) await turn(story(name));
    },
    context: async () => w.act(getContext, { id: await id() }),
    compact: async (how: string) => w.act(compactConversation, { id: await id(), how }),
    marks: async () =>
      (await timeline()).items.flatMap((item) => (item.type === "steps" ? item.steps : [])).filter((s) => s.compacted),
    last: async () => (await w.said()).at(-1).content,
  };
}

test("the ring counts the request that is then sent, follows the settings, and writes nothing", async () => {
  const w = await start();
  await w.tell("/help");
  const empty = await w.context();
  expect(empty).toMatchObject({ compaction: "unneeded", last: null, summary: null, parts: { messages: 0 } });
  expect(empty.limit).toBe(empty.used + 32_000);
  expect(await w.ctx.db.budget.count()).toBe(0);

  w.model.chat("load", call("tool_search", { query: "outbox_list" }), say("Loaded."));
  await w.turn("load");
  await w.act(updateAgent, { id: "assistant", instructions: "Be kind. ".repeat(100) });
  const before = await w.context();
  expect(before.parts.instructions).toBeGreaterThan(empty.parts.instructions + 200);
  expect(before.parts.tools).toBeGreaterThan(empty.parts.tools);

  const held = gate();
  w.model.chat("next", held.hold(withUsage(say("Hello."), { input: 3_000, cached: 2_000 })));
  await w.tell("next");
  await held.reached;
  const during = await w.context();
  const step = await w.ctx.db.step.findFirst({ where: { state: "started" } });
  expect(during).toMatchObject({ used: step.inputTokens, compaction: "busy" });
  expect(during.parts).toMatchObject({ instructions: before.parts.instructions, tools: before.parts.tools });
  expect(during.parts.instructions).toBe(estimateTokens(w.model.turns.at(-1).messages[0].text));
  for (const how of ["local", "summary"]) await expect(w.compact(how)).rejects.toThrow("A reply is under way");
  held.open();
  await w.idle();
  expect((await w.context()).last).toEqual({ inputTokens: 3_000, cachedTokens: 2_000 });

  const stranger = { ...(await findOwner(w.ctx)), id: "other" };
  const input = { id: await w.id(), how: "local" };
  for (const operation of [getContext, compactConversation])
    await expect(perform(w.ctx, stranger, operation, input)).rejects.toThrow("no such conversation");
  await expect(perform(w.ctx, stranger, getRun, { id: step.runId })).rejects.toThrow("no such run");
});

test("what lies behind a summary is not read, however much it is", async () => {
  const w = await start();
  await w.talk("ants", "bees");
  await w.compact("local");
  const before = await w.context();
  // Reading any of these would throw.
  const { id, compacted } = await w.ctx.db.thread.findFirst();
  await w.ctx.db.entry.updateMany({ where: { threadId: id, seq: { gt: 1, lte: compacted } }, data: { body: {} } });
  expect(await w.context()).toEqual(before);
});

test("compacting locally needs no model, counts as no request, and is done once", async () => {
  const w = await start();
  await w.talk("ants", "bees", "cats");
  const provider = await w.ctx.db.provider.findFirst();
  await w.ctx.db.provider.deleteMany();
  const before = await w.context();
  expect(before).toMatchObject({ model: null, limit: null, compaction: "possible", summaryUsd: null });
  await expect(w.compact("summary")).rejects.toThrow("No model is connected");

  const results = await Promise.all([w.compact("local"), w.compact("local")]);
  expect(results.map(({ state }) => state).sort()).toEqual(["done", "unneeded"]);
  const after = await w.context();
  expect(results).toContainEqual(expect.objectContaining({ before: before.used, after: after.used }));
  expect(after.used).toBeLessThan(before.used / 2);
  expect((await w.act(getRequests)).used).toBe(3);
  const [mark, other] = await w.marks();
  expect([mark, other]).toMatchObject([{ kind: "compaction", name: "", costUsd: 0 }, undefined]);
  expect((await w.act(getRun, { id: mark.runId })).summaries).toEqual([{ ...after.summary, local: true }]);
  expect(JSON.stringify(await w.timeline())).toContain("END-ants");

  await w.ctx.db.provider.create({ data: Object.fromEntries(Object.entries(provider).filter(([, v]) => v !== null)) });
  const { text } = await w.turn("go on");
  expect(text).toContain(after.summary.text);
  expect(text).toContain("About ants.");
  expect(text).not.toContain("END-ants");
  expect(w.model.turns).toHaveLength(4);
});

test.each(DRIVERS)(
  "a summary outlives a crash and a double press, and a message waits for it, on %s",
  async (driver) => {
    const w = await start(driver);
    await w.talk("ants", "bees", "cats");
    const [cutOff, held] = [gate(), gate()];
    w.model.untooled(attempts(cutOff.hold(stall()), held.hold(withUsage(say("GIST"), { input: 900, output: 10 }))));
    const pressed = await Promise.all([w.compact("summary"), w.compact("summary")]);
    expect(pressed.map(({ state }) => state).sort()).toEqual(["running", "started"]);
    await w.until(() => w.model.turns.length === 4);
    expect((await w.timeline()).turn).toMatchObject({ compacting: true });
    await w.crash();
    cutOff.open();
    await w.restart();
    await w.until(() => w.model.turns.length === 5);
    w.model.chat("meanwhile", say("Answered."));
    await w.tell("meanwhile");
    expect((await w.compact("local")).state).toBe("running");
    held.open();
    await w.hears("Answered.");

    const [, summarising, answering] = w.model.turns.slice(3);
    expect(summarising.text).toContain("END-ants");
    expect(summarising.text).not.toContain("meanwhile");
    expect(answering.text.match(/GIST/g)).toHaveLength(1);
    expect(answering.text).not.toMatch(/END-ants|restarted/);
    expect((await w.said()).map(({ content }) => content)).toEqual(["ok", "ok", "ok", "Answered."]);
    expect(await w.marks()).toMatchObject([{ runId: pressed[0].runId, costUsd: 0.0019 }]);
  },
);

test("/compact says what came of it, and a limit, a refusal or a stop leaves the history whole", async () => {
  const w = await start();
  await w.turn("/compact");
  expect(await w.last()).toBe("There is too little to compact yet.");
  await w.talk("ants", "bees", "cats");
  expect((await w.turn("/compact discs are back")).text).toContain("discs are back");
  const { used } = await w.context();

  await w.act(updateRequests, { dailyLimit: 4 });
  await w.turn("/compact");
  expect(await w.last()).toMatch(/limit/);
  expect(w.model.turns).toHaveLength(4);
  await w.act(updateRequests, { dailyLimit: null });

  w.model.untooled(attempts(fail(400, "Filtered"), say(" "), stall(), say("GIST")));
  await w.turn("/compact");
  expect(await w.last()).toContain("Filtered");
  await w.turn("/compact");
  expect(await w.last()).toBe("The model stopped without giving a result.");
  await w.tell("/compact");
  await w.until(() => w.model.turns.length === 7);
  await w.act(stopReply, { id: await w.id() });
  await w.advance(500);
  expect(await w.context()).toMatchObject({ used, summary: null, compaction: "possible" });
  expect(await w.marks()).toEqual([]);

  await w.turn("／ＣＯＭＰＡＣＴ");
  expect(await w.last()).toMatch(/^Summarised\. The history that I see went from about [\d,]+ tokens to \d+\./);
  await w.act(updateSettings, { locale: "zh-CN" });
  await w.talk("dogs", "eels");
  await w.turn("/compact 本地");
  expect(await w.last()).toMatch(/^已在本地精简/);
  expect((await w.context()).summary.text).toMatch(/^GIST\n[\s\S]*About dogs/);
  expect(await w.marks()).toHaveLength(2);
});

test("/compact answers once in a chat app, also behind hooks", async () => {
  const w = await startChat("embedded", "telegram");
  async function turn(...texts: string[]) {
    for (const text of texts) {
      await w.write(text);
      await w.settled();
    }
  }
  await turn(story("ants"), story("bees"));
  const hook = await addHook(w, "audit", ["message", "run_start", "run_end"], () => undefined);
  w.model.untooled(say("GIST"));
  await turn(`/compact@${BOT.username}`);
  await w.shows("Summarised.");
  await w.until(() => expect(hook.events.map(({ type }) => type)).toEqual(["message", "run_start", "run_end"]));
  await turn(story("cats"), story("dogs"), "/compact local");
  expect(w.model.turns.at(-1).text).toContain("GIST");
  await w.until(() =>
    expect(w.chat.shown.map(({ text }) => text).filter((text) => text !== "ok")).toEqual([
      expect.stringMatching(/^Summarised\./),
      expect.stringMatching(/^Shortened/),
    ]),
  );
});

test.each(["local", "summary"])("a forgotten fact does not reach a summary: %s", async (how) => {
  const w = await start();
  const memory = await w.act(createMemory, { text: "Lives in Reykjavik near the harbour" });
  await w.turn("Lives in Reykjavik near the harbour.");
  await w.talk("ants", "bees");
  await w.act(forgetMemory, memory);
  w.model.untooled(({ text }) => say(text));
  await w.compact(how);
  await w.idle();
  const summary = JSON.stringify((await w.context()).summary);
  expect(summary).toContain("[forgotten]");
  expect(summary).not.toContain("Reykjavik");
});

test("where the provider will not summarise unasked, code does, and the page says so", async () => {
  const w = await start();
  w.model.untooled(fail(400, "Filtered"));
  for (const name of ["ants", "bees"]) await w.turn(`About ${name}. ${"word and then ".repeat(6_000)}`);
  expect(await w.marks()).toMatchObject([{ name: "" }]);
  expect(w.model.turns.at(-1).text).toContain("[person] About ants.");
});

test("a turn's timeline has each step's time, tokens, cache hits, cost and safe cause", async () => {
  const w = await start("embedded", {
    seams: ({ tools }) => ({
      tools: tools.map((tool) =>
        tool.name === "file_list" ? { ...tool, run: () => Promise.reject(new Error("EIO /srv/x/y hunter2")) } : tool,
      ),
    }),
  });
  const slow = async (ms: number, reply) => {
    await w.advance(ms);
    return reply;
  };
  const reads = calls([call("web_read", { url: `${w.site.url}/gone?token=hunter2` }), call("file_list")]);
  w.model.chat(
    "look",
    attempts(fail(500), () => slow(1_500, withUsage(reads, { input: 3_000, cached: 0, output: 50 }))),
    withUsage(say("Nothing there."), { input: 3_200, cached: 3_000, output: 10 }),
  );
  await w.tell("look");
  await w.until(async () => (await w.timeline()).turn?.retryAt);
  await w.advance(2_000);
  await w.idle();

  const { runId } = (await w.timeline()).items.findLast(({ type }) => type === "message");
  const { steps, workedMs } = await w.act(getRun, { id: runId });
  expect(workedMs).toBe(1_500);
  expect(steps).toMatchObject([
    { kind: "model", state: "failed", costUsd: 0, cause: expect.stringContaining("did not answer") },
    { kind: "model", tookMs: 1_500, inputTokens: 3_000, cachedTokens: 0, costUsd: 0.0065, cause: null },
    { name: "web_read", state: "failed", tookMs: 0, cause: expect.stringContaining("404") },
    { name: "file_list", cause: "The tool failed unexpectedly. The server's log has the cause." },
    { kind: "model", inputTokens: 3_200, cachedTokens: 3_000, outputTokens: 10, costUsd: 0.002 },
  ]);
  expect(JSON.stringify(steps.map(({ cause, output }) => [cause, output]))).not.toMatch(/hunter2|\/srv/);

  await w.act(updateSettings, { locale: "zh-CN" });
  const causes = (await w.act(getRun, { id: runId })).steps.flatMap(({ cause }) => cause ?? []);
  expect(causes).toEqual(Array(3).fill(expect.stringMatching(/\p{Script=Han}/u)));
});
