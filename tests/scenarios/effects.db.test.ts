import { describe, expect, test } from "vitest";
import { updateAgent } from "@/lib/core/agents/agents";
import { stopTask } from "@/lib/features/tasks/operations";
import { call, report, say } from "../fakes/model";
import { DRIVERS, type DriverName } from "../support/drivers";
import { startWorld } from "../support/world";

const settle = (happened: string) => call("effect_settle", { happened, evidence: "The order list does not load." });

/** A full agent, and a shop that takes an order but does not answer until `answer` is called. */
async function start(driver: DriverName) {
  const w = await startWorld(driver);
  await w.act(updateAgent, { id: "assistant", level: "full" });
  const waiting: { end(text: string): void }[] = [];
  w.site.pages["/orders"] = ({ method }, response) =>
    method === "GET" ? "<p>No orders.</p>" : void waiting.push(response);
  const orders = () => w.site.visits.filter(({ method }) => method === "POST").length;
  return {
    ...w,
    orders,
    ordered: (count = 1) => w.until(() => orders() === count),
    respond: () => waiting.pop()?.end("Order 17"),
    order: call("http_request", { method: "POST", url: `${w.site.url}/orders`, body: '{"item":"tea"}' }),
    look: call("web_read", { url: `${w.site.url}/orders` }),
    async journal(task: { id: string }) {
      const [{ path }] = (await w.ctx.files.list("workspaces")).filter(({ path }) =>
        path.endsWith(`${task.id}/.task/journal.md`),
      );
      return new TextDecoder().decode((await w.ctx.files.read(`workspaces/${path}`)) ?? undefined);
    },
  };
}

describe.each(DRIVERS)("an outward call on %s", (driver) => {
  test("is journalled before and after", async () => {
    const w = await start(driver);
    w.model.task("buy", w.order, report("done", "Bought."));
    const task = await w.delegate("buy");
    await w.ordered();
    expect(await w.journal(task)).toMatch(/http_request: started[\s\S]*POST .*\/orders\n\n\{"item":"tea"\}/);
    w.respond();
    await w.reaches(task, "done");
    expect(await w.journal(task)).toMatch(/http_request: done[\s\S]*Order 17/);
    expect(await w.needs()).toEqual([]);
  });

  test("that a crash cuts is not replayed, and the task settles it by looking", async () => {
    const w = await start(driver);
    w.model.task("buy", w.order, settle("yes"), w.look, settle("yes"), report("done", "Bought."));
    const task = await w.delegate("buy");
    await w.ordered();
    await w.crash();
    await w.restart();
    await w.reaches(task, "done");
    const { results, tools } = await w.asked("buy", 5);
    expect(results[0]).toContain("may or may not have taken effect");
    expect(results[1]).toContain("You have checked nothing");
    expect([w.model.turns[0].tools, tools].map((names) => names.includes("effect_settle"))).toEqual([false, true]);
    expect([w.orders(), await w.needs()]).toEqual([1, []]);
    await w.settled();
    expect(await w.journal(task)).toMatch(/outcome unknown[\s\S]*By the agent's check, it happened/);
  });

  test("that the task cannot settle is put to the person, whose answer is kept with the evidence", async () => {
    const w = await start(driver);
    w.model.task("buy", w.order, settle("unsure"), w.order, report("done", "Bought."));
    const task = await w.delegate("buy");
    await w.ordered();
    await w.advance(60_000);
    const need = await w.need("reconcile");
    expect(need).toMatchObject({
      taskId: task.id,
      text: expect.stringMatching(/"item":"tea"[\s\S]*list does not load/),
    });
    await w.reaches(task, "waiting_answer");
    await w.answer(need, 2);
    await w.ordered(2);
    w.respond();
    await w.reaches(task, "done");
    expect((await w.details(task)).runs[0].steps[1]).toMatchObject({
      state: "unknown",
      finding: { happened: false, by: "person", evidence: expect.stringContaining("list does not load") },
    });
  });

  test("that a model blindly repeats is not sent, whatever it claims", async () => {
    const w = await start(driver);
    w.model.task("blind", w.order, w.order, w.order, report("done", "Ended."));
    w.model.task("sure", w.order, w.look, settle("no"), w.order, report("done", "Ended."));
    const blind = await w.delegate("blind");
    await w.ordered();
    const sure = await w.delegate("sure");
    await w.ordered(2);
    await w.crash();
    await w.restart();
    const doubted = await w.need("approval");
    expect(doubted).toMatchObject({ taskId: sure.id, text: expect.stringContaining("may repeat") });
    await w.answer(doubted, 2);

    await w.answer(await w.need("reconcile"), 1);
    expect((await w.asked("blind", 3)).results[1]).toContain("By the person's word, it happened");
    await w.answer(await w.need("approval"), 2);
    await w.reaches(blind, "done");
    expect(w.orders()).toBe(2);
  });

  test("that a stop cuts becomes a need, which its late result settles", async () => {
    const w = await start(driver);
    w.model.task("buy", w.order);
    const task = await w.delegate("buy");
    await w.ordered();
    await w.act(stopTask, task);
    expect(await w.needs()).toMatchObject([{ kind: "reconcile", taskId: task.id }]);
    w.respond();
    await w.until(async () => (await w.needs()).length === 0);
    await w.settled();
    expect(await w.journal(task)).toMatch(/By its late result, it happened[\s\S]*Order 17/);
    await w.reaches(task, "stopped");
  });
});

describe("an outward call", () => {
  test("whose connection never opened has failed, and one that broke or met a gateway's time-out is unknown", async () => {
    const w = await start("embedded");
    w.site.pages["/drop"] = (_visit, response) => void response.destroy();
    w.site.pages["/gateway"] = { status: 504 };
    w.site.pages["/refuse"] = { status: 422, body: "No stock" };
    const states = [];
    for (const path of ["/drop", "/gateway", "/refuse", "/closed"]) {
      if (path === "/closed") await w.site.close();
      w.model.task("buy", call("http_request", { method: "PUT", url: w.site.url + path }), report("done", "Ended."));
      const task = await w.delegate("buy");
      await w.reaches(task, "done");
      states.push((await w.details(task)).runs[0].steps[1].state);
    }
    expect(states).toEqual(["unknown", "unknown", "ok", "failed"]);
    expect((await w.needs()).map(({ kind }) => kind)).toEqual(["reconcile", "reconcile"]);
  });

  test("left unknown by a chat is asked about, and the answer starts no turn", async () => {
    const w = await start("embedded");
    w.model.chat("buy", w.order, say("I think so."));
    await w.tell("buy");
    await w.ordered();
    await w.crash();
    await w.restart();
    await w.answer(await w.need("reconcile"), "It is in my order list.");
    await w.settled();
    expect(w.model.turns).toHaveLength(2);
    await w.tell("thanks");
    expect((await w.until(() => w.model.turns[2])).text).toContain("Answer: It is in my order list.");
  });
});
