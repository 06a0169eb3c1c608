import { mkdtemp, readdir, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createUser } from "@/lib/core/accounts/users";
import { ensureFirstAgent, updateAgent } from "@/lib/core/agents/agents";
import { listConversations } from "@/lib/core/conversations/conversations";
import { leaveFolder, workInFolder } from "@/lib/core/conversations/named";
import { openConversation } from "@/lib/features/chat/conversations/open";
import { getTimeline } from "@/lib/features/chat/timeline";
import { listCutShort } from "@/lib/features/tasks/cut-short";
import { continueTask } from "@/lib/features/tasks/operations";
import { transact } from "@/lib/platform/db/transact";
import { perform } from "@/lib/platform/operation";
import { call, gate, report, say, trouble } from "../fakes/model";
import { DRIVERS, type DriverName } from "../support/drivers";
import { startRules } from "../support/rules";

async function start(driver: DriverName) {
  const w = await startRules(driver);
  const path = await realpath(await mkdtemp(join(tmpdir(), "notes-")));
  onTestFinished(() => rm(path, { recursive: true }));
  await writeFile(join(path, "diary.txt"), "WALNUT");
  const { id } = await w.act(openConversation, { agentId: "assistant", name: "Notes" });
  await w.act(workInFolder, { id, path, writable: true });
  const at = `@${basename(path)}`;
  const [read, write] = [
    call("file_read", { path: `${at}/diary.txt` }),
    (name: string) => call("file_write", { path: `${at}/${name}`, content: "x" }),
  ];
  return { ...w, id, path, at, read, write };
}

describe.each(DRIVERS)("on %s", (driver) => {
  test("a conversation's folder is reached by its chat and its tasks, and by no other chat, task or rule", async () => {
    const w = await start(driver);
    w.model.chat("Here", w.read, call("task_start", { title: "Inside", goal: "Inside" }), say("Started."));
    const again = [w.write("again.txt"), report("done", "Inside ended again.")];
    w.model.task("Inside", w.write("inside.txt"), report("done", "Inside ended."), ...again);
    await w.tell("Here, please", { conversationId: w.id });
    await w.hears("Inside ended.");
    expect(w.model.turnsOf("Here")[1].results[0]).toContain("WALNUT");
    expect(w.model.turnsOf("Inside")[0].messages[0].text).toContain(`The person is working in ${w.at}/.`);

    const { id } = await w.ctx.db.task.findFirstOrThrow();
    await w.act(continueTask, { id, content: "Once more" });
    await w.hears("Inside ended again.");
    expect(await w.ctx.db.message.count({ where: { conversationId: { not: w.id } } })).toBe(0);

    w.model.chat("Elsewhere", w.read, say("Chat ended."));
    for (const marker of ["Outside", "Nightly"])
      w.model.task(marker, w.read, w.write(marker), report("done", `${marker} ended.`));
    await w.tell("Elsewhere");
    await w.delegate("Outside");
    await w.run(await w.make("task", "Nightly", { conversationId: w.id, mode: "act" }));
    await w.hears("Chat ended.");
    await w.hears("Outside ended.");
    for (const marker of ["Elsewhere", "Outside", "Nightly"])
      expect(w.model.turnsOf(marker).at(-1)?.text).not.toMatch(/WALNUT|is working in/);
    expect((await readdir(w.path)).sort()).toEqual(["again.txt", "diary.txt", "inside.txt"]);
  });
});

test("a read-only agent only reads the folder, and revoking it holds from the next call", async () => {
  const w = await start("embedded");
  const held = gate();
  await w.act(updateAgent, { id: "assistant", level: "read-only" });
  w.model.chat("Try", w.write("new.txt"), held.hold(w.read), say("Ended."));
  await w.tell("Try", { conversationId: w.id });
  await w.asked("Try", 2);
  await w.act(leaveFolder, { id: w.id });
  held.open();
  expect((await w.asked("Try", 3)).results).toEqual([
    expect.stringContaining("read-only"),
    expect.stringContaining("no longer granted"),
  ]);
});

test("a folder that holds the server's token or settings is refused, and the earlier one stays", async () => {
  const w = await start("embedded");
  const { dataDir } = w.ctx.config;
  await expect(w.act(workInFolder, { id: w.id, path: dirname(dataDir) })).rejects.toThrow("data folder");
  await writeFile(join(w.path, ".env"), "ERRAND_SECRET=x");
  await w.act(workInFolder, { id: w.id, path: w.path });
  const checkout = vi.spyOn(process, "cwd").mockReturnValue(w.path);
  const refused = w.act(workInFolder, { id: w.id, path: w.path, writable: true }).finally(() => checkout.mockRestore());
  await expect(refused).rejects.toThrow("Errand's own settings");
  expect(await w.ctx.db.grant.findMany()).toMatchObject([{ target: w.path, writable: false }]);
});

test("a name finds its conversation again, the default one stays as it is, and only the owner grants", async () => {
  const w = await start("embedded");
  const named = (name: string) => w.act(openConversation, { agentId: "assistant", name });
  expect(await named(" ｎｏｔｅｓ ")).toMatchObject({ id: w.id, name: "Notes", folder: { path: w.path } });
  const usual = await named("Default");
  expect(await w.act(listConversations)).toMatchObject([{ id: usual.id, name: "default" }]);
  expect(await w.act(listConversations, { named: "true" })).toHaveLength(2);
  await expect(named("a\u202eb")).rejects.toMatchObject({ code: "invalid_input" });
  await expect(w.act(workInFolder, { id: usual.id, path: w.path })).rejects.toMatchObject({ code: "conflict" });

  const sent = await w.tell("/help", { conversationId: w.id });
  expect((await w.act(getTimeline, { agentId: "assistant" })).items).toEqual([]);
  expect(await w.act(getTimeline, { agentId: "assistant", reach: sent.id })).toMatchObject({ named: { id: w.id } });

  const guest = await transact(w.ctx, "inbound", async (tx) => {
    const user = await createUser(tx, { name: "guest" });
    await ensureFirstAgent(tx, user.id);
    return user;
  });
  const theirs = await perform(w.ctx, guest, openConversation, { agentId: "assistant", name: "Notes" });
  await expect(perform(w.ctx, guest, workInFolder, { id: theirs.id, path: w.path })).rejects.toMatchObject({
    code: "forbidden",
  });
  await expect(w.tell("Hello", { conversationId: theirs.id })).rejects.toMatchObject({ code: "not_found" });
});

test("every task that a bad key failed is listed as cut short, until the failure is dismissed", async () => {
  const w = await startRules("embedded");
  w.model.task("Keyless", trouble("badKey"));
  for (const goal of ["Keyless one", "Keyless two"]) await w.reaches(await w.delegate(goal), "failed");
  const need = await w.need("failure");
  expect(await w.act(listCutShort)).toMatchObject(
    [2, 1].map((number) => ({ number, cause: "failed", failureNeedId: need.id })),
  );
  await w.answer(need, 2);
  expect(await w.act(listCutShort)).toEqual([]);
});
