import { describe, expect, test } from "vitest";
import { z } from "zod";
import { updateAgent } from "@/lib/core/agents/agents";
import { createProvider, listProviders, updateProvider } from "@/lib/core/agents/providers";
import { defineTool } from "@/lib/core/runs/tool";
import { continueTask } from "@/lib/features/tasks/operations";
import { createSecrets } from "@/lib/platform/secrets";
import { attempts, call, calls, cut, fail, gate, report, say, stall, trouble, truncated } from "../fakes/model";
import { htmlPage } from "../fakes/site";
import { DRIVERS } from "../support/drivers";
import { fakeModel, startWorld, type World } from "../support/world";

async function addFallback(w: World) {
  const spare = await fakeModel({ profile: "deepseek" });
  const { id } = await w.act(createProvider, { baseUrl: spare.url, apiKey: spare.key, model: { name: spare.name } });
  await w.act(updateAgent, { id: "assistant", fallbackModel: { providerId: id, name: spare.name } });
  return spare;
}

const withTool = (tool: object) => ({
  seams: ({ tools }) => ({
    tools: [...tools, defineTool({ description: "A test's tool.", input: z.object({}), ...tool })],
  }),
});

describe.each(DRIVERS)("a provider's faults on %s", (driver) => {
  test("passing errors wait 2, 15 and 60 s, then the fallback takes the same thread, and nothing is said of it", async () => {
    const w = await startWorld(driver);
    const spare = await addFallback(w);
    w.model.task("work", call("file_list"), fail(503));
    spare.task("work", say("unused"), report("done", "By the spare."));
    await w.delegate("work");
    for (const [index, seconds] of [2, 15, 60].entries()) {
      await w.asked("work", index + 2);
      await w.settled();
      await w.advance(seconds * 1000 - 1);
      await w.settled();
      expect(w.model.turns).toHaveLength(index + 2);
      await w.advance(1);
    }
    await w.hears("By the spare.");
    expect(w.model.turns).toHaveLength(5);
    expect(await w.said()).toHaveLength(1);
  });

  test("with no fallback the chat says so in words, without the key, and works again later", async () => {
    const w = await startWorld(driver);
    w.model.chat("hello", fail(500, `Upstream broke for key ${w.model.key}`));
    await w.tell("hello");
    for (const seconds of [2, 15, 60]) {
      await w.settled();
      await w.advance(seconds * 1000);
    }
    expect((await w.hears("did not answer")).content).toContain("Upstream broke");
    const stored = JSON.stringify([
      await w.ctx.db.message.findMany(),
      await w.ctx.db.step.findMany(),
      await w.ctx.db.run.findMany(),
    ]);
    expect(stored).not.toContain(w.model.key);
    w.model.chat("back", say("Yes."));
    await w.tell("back?");
    await w.hears("Yes.");
  });

  test("an empty balance is told once for all tasks, is not retried, and one Retry restarts them all", async () => {
    const w = await startWorld(driver);
    w.model.task("work", trouble("money"));
    const tasks = [await w.delegate("work 1"), await w.delegate("work 2"), await w.delegate("work 3")];
    for (const task of tasks) await w.reaches(task, "failed");
    await w.advance(120_000);
    await w.settled();
    expect(w.model.turns).toHaveLength(3);
    expect(await w.said()).toMatchObject([{ content: expect.stringContaining("out of credit") }]);
    const needs = await w.needs();
    expect(needs).toHaveLength(1);

    w.model.task("work", report("done", "Paid for."));
    await w.answer(needs[0], 1);
    for (const task of tasks) await w.reaches(task, "done");
  });

  test("an old need hides no new fault: another kind, or the same after the provider worked", async () => {
    const w = await startWorld(driver);
    w.model.task("broke", trouble("money"));
    w.model.task("locked", trouble("badKey"));
    w.model.task("fine", report("done", "Fine."));
    for (const goal of ["broke", "locked", "fine", "broke", "broke"]) {
      await w.reaches(await w.delegate(goal), goal === "fine" ? "done" : "failed");
      await w.advance(1_000);
    }
    expect((await w.needs()).map(({ title }) => title.split(" ")[0])).toEqual(["#4", "#2", "#1"]);
  });

  test("a failure that the person's next words overtake leaves no need behind", async () => {
    const w = await startWorld(driver);
    const slow = gate();
    w.model.task("shaky", slow.hold(fail(400, "No.")));
    w.model.task("instead", report("done", "Did that instead."));
    const task = await w.delegate("shaky");
    await w.asked("shaky");
    await w.act(continueTask, { id: task.id, content: "do this instead" });
    slow.open();
    await w.reaches(task, "done");
    expect(await w.needs()).toEqual([]);
  });

  test("a page that the provider's filter refuses is left out, and the task goes on", async () => {
    const w = await startWorld(driver);
    w.site.pages["/"] = { type: "text/plain", body: "forbidden words" };
    const filter = ({ text }) =>
      text.includes("forbidden words") ? fail(400, "Content risk") : report("done", "Without it.");
    w.model.task("filtered", call("web_read", { url: w.site.url }), filter);
    await w.delegate("filtered");
    await w.hears("Without it.");
    expect(w.model.turns[2].results[0]).toContain("refused this content");
  });

  test("a key stored under another secret is reported as a bad key, and can be entered again", async () => {
    const w = await startWorld(driver);
    const locked = await fakeModel({ key: "sk-right-key" });
    const { id } = await w.act(createProvider, { baseUrl: locked.url, model: { name: locked.name } });
    await w.act(updateAgent, { id: "assistant", model: { providerId: id, name: locked.name } });
    await w.ctx.db.provider.update({
      where: { id },
      data: { keyCipher: createSecrets("some other secret").seal(locked.key) },
    });
    await w.tell("hello");
    await w.hears("refused the API key");
    await w.act(updateProvider, { id, apiKey: locked.key });
    await w.tell("hello");
    await w.hears("ok");
  });

  test("a task's run ends after four hours of work", async () => {
    const w = await startWorld(driver);
    const [{ id: providerId }] = await w.act(listProviders);
    await w.act(updateAgent, { id: "assistant", model: { providerId, name: w.model.name, timeoutSeconds: 3600 } });
    const gates = Array.from({ length: 5 }, gate);
    w.model.task("slow", ...gates.map((each, n) => each.hold(report("progress", `Part ${n}`))));
    await w.delegate("slow");
    for (const [n, each] of gates.entries()) {
      await w.asked("slow", n + 1);
      await w.advance(50 * 60_000);
      each.open();
    }
    expect((await w.need("failure")).text).toContain("time limit");
    expect(w.model.turns).toHaveLength(5);
  });

  test("a bad key with a fallback is told once, however many turns meet it", async () => {
    const w = await startWorld(driver);
    const spare = await addFallback(w);
    w.model.chat("hello", trouble("badKey"));
    spare.chat("hello", say("Spare here."));
    for (const count of [1, 2]) {
      await w.tell("hello");
      await w.until(async () => (await w.heard("Spare here.")).length === count);
    }
    expect(await w.heard("refused the API key")).toHaveLength(1);
  });

  test("a task that failed on a wrong model name takes the corrected one", async () => {
    const w = await startWorld(driver);
    const [{ id: providerId }] = await w.act(listProviders);
    w.model.task("work", ({ model }) => (model === "right" ? report("done", "Right.") : trouble("noModel")));
    await w.delegate("work");
    const need = await w.need("failure");
    await w.act(updateAgent, {
      id: "assistant",
      model: { providerId, name: "right", temperature: 0.2, maxOutputTokens: 900 },
    });
    await w.answer(need, 1);
    await w.hears("Right.");
    expect(w.model.turns[1].body).toMatchObject({ temperature: 0.2, max_tokens: 900 });
  });

  test("a cut stream, a silent one, broken arguments, an unknown tool and a throwing tool are all survived", async () => {
    const boom = async () => {
      throw new Error("ENOENT /srv/secret");
    };
    const w = await startWorld(driver, withTool({ name: "boom", effect: "read", run: boom }));
    const write = call("file_write", { path: "half.md", content: "half" });
    w.model.task(
      "rough",
      attempts(cut(write), stall(), truncated(write), call("file_write", '{"path": "a.md", "content": "cut off')),
      calls([call("nonesuch"), call("boom"), call("file_read", { path: 5 }), call("file_list", { path: null })]),
      report("done", "Survived."),
    );
    const task = await w.delegate("rough");
    await w.asked("rough");
    await w.settled();
    await w.advance(2_000);
    await w.asked("rough", 2);
    await w.advance(180_000);
    await w.settled();
    await w.advance(15_000);
    await w.hears("Survived.");
    const { results, text } = w.model.turns.at(-1);
    expect(results).toEqual([
      expect.stringContaining("not valid JSON"),
      expect.stringContaining("There is no tool nonesuch"),
      expect.stringContaining("failed unexpectedly"),
      expect.stringContaining("path: "),
      expect.not.stringContaining("Error"),
    ]);
    expect(text).toContain("hit the output limit");
    expect(text).not.toContain("/srv/secret");
    expect((await w.details(task)).folder.files).toEqual([]);
  });

  test("a loop that learns nothing is warned and then ended, while long useful work has no cap", async () => {
    const w = await startWorld(driver);
    w.model.task("circle", ...Array(30).fill(call("file_list")));
    w.model.task(
      "march",
      ...Array.from({ length: 30 }, (_, n) => call("file_write", { path: `${n}.md`, content: "x" })),
      report("done", "Marched."),
    );
    await w.delegate("circle");
    await w.delegate("march");
    expect((await w.need("failure")).text).toContain("circles");
    expect(w.model.turnsOf("circle")).toHaveLength(11);
    expect(w.model.turnsOf("circle")[10].text.match(/gave nothing new/g)).toHaveLength(1);
    await w.hears("Marched.");
  });

  test("a chat turn ends after 15 minutes of work, and a laptop's sleep does not count", async () => {
    const w = await startWorld(driver);
    const [{ id: providerId }] = await w.act(listProviders);
    await w.act(updateAgent, { id: "assistant", model: { providerId, name: w.model.name, timeoutSeconds: 3600 } });
    const nap = gate();
    w.model.chat("nap", nap.hold(call("file_list")), say("Awake."));
    await w.tell("nap");
    await w.asked("nap");
    w.ctx.clock.sleepThrough(8 * 3_600_000);
    nap.open();
    await w.hears("Awake.");

    w.model.chat("ponder", stall());
    await w.tell("ponder");
    const { aborted } = await w.asked("ponder");
    await w.advance(15 * 60_000);
    await aborted;
    await w.hears("time limit");
  });
});

describe.each(DRIVERS)("crashes on %s", (driver) => {
  test("a task resumes with a note, repeats no finished step, and reports once", async () => {
    const w = await startWorld(driver);
    w.site.pages["/"] = htmlPage("Page", "<p>Some words on a page.</p>");
    w.model.task("survive", call("web_read", { url: w.site.url }), attempts(stall(), report("done", "Survived.")));
    const task = await w.delegate("survive");
    await w.asked("survive", 2);
    await w.crash();
    await w.restart();
    await w.reaches(task, "done");
    await w.settled();
    expect(w.site.visits).toHaveLength(1);
    expect(w.model.turns.at(-1)?.messages.at(-1)?.text).toContain("may be incomplete");
    expect(await w.said()).toHaveLength(1);
    expect((await w.details(task)).runs[0].steps.map(({ state }) => state)).toEqual([
      "ok",
      "ok",
      "unknown",
      "ok",
      "ok",
    ]);
  });

  test("a message accepted just before a crash gets one reply", async () => {
    const w = await startWorld(driver);
    await w.crash();
    await w.tell("hello");
    await w.restart();
    await w.hears("ok");
    await w.settled();
    expect(await w.said()).toHaveLength(1);
  });

  test("recovering tasks resume oldest first, and all end", async () => {
    const w = await startWorld(driver);
    const after = gate();
    for (const goal of ["older", "newer"]) {
      w.model.task(goal, attempts(stall(), after.hold(report("done", `${goal} done`))));
      await w.delegate(goal);
      await w.asked(goal);
    }
    await w.crash();
    await w.act(updateAgent, { id: "assistant", maxRunningTasks: 1 });
    await w.restart();
    await w.until(() => w.model.turns[2]);
    expect((await w.tasks()).map(({ status }) => status)).toEqual(["queued", "running"]);
    after.open();
    await w.hears("newer done");
  });

  test("a task that keeps crashing becomes a need, and can be retried", async () => {
    const w = await startWorld(driver);
    w.model.task("cursed", stall());
    const task = await w.delegate("cursed");
    for (const count of [1, 2, 3]) {
      await w.asked("cursed", count);
      await w.crash();
      await w.restart();
    }
    const need = await w.need("failure");
    expect(need.text).toContain("interrupted three times");
    expect(w.model.turns).toHaveLength(3);
    w.model.task("cursed", report("done", "Lifted."));
    await w.answer(need, 1);
    await w.reaches(task, "done");
  });

  test("clean restarts are no crashes, however many", async () => {
    const w = await startWorld(driver);
    w.model.task("patient", attempts(stall(), stall(), stall(), stall(), report("done", "Still here.")));
    await w.delegate("patient");
    for (const count of [1, 2, 3, 4]) {
      await w.asked("patient", count);
      await w.restart();
    }
    await w.hears("Still here.");
    expect(await w.ctx.db.step.count({ where: { state: "started" } })).toBe(0);
  });

  test("an outward call asks below full permission, and one cut by a crash is never repeated", async () => {
    let sent = 0;
    const send = () => new Promise(() => sent++);
    const w = await startWorld(driver, withTool({ name: "send", effect: "outward", run: send }));
    w.model.task("post", call("send"), report("done", "Ended."));
    const asking = await w.delegate("post");
    await w.answer(await w.need("approval"), 2);
    await w.reaches(asking, "done");
    expect(sent).toBe(0);

    await w.act(updateAgent, { id: "assistant", level: "full" });
    const task = await w.delegate("post");
    await w.until(() => sent === 1);
    await w.crash();
    await w.restart();
    await w.reaches(task, "done");
    expect(sent).toBe(1);
    expect(w.model.turns.at(-1)?.results[0]).toContain("may or may not have taken effect");
    expect((await w.details(task)).runs[0].steps[1]).toMatchObject({ name: "send", state: "unknown" });
  });
});
