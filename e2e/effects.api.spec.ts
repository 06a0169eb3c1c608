import { expect, test } from "@playwright/test";
import { type Stage, startStage } from "../tests/demo/stage";
import { call, report } from "../tests/fakes/model";

type Needs = { data: { id: string }[] };

let stage: Stage;

test.beforeAll(async () => {
  stage = await startStage();
});

test.afterAll(() => stage?.stop());

test("kill -9 in the middle of a POST leads to no second POST, and the person is asked", async () => {
  const { api, model, server, site } = stage;
  // The shop takes the order and never answers.
  site.pages["/orders"] = () => undefined;
  const order = call("http_request", { method: "POST", url: `${site.url}/orders`, body: '{"item":"tea"}' });
  // Full permission and a model that blindly tries again: only the journal stands in the way.
  await api("PATCH", "/agents/assistant", { level: "full" });
  model.task("Buy tea", order, order, report("done", "Bought."));
  const task = await api("POST", "/tasks", { agentId: "assistant", title: "Tea", goal: "Buy tea" });
  await expect.poll(() => site.visits).toHaveLength(1);

  await server.kill("SIGKILL");
  await server.restart();

  const needs = async () => (await api<Needs>("GET", "/needs")).data;
  await expect
    .poll(needs)
    .toMatchObject([{ kind: "reconcile", taskId: task.id, text: expect.stringContaining('{"item":"tea"}') }]);
  await api("POST", `/needs/${(await needs())[0].id}/answer`, { option: 1 });
  await expect.poll(() => api("GET", `/tasks/${task.id}`)).toMatchObject({ status: "done" });
  expect(site.visits).toMatchObject([{ method: "POST" }]);
  const { runs } = await api<{ runs: { steps: object[] }[] }>("GET", `/tasks/${task.id}/details`);
  expect(runs[0].steps[1]).toMatchObject({ state: "unknown", finding: { happened: true, by: "person" } });
});
