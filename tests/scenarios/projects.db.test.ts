import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { createUser } from "@/lib/core/accounts/users";
import { createAgent, deleteAgent, ensureFirstAgent, updateAgent } from "@/lib/core/agents/agents";
import { createProvider, deleteProvider, listProviders } from "@/lib/core/agents/providers";
import { updateShare } from "@/lib/core/runs/sharing";
import { deleteConversation } from "@/lib/features/chat/conversations/delete";
import { openConversation, openSideChat } from "@/lib/features/chat/conversations/open";
import { sendMessage } from "@/lib/features/chat/receive";
import { listGleanings } from "@/lib/features/memory/automatic/log";
import { updateMemorySettings } from "@/lib/features/memory/automatic/settings";
import { createMemory, updateMemory } from "@/lib/features/memory/operations";
import { getRunOptions, placeConversation, updateRunOptions } from "@/lib/features/projects/conversations";
import { addProjectFile, listProjectFiles, removeProjectFile } from "@/lib/features/projects/files";
import { updateInstructions } from "@/lib/features/projects/instructions";
import { createProject, getProject, listProjects, updateProject } from "@/lib/features/projects/projects";
import { deleteProject } from "@/lib/features/projects/removal";
import { estimateRule } from "@/lib/features/rules/preview";
import { listRules } from "@/lib/features/rules/views";
import { pathOnHost } from "@/lib/features/shell/reach";
import { retryTask, stopTask } from "@/lib/features/tasks/operations";
import { listTasks } from "@/lib/features/tasks/views";
import { uploadFile } from "@/lib/features/workspace/files";
import { transact } from "@/lib/platform/db/transact";
import { databaseFiles } from "@/lib/platform/files/database";
import { type Operation, perform } from "@/lib/platform/operation";
import { call, gate, report, say } from "../fakes/model";
import type { TestCtx } from "../support/ctx";
import { DRIVERS, type DriverName } from "../support/drivers";
import { hands } from "../support/hands";
import { withMemory } from "../support/memory";
import { daily, startRules } from "../support/rules";
import { happening } from "../support/sources";
import { startWorkloads } from "../support/workloads";
import { fakeModel } from "../support/world";

const agentId = "assistant";
const write = (path: string) => call("file_write", { path, content: "x" });
const BRIEF = "@project-files/brief.txt";

async function start(driver: DriverName, settings: object = {}, options: Parameters<typeof startRules>[1] = {}) {
  const w = withMemory(await startRules(driver, options));
  const { id } = await w.act(createProject, { agentId, name: "Kyoto", ...settings });
  const open = async (projectId?: string) => ({
    conversationId: (await w.act(openConversation, { agentId, projectId })).id,
  });
  async function give(name: string, text: string, more: object = {}) {
    const { path } = await w.act(uploadFile, { agentId, name, bytes: new TextEncoder().encode(text) });
    return w.act(addProjectFile, { id, path, move: true, ...more });
  }
  async function member() {
    const guest = await transact(w.ctx, "inbound", async (tx) => {
      const user = await createUser(tx, { name: "guest" });
      await ensureFirstAgent(tx, user.id);
      return user;
    });
    return <I, O>(operation: Operation<I, O>, input: object = {}) => perform(w.ctx, guest, operation, input);
  }
  return {
    ...w,
    id,
    open,
    give,
    member,
    inside: await open(id),
    files: async () => (await w.act(listProjectFiles, { id })).map(({ name }) => name),
    move: ({ conversationId }: { conversationId: string }, projectId: string | null) =>
      w.act(placeConversation, { id: conversationId, projectId }),
    results: (marker: string) => w.model.turnsOf(marker).at(-1)?.results,
  };
}

describe.each(DRIVERS)("on %s", (driver) => {
  test("a chat, its task, a worker and a rule all have the project's instructions, files, memories and limits", async () => {
    const settings = {
      instructions: "Prices in yen.",
      effort: "low",
      tools: { allow: ["file_*", "task_*", "rule_*"] },
    };
    const w = await start(driver, settings);
    await w.act(updateInstructions, { instructions: "Metric units." });
    await w.act(updateAgent, { id: agentId, instructions: "Be dry." });
    await w.act(createMemory, { text: "The inn is Tawaraya", projectId: w.id });
    await w.give("brief.txt", "WALNUT");
    const tries = [call("file_read", { path: BRIEF }), call("web_read", { url: w.site.url })];
    const own = (name: string) => [...tries, write(`@project-files/${name}.md`)];

    const split = call("task_delegate", { workers: [{ title: "Part", goal: "Worker part" }] });
    w.model.task("Lead job", ...own("lead"), split, report("done", "See @project-files/lead.md"));
    w.model.task("Worker part", ...own("worker"), report("done", "Part ended."));
    w.model.task("Nightly job", ...own("rule"), report("done", "Rule ended."));
    w.model.task("Quick look", ...own("check"), report("done", "Check ended."));
    const { first } = await w.turn(
      "Plan it",
      [
        call("task_start", { title: "Lead", goal: "Lead job" }),
        call("rule_create", { kind: "task", text: "Nightly job", schedule: daily(), mode: "act" }),
        ...own("chat"),
      ],
      w.inside,
    );
    const result = await w.hears("lead.md");
    expect(JSON.stringify(result)).toContain(`projects/${w.id}/lead.md`);

    // What was begun in it stays in it, wherever it reports.
    const [rule] = await w.rules();
    const check = await w.make("check", "Quick look", { ...w.inside, mode: "act" });
    await w.move(w.inside, null);
    await w.run(rule);
    await w.run(check);

    expect(first.tools).toEqual(expect.arrayContaining(["file_list", "file_search"]));
    for (const marker of ["Plan it", "Lead job", "Worker part", "Nightly job", "Quick look"]) {
      const [{ messages, text, tools, body }] = w.model.turnsOf(marker);
      expect(messages[0].text, marker).toMatch(/Be dry\.[\s\S]*Metric units\.[\s\S]*"Kyoto"[\s\S]*Prices in yen\./);
      expect(text, marker).toContain("Tawaraya");
      expect(tools, marker).not.toContain("web_read");
      expect(body.reasoning_effort, marker).toBe("low");
      expect(w.results(marker)?.join("\n"), marker).toMatch(/WALNUT[\s\S]*do not allow this tool/);
    }
    expect(await w.files()).toEqual(["brief.txt", "chat.md", "lead.md", "worker.md"]);
    expect(await w.act(listRules, { projectId: w.id })).toHaveLength(2);

    const outside = await w.turn("Hello out here", [call("task_find", { number: 1 }), call("rule_list")]);
    expect(outside.first.text).toContain("Metric units.");
    expect(outside.first.text).not.toMatch(/yen|Tawaraya|Kyoto|project-files|Lead/);
    expect(outside.first.body).not.toHaveProperty("reasoning_effort");
    expect(w.results("Hello out here")).toEqual([expect.stringContaining("belongs to a project"), "There are none."]);
  });
});

test("a workload is triaged and works within its project, and stops with it", async () => {
  const [w, spare] = [await startWorkloads("embedded"), await fakeModel()];
  const free = { name: spare.name, price: { input: 0, output: 0 } };
  const provider = await w.act(createProvider, { baseUrl: spare.url, apiKey: spare.key, model: free });
  const model = { providerId: provider.id, name: spare.name };
  const settings = { model, instructions: "Prices in yen.", tools: { allow: ["file_*"] } };
  const { id } = await w.act(createProject, { agentId, name: "Kyoto", ...settings });
  const { path } = await w.act(uploadFile, { agentId, name: "brief.txt", bytes: Buffer.from("WALNUT") });
  await w.act(addProjectFile, { id, path });
  const { id: conversationId } = await w.act(openConversation, { agentId, projectId: id });
  const rule = await w.workload(w.source, "Look into it", { triage: {} }, { conversationId });
  await w.act(placeConversation, { id: conversationId, projectId: null });

  const cost = async (of?: string) =>
    (await w.act(estimateRule, { id: of, agentId, kind: "task", schedule: daily() })).cost?.monthlyUsd;
  expect(await cost()).toBeGreaterThan(0);
  expect(await cost(rule.id)).toBe(0);

  spare.untooled(() => say("process: real"));
  const tries = [call("file_read", { path: BRIEF }), write(BRIEF), call("web_read", { url: w.site.url })];
  spare.task("Look into it", ...tries, report("done", "Looked."));
  await w.happen(happening("first"));
  await w.hears("Looked.");
  const last = spare.turns.at(-1);
  expect([w.model.turns, spare.turns[0].tools]).toEqual([[], []]);
  expect(last.messages[0].text).toContain("Prices in yen.");
  expect(last.results.join("\n")).toMatch(/WALNUT.*read-only.*do not allow this tool/s);

  await w.settled();
  await w.act(deleteProject, { id, withContents: true });
  await w.happen(happening("second"));
  await w.settled();
  expect([(await w.rule(rule)).state, (await w.tasks()).length, w.model.turns]).toEqual(["paused", 1, []]);
});

test("permissions narrow at once, and neither a change nor a move widens a run under way", async () => {
  const w = await start("embedded", { level: "full" });
  const read = call("file_read", { path: "none.txt" });
  const REFUSED = expect.stringContaining("do not allow this tool");
  /** What a read gives after `change`, in a turn that began before it. */
  async function across(marker: string, place: object, change: () => Promise<unknown>) {
    const held = gate();
    const turn = w.turn(marker, [held.hold(read)], place);
    await w.asked(marker);
    await change();
    held.open();
    return (await turn).result;
  }
  const limit = (allow: string[] | null) => w.act(updateProject, { id: w.id, tools: { allow } });

  expect(await across("Narrowed", w.inside, () => limit(["task_*"]))).toEqual(REFUSED);
  expect((await w.ctx.db.run.findFirstOrThrow()).pins).toMatchObject({ level: "workspace" });
  expect(await across("Widened", w.inside, () => limit(null))).toEqual(REFUSED);
  const outAndNarrowed = () => w.move(w.inside, null).then(() => limit(["task_*"]));
  expect(await across("Moved out", w.inside, outAndNarrowed)).toEqual(REFUSED);
  expect((await w.turn("Free again", [read], w.inside)).result).not.toEqual(REFUSED);

  // A task that began outside follows its conversation in, and one that a moved turn starts stays where that began.
  const [inTask, inChat] = [gate(), gate()];
  w.model.task("Early job", inTask.hold(read), report("done", "Early ended."));
  await w.turn("Begin one", [call("task_start", { title: "Early", goal: "Early job" })], w.inside);
  await w.asked("Early job");
  await w.move(w.inside, w.id);
  inTask.open();
  await w.hears("Early ended.");
  expect(w.results("Early job")).toEqual([REFUSED]);

  w.model.task("Late job", read, report("done", "Late ended."));
  const turn = w.turn("Begin two", [inChat.hold(call("task_start", { title: "Late", goal: "Late job" }))], w.inside);
  await w.asked("Begin two");
  await w.move(w.inside, null);
  inChat.open();
  await turn;
  await w.hears("Late ended.");
  expect(w.results("Late job")).toEqual([REFUSED]);

  // A project's chat cannot steer wider work.
  const steer = await w.turn("Steer it", [call("task_update", { number: 1 })], await w.open(w.id));
  expect(steer.result).toContain("is not this project's");

  // A chat's folder is the whole workspace, where it also sees the project's files by their own path.
  const stored = (await w.act(updateProject, { id: w.id, tools: {} }).then(() => w.give("brief.txt", "x"))).path;
  w.model.chat("Try deleting", call("file_delete", { path: stored }), say("Left it."));
  await w.tell("Try deleting", await w.open(w.id));
  await w.answer(await w.need("approval"), 2);
  await w.hears("Left it.");
  expect(await w.files()).toEqual(["brief.txt"]);

  await w.act(updateProject, { id: w.id, level: "read-only" });
  w.model.chat("Try writing", write("@project-files/a.md"), write(stored), write("b.md"));
  await w.tell("Try writing", await w.open(w.id));
  await w.need("approval");
  expect(w.results("Try writing")).toEqual(Array(2).fill(expect.stringContaining("read-only")));
});

test("a project's memories reach no request outside it", async () => {
  const w = await start("embedded");
  const other = await w.open((await w.act(createProject, { agentId, name: "Thesis" })).id);
  await w.keep("The budget is 500 dollars");
  const saved = await w.turn(
    "Remember that the budget is 900 doubloons",
    [call("memory_save", { fact: "The budget is 900 doubloons" })],
    w.inside,
  );
  expect(saved.result).toContain("only in this project");
  const [memory] = await w.memories({ scope: "project" });
  expect(memory).toMatchObject({ scope: "project", projectId: w.id, agentId, conflictsWith: null });
  expect(await w.memories({ agentId })).toHaveLength(1);
  expect(await w.act(updateMemory, { id: memory.id, agentId })).toMatchObject({ projectId: w.id });

  await w.act(updateMemorySettings, { automatic: true });
  const facts = JSON.stringify({ facts: [{ fact: "I keep quinces", quote: "I keep quinces", conflicts: null }] });
  w.model.untooled((turn) => say(turn.text.startsWith("You judge") ? '{"score": 1}' : facts));
  await w.turn("I keep quinces", [], w.inside);
  expect(await w.until(async () => (await w.act(listGleanings))[0])).toMatchObject({ outcome: "saved" });
  await w.act(updateMemorySettings, { automatic: false });
  expect(await w.memories({ projectId: w.id })).toHaveLength(2);

  const sibling = await w.open(w.id);
  const looks = [call("recall", { query: "budget in:memories" })];
  expect((await w.turn("Look from within", looks, sibling)).result).toContain("doubloons");

  const before = w.model.turns.length;
  const pry = [
    call("recall", { query: "budget" }),
    call("memory_update", { id: memory.label, fact: "The budget is nothing" }),
    call("outbox_list", { word: "budget" }),
  ];
  await w.turn("Pry from the default", pry);
  await w.turn("Pry from another", pry, other);
  w.model.task("Pry from a task", pry[0], report("done", "Pried."));
  await w.delegate("Pry from a task");
  await w.hears("Pried.");
  await w.move(sibling, null);
  await w.turn("Pry after moving", pry, sibling);
  const outside = w.model.turns.slice(before).map(({ text }) => text);
  expect(outside.filter((text) => /doubloons|quinces/.test(text))).toEqual([]);
  expect(outside.every((text) => text.includes("500 dollars"))).toBe(true);

  expect(await w.act(updateMemory, { id: memory.id, scope: "agent", agentId })).toMatchObject({ projectId: null });
  await expect(w.act(createMemory, { text: "x", scope: "project" })).rejects.toThrow("projectId");
});

test("a conversation's choice wins over its project's, reaches its tasks, and fails plainly once its provider is gone", async () => {
  const w = await start("embedded", { effort: "low" });
  const spare = await fakeModel({ profile: "deepseek" });
  const provider = await w.act(createProvider, { baseUrl: spare.url, apiKey: spare.key, model: { name: spare.name } });
  const model = { providerId: provider.id, name: spare.name };
  const id = w.inside.conversationId;
  const side = await w.act(openSideChat, { agentId, id });
  await w.act(updateRunOptions, { id, model, skills: ["weekly-summary"] });
  await w.act(updateRunOptions, { id, effort: "off" });
  expect(await w.act(getRunOptions, { id: side.id })).toEqual({ model, effort: "off", skills: ["weekly-summary"] });
  await w.act(updateRunOptions, { id, skills: [] });

  const held = gate();
  spare.chat("Go on", held.hold(call("task_start", { title: "Deep", goal: "Deep job" })), say("Started."));
  spare.task("Deep job", report("failed", "No luck."));
  await w.tell("Go on", w.inside);
  await w.until(() => spare.turns[0]);
  await w.act(updateRunOptions, { id, effort: "high", skills: ["price-watch"] });
  held.open();
  await w.need("failure");
  await w.hears("Started.");
  expect(spare.turns.map(({ body }) => body.thinking)).toEqual(Array(3).fill({ type: "disabled" }));

  await w.act(deleteProvider, provider);
  await w.tell("Anyone there?", w.inside);
  expect((await w.hears("has been deleted")).content).toContain(spare.name);
  const last = await w.ctx.db.run.findFirstOrThrow({ where: { kind: "chat" }, orderBy: { seq: "desc" } });
  expect(last.pins).toMatchObject({ guides: ["price-watch"] });
  // The first retry finds the provider gone, and the second would take other models.
  const [task] = await w.act(listTasks);
  for (const _retry of [1, 2]) await w.act(retryTask, task).then(() => w.settled());
  expect(w.model.turns).toEqual([]);
  await w.act(updateRunOptions, { id, model, skills: [] });
  await w.act(updateRunOptions, { id, model: null, effort: null });
  expect((await w.turn("Back again", [], w.inside)).first.body.reasoning_effort).toBe("low");

  const guest = await w.member();
  const [{ id: providerId }] = await w.act(listProviders);
  const theirs = (name: string) => guest(createProject, { agentId, name, model: { providerId, name } });
  await expect(theirs(w.model.name)).rejects.toThrow("no such provider");
  await w.act(updateShare, { id: providerId, monthlyUsd: 1 });
  await expect(theirs("dearer")).rejects.toThrow("shares only");
  await theirs(w.model.name);
  for (const operation of [getProject, updateProject, deleteProject, listProjectFiles] as Operation<never, unknown>[])
    await expect(guest(operation, { id: w.id })).rejects.toMatchObject({ code: "not_found" });
  await expect(guest(openConversation, { agentId, projectId: w.id })).rejects.toMatchObject({ code: "not_found" });
  await expect(guest(createMemory, { text: "x", projectId: w.id })).rejects.toMatchObject({ code: "not_found" });
});

const inDatabase = async (ctx: TestCtx) => ({ ...ctx, files: databaseFiles(ctx) });
const SHELLS = [
  ["just-bash, with files in the database", { env: { ERRAND_SANDBOX: "just-bash" }, open: inDatabase }, true],
  ["bubblewrap, with files on disk", { env: { ERRAND_SANDBOX: "bubblewrap" } }, hands.bubblewrap],
] as const;

for (const [name, options, works] of SHELLS)
  test.runIf(works)(`a member's task reads and changes its project's files in ${name}`, async () => {
    const w = await start("embedded", {}, options);
    const guest = await w.member();
    await w.act(updateShare, { id: (await w.act(listProviders))[0].id, monthlyUsd: 5 });
    const { id } = await guest(createProject, { agentId, name: "Theirs" });
    const { path } = await guest(uploadFile, { agentId, name: "brief.txt", bytes: Buffer.from("walnut") });
    await guest(addProjectFile, { id, path });
    w.model.chat("Shout it", call("task_start", { title: "Shout", goal: "Shell job" }), say("Started."));
    w.model.task(
      "Shell job",
      call("shell_exec", { command: `tr a-z A-Z < ${BRIEF} > @project-files/loud.txt` }),
      call("file_search", { query: "walnut", path: "@project-files" }),
      call("file_delete", { path: BRIEF }),
    );
    const conversationId = (await guest(openConversation, { agentId, projectId: id })).id;
    await guest(sendMessage, { to: "agent:assistant", content: "Shout it", conversationId });
    await w.until(() => w.ctx.db.need.findFirst({ where: { kind: "approval" } }));
    expect(w.results("Shell job")?.[1]).toMatch(/loud\.txt:1 \(offset 0\): WALNUT/);
    expect(await guest(listProjectFiles, { id })).toMatchObject([{ name: "brief.txt" }, { name: "loud.txt" }]);
  });

test("outside a sandbox, its files are reached from the run's folder", () => {
  const folder = { name: "files", path: "workspaces/u/a/projects/p", access: "write", stored: true } as const;
  for (const own of ["", "tasks/t/workers/w"])
    expect(posix.join("workspaces/u/a", own, pathOnHost({ folder: own }, folder))).toBe(folder.path);
});

test("adding a file replaces none, and deleting a project loses nothing unasked", async () => {
  const w = await start("embedded", { level: "read-only" });
  for (const text of ["one", "two", "two"]) await w.give("行程.v1.md", text);
  await w.give("行程.v1.md", "three", { replace: true });
  expect(await w.files()).toEqual(["行程.v1 (2).md", "行程.v1.md"]);
  await w.act(removeProjectFile, { id: w.id, name: "行程.v1 (2).md" });
  for (const name of ["../../x", ".", "none.md"])
    await expect(w.act(removeProjectFile, { id: w.id, name })).rejects.toThrow();
  await expect(w.act(addProjectFile, { id: w.id, path: "../other/x" })).rejects.toThrow("outside");
  await expect(w.act(createProject, { agentId, name: " ｋｙｏｔｏ" })).rejects.toThrow("already");
  await expect(w.act(updateProject, { id: w.id, tools: { ask: ["web_raed"] } })).rejects.toThrow("no tool");
  const usual = await w.act(openConversation, { agentId, name: "default" });
  await expect(w.move({ conversationId: usual.id }, w.id)).rejects.toThrow("main chat");
  const second = await w.act(createAgent, { name: "Second" });
  const foreign = await w.act(createProject, { agentId: second.id, name: "Kyoto" });
  await expect(w.move(w.inside, foreign.id)).rejects.toThrow("another agent's");
  await w.act(deleteAgent, second);

  // A rule that came in with its conversation stays when that is deleted.
  const brought = await w.open();
  const check = await w.make("check", "Watch prices", { ...brought, mode: "act" });
  const reminder = await w.make("reminder", "Pack", w.inside);
  await w.move(brought, w.id);
  await w.act(deleteConversation, { id: brought.conversationId });
  await w.act(createMemory, { text: "The inn is Tawaraya", projectId: w.id });
  await w.act(updateAgent, { id: agentId, backgroundPaused: true });
  await w.turn("Queue it", [call("task_start", { title: "Queued", goal: "Queued job" })], w.inside);
  const [task] = await w.act(listTasks, { projectId: w.id });

  const remove = (withContents: boolean) => w.act(deleteProject, { id: w.id, withContents });
  await expect(remove(false)).rejects.toThrow("files (1) and memories (1)");
  await expect(remove(true)).rejects.toThrow("under way");
  expect(await w.rule(check)).toMatchObject({ state: "active" });
  await w.act(stopTask, task);
  await w.settled();
  await remove(true);

  expect([await w.act(listProjects), await w.memories(), await w.ctx.files.list("workspaces")]).toEqual([[], [], []]);
  expect([(await w.rule(check)).state, (await w.rule(reminder)).state]).toEqual(["paused", "active"]);
  const { first } = await w.turn("Still here?", [], w.inside);
  expect(first.text).toContain("Queue it");
  expect(first.text).not.toMatch(/Tawaraya|Kyoto/);
  await w.act(updateAgent, { id: agentId, backgroundPaused: false });
  w.model.task("Queued job", report("done", "Ended."));
  await w.act(retryTask, task);
  expect((await w.asked("Queued job")).text).toContain("You are read-only");
});
