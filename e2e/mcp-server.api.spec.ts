import { expect, test } from "@playwright/test";
import { type Stage, startStage } from "../tests/demo/stage";
import { call, report } from "../tests/fakes/model";
import { connectMcp } from "../tests/features/extensions/server/support";
import { STARTING } from "./support";

let stage: Stage;

test.beforeAll(async () => {
  test.setTimeout(STARTING.timeout);
  stage = await startStage();
});
test.afterAll(() => stage?.stop());

test("the official client hands over a task on either protocol, and only the person approves", async () => {
  const { server, model, site, api } = stage;
  const url = `${server.url}/api/v1/mcp`;
  const { token } = await api<{ token: string }>("POST", "/tokens", { name: "Editor", reach: "mcp" });
  const [modern, legacy] = [await connectMcp(url, token, "modern"), await connectMcp(url, token, "legacy")];
  expect((await legacy.client.listTools()).tools).toEqual((await modern.client.listTools()).tools);
  expect((await fetch(url, { headers: { authorization: `Bearer ${token}` } })).status).toBe(405);

  model.task(
    "Order",
    call("http_request", { method: "POST", url: `${site.url}/order` }),
    report("done", "Not ordered."),
  );
  const { id } = await modern.use("task_start", { goal: "Order paper", key: "paper" });
  expect((await legacy.use("task_start", { goal: "Order paper", key: "paper" })).id).toBe(id);
  await expect.poll(() => legacy.use("task_status", { id })).toMatchObject({ status: "waiting_approval" });
  const [approval] = (await api<{ data: { id: string }[] }>("GET", "/needs")).data;
  const answer = await fetch(`${server.url}/api/v1/needs/${approval.id}/answer`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body: '{"option":1}',
  });
  expect(answer.status).toBe(403);
  await api("POST", `/needs/${approval.id}/answer`, { option: 2 });
  await expect.poll(() => modern.use("task_status", { id })).toMatchObject({ status: "done", result: "Not ordered." });

  const admin = await connectMcp(url, server.token, "legacy");
  expect(await admin.use("task_list")).toEqual({ tasks: [] });
  await Promise.all([modern, legacy, admin].map(({ client }) => client.close()));
});
