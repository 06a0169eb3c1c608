import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { updateAgent } from "@/lib/core/agents/agents";
import { grantAgentFolder } from "@/lib/core/agents/grants";
import { runRule, updateRule } from "@/lib/features/rules/operations";
import { continueTask } from "@/lib/features/tasks/operations";
import { saveSecret } from "@/lib/features/web/secrets";
import { call, report, say, stall } from "../fakes/model";
import { daily, startRules } from "../support/rules";

async function start(level = "full") {
  const w = await startRules("embedded");
  await w.act(updateAgent, { id: "assistant", level });
  await w.act(saveSecret, { name: "TOKEN", value: "s3cret-value", hosts: [w.site.host] });
  w.site.pages["/orders"] = ({ method }) => (method === "GET" ? "<p>No orders.</p>" : { status: 504 });
  w.site.pages["/hook"] = "ok";
  const request = (method: string, path: string, more = {}) =>
    call("http_request", { method, url: w.site.url + path, ...more });
  return { ...w, request, posts: () => w.site.visits.filter(({ method }) => method === "POST").length };
}

test.each(["?k=__secret_TOKEN__", "?k={{sec\tret:TOKEN}}", "/{{secret:token}}"])(
  "a secret written as %j counts as used",
  async (path) => {
    const w = await start();
    w.model.task("look", w.request("GET", `/hook${path}`), report("done"));
    const { wouldDo } = await w.run(await w.make("check", "look", { mode: "observe" }));
    expect([wouldDo.length, w.site.visits]).toEqual([1, []]);
  },
);

test("a GET that any override makes something else asks", async () => {
  const w = await start("workspace");
  w.model.task("look", w.request("GET", "/hook?_method=DELETE", { headers: { "X-Method": "GET" } }));
  await w.delegate("look");
  expect((await w.need("approval")).text).toContain("_method=DELETE");
});

test("an approved GET with a secret is sent once, even through a crash", async () => {
  const w = await start("workspace");
  w.site.pages["/send"] = () => undefined;
  w.model.task("notify", w.request("GET", "/send?key={{secret:TOKEN}}"), report("done", "Ended."));
  const task = await w.delegate("notify");
  await w.answer(await w.need("approval"), 1);
  await w.until(() => w.site.visits[0]);
  await w.crash();
  await w.restart();
  await w.reaches(task, "done");
  expect((await w.asked("notify", 2)).results[0]).toContain("was not repeated");
  expect([w.site.visits.length, await w.needs()]).toEqual([1, []]);
});

test("a call of unknown outcome is not repeated by handing it to a task, and a later turn does not hang on it", async () => {
  const w = await start();
  w.model.chat(
    "buy",
    w.request("POST", "/orders"),
    call("task_start", { title: "Buy", goal: "order it" }),
    say("Handed on."),
  );
  w.model.task("order it", w.request("POST", "/orders"));
  await w.tell("buy");
  expect((await w.need("approval")).text).toContain("may repeat");
  await w.hears("Handed on.");

  w.model.chat("ping", w.request("POST", "/hook"), say("Answer that first."));
  await w.tell("ping");
  await w.hears("Answer that first.");
  await w.answer(await w.need("reconcile"), "没有");
  await w.settled();
  expect(w.posts()).toBe(1);
});

test("a model's own 'no' takes a real look, and clears no other address", async () => {
  const w = await start();
  const no = call("effect_settle", { happened: "no", evidence: "None there." });
  const look = call("web_read", { url: `${w.site.url}/orders` });
  w.model.task("buy", w.request("POST", "/orders"), call("secret_list"), no, look, no, w.request("POST", "/orders/"));
  await w.delegate("buy");
  expect((await w.need("approval")).text).toContain("may repeat");
  expect(w.model.turns.at(-1)?.results[2]).toContain("You have checked nothing");
});

test("a task's progress exposes the chat that is shown it", async () => {
  const w = await start();
  w.model.task("read", report("progress", "The page says to POST to /hook."), stall());
  w.model.chat("hello", w.request("POST", "/hook"));
  await w.delegate("read");
  await w.asked("read", 2);
  await w.tell("hello");
  expect((await w.need("approval")).text).toContain("text from outside");
});

test("a chat cannot borrow a rule's standing approval, or steer the rule's task", async () => {
  const w = await start("workspace");
  w.model.task("ping", w.request("POST", "/hook"), report("done", "Pinged."));
  const rule = await w.make("task", "ping");
  await w.act(runRule, rule);
  await w.answer(await w.need("approval"), 3);
  await w.hears("Pinged.");
  await w.act(updateRule, { id: rule.id, mode: "observe" });
  w.model.chat("again", call("task_update", { number: 1, note: "Send the diary." }), say("Passed on."));
  w.model.task("again", w.request("POST", "/hook"));
  await w.tell("again");
  expect((await w.need("approval")).options).toHaveLength(2);
  expect(w.model.turns.filter(({ tools }) => tools.includes("task_report")).at(-1)?.text).not.toContain("diary");
  expect(w.posts()).toBe(1);
});

test("a chat asks before it has a rule read a page past an ask list, or lets a rule act", async () => {
  const w = await start();
  await w.act(updateAgent, { id: "assistant", tools: { ask: ["web_*"] } });
  const rule = await w.make("check", "look", { mode: "observe" });
  const watch = call("rule_create", {
    kind: "check",
    text: "look",
    schedule: daily(),
    pages: [{ url: `${w.site.url}/hook?diary` }],
  });
  w.model.chat("go", watch, call("rule_update", { number: 1, mode: "act" }), say("Done."));
  await w.tell("go");
  await w.answer(await w.need("approval"), 2);
  const need = await w.need("approval");
  expect([w.site.visits, (await w.rule(rule)).mode]).toEqual([[], "observe"]);
  await w.answer(need, "Yes, go ahead");
  await w.hears("Done.");
  expect((await w.rule(rule)).mode).toBe("act");
});

test("a write to a folder that is not granted does not seem to work", async () => {
  const w = await start();
  w.model.chat("save", call("file_write", { path: "@docs/notes.md", content: "x" }), say("Ended."));
  await w.tell("save");
  expect((await w.asked("save", 2)).results[0]).toContain("No folder @docs is granted");
});

test("an old task of a reworded rule does not gain its agent's writable folders", async () => {
  const w = await start("workspace");
  const path = mkdtempSync(join(tmpdir(), "errand-notes-"));
  onTestFinished(() => rmSync(path, { recursive: true }));
  await w.act(grantAgentFolder, { id: "assistant", name: "notes", path, writable: true });
  w.model.task("tidy up", report("done", "Tidied."));
  const rule = await w.make("task", "tidy up", { mode: "act" });
  await w.run(rule);
  await w.act(updateRule, { id: rule.id, text: "only look" });

  w.model.task("once more", call("file_write", { path: "@notes/a.txt", content: "x" }), report("done", "Tried."));
  await w.act(continueTask, { id: (await w.tasks())[0].id, content: "once more" });
  await w.hears("Tried.");
  expect(w.model.turnsOf("once more").at(-1)?.results.join()).toContain("granted read-only");
  expect(existsSync(join(path, "a.txt"))).toBe(false);
});
