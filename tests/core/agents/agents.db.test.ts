import { expect, test } from "vitest";
import { createAgent, deleteAgent, getAgent, listAgents, modelsOf, updateAgent } from "@/lib/core/agents/agents";
import { createProvider, syncEnvProvider } from "@/lib/core/agents/providers";
import { transact } from "@/lib/platform/db/transact";
import { workspaceOf } from "@/lib/platform/files/paths";
import { setUp } from "./support";

const provider = (name) => ({ baseUrl: "http://127.0.0.1:8001/v1", model: { name } });

test("an agent needs only a name, and a change leaves the rest as it is", async () => {
  const { owner } = await setUp();
  const { id: providerId } = await owner.does(createProvider, provider("small"));
  const made = await owner.does(createAgent, { name: " 研究员 " });
  expect(made).toMatchObject({ name: "研究员", instructions: "", level: "workspace", model: null, maxRunningTasks: 2 });
  const model = { providerId, name: "big", temperature: 0 };
  await owner.does(updateAgent, { id: made.id, model, visionModel: model });
  const changes = { instructions: "Cite.", visionModel: null };
  expect(await owner.does(updateAgent, { id: made.id, ...changes })).toEqual({ ...made, model, ...changes });
});

test("an id names a folder, so it is plain and unique to its user", async () => {
  const { owner, guest } = await setUp();
  await owner.does(createAgent, { id: "scout", name: "Scout" });
  await expect(owner.does(createAgent, { id: "scout", name: "Twin" })).rejects.toMatchObject({ code: "conflict" });
  await expect(owner.does(createAgent, { id: "../scout", name: "Up" })).rejects.toThrow(/^id:/);
  expect(await guest.does(createAgent, { id: "scout", name: "Mine" })).toMatchObject({ name: "Mine" });
});

test("a guest gets neither full permission, nor the owner's providers, nor their agents", async () => {
  const { owner, guest } = await setUp();
  const model = { providerId: (await owner.does(createProvider, provider("small"))).id, name: "small" };
  const { id } = await owner.does(createAgent, { name: "Trusted", level: "full" });
  await expect(guest.does(createAgent, { name: "X", level: "full" })).rejects.toMatchObject({ code: "forbidden" });
  await expect(guest.does(updateAgent, { id: "assistant", level: "full" })).rejects.toMatchObject({
    code: "forbidden",
  });
  for (const role of ["model", "fallbackModel", "visionModel"]) {
    await expect(guest.does(updateAgent, { id: "assistant", [role]: model })).rejects.toThrow(`${role}.providerId`);
  }
  for (const operation of [getAgent, updateAgent, deleteAgent]) {
    await expect(guest.does(operation, { id })).rejects.toMatchObject({ code: "not_found" });
  }
});

test("the default model is the environment's, else that of the oldest provider", async () => {
  const { ctx, owner } = await setUp({ OPENAI_BASE_URL: "http://127.0.0.1:8002/v1", OPENAI_MODEL: "from-env" });
  const main = async () => (await modelsOf(ctx, owner.id, await owner.does(getAgent, { id: "assistant" })))?.main.name;
  expect(await main()).toBeUndefined();
  await owner.does(createProvider, provider("oldest"));
  const { id: providerId } = await owner.does(createProvider, provider("newer"));
  expect(await main()).toBe("oldest");
  await transact(ctx, "inbound", (tx) => syncEnvProvider(tx, owner.id));
  expect(await main()).toBe("from-env");
  await owner.does(updateAgent, { id: "assistant", model: { providerId, name: "chosen" } });
  expect(await main()).toBe("chosen");
});

test("deleting an agent takes its workspace alone, and the last one stays", async () => {
  const { ctx, owner } = await setUp();
  await owner.does(createAgent, { id: "scout", name: "Scout" });
  const [gone, kept] = ["scout", "assistant"].map((id) => `${workspaceOf(owner.id, id)}/notes.md`);
  for (const path of [gone, kept]) await ctx.files.write(path, Buffer.from("notes"));
  await owner.does(deleteAgent, { id: "scout" });
  await expect(owner.does(deleteAgent, { id: "assistant" })).rejects.toMatchObject({ code: "conflict" });
  expect(await owner.does(listAgents)).toMatchObject([{ id: "assistant" }]);
  expect([await ctx.files.stat(gone), await ctx.files.stat(kept)]).toMatchObject([null, { size: 5 }]);
});
