import { call, report, say, withUsage } from "../tests/fakes/model";
import { connectMcp } from "../tests/features/extensions/server/support";
import { expect, expectAccessible, test } from "./support";

const tokens = (reply, input: number) => withUsage(reply, { input, output: 0 });

test("usage is empty, then in tokens, then in dollars by agent, task and rule", async ({ page, stage, isMobile }) => {
  const { api, model } = stage;
  const usage = () => api<{ total: { calls: number } }>("GET", "/usage");
  await page.goto(isMobile ? "/settings" : "/tasks");
  await page.getByRole("link", { name: "Usage" }).click();
  await expect(page.getByText("No model was called in this period.")).toBeVisible();
  await expect(page.getByText("Nothing was pushed to you")).toBeVisible();

  model.chat("hello", tokens(say("Hi."), 5_000));
  await api("POST", "/messages", { to: "agent:assistant", content: "hello" });
  const spend = page.locator("#spend");
  await expect(spend.getByRole("img", { name: /^Tokens by day.*The most was 5,000 tokens/ })).toBeVisible();
  await expect(spend).toContainText("5,000 tokens have no known price");

  const [provider] = (await api<{ data: { id: string; model: object }[] }>("GET", "/providers")).data;
  await api("PATCH", `/providers/${provider.id}`, { model: { ...provider.model, price: { input: 10, output: 10 } } });
  const split = call("task_delegate", { workers: [{ title: "Lambda", goal: "Look at Lambda" }] });
  model.task("Compare", tokens(split, 10_000), tokens(report("done", "Lambda is cheapest."), 10_000));
  model.task("Look at Lambda", tokens(report("done", "$1.29"), 30_000));
  model.task("Watch", tokens(report("done"), 2_000));
  await api("POST", "/tasks", { agentId: "assistant", title: "A100 <b>prices</b>", goal: "Compare clouds" });
  const schedule = { type: "once", in: "30 days" };
  const rule = await api("POST", "/rules", { agentId: "assistant", kind: "check", text: "Watch the price", schedule });
  await api("POST", `/rules/${rule.id}/run`);
  await expect.poll(usage).toMatchObject({ total: { calls: 5 } });

  await page.goto("/usage?period=last-month");
  await page.getByRole("link", { name: "7 days" }).click();
  await expect(page.getByRole("link", { name: "7 days" })).toHaveAttribute("aria-current", "page");
  await expect(spend.getByText("$0.52", { exact: true }).first()).toBeVisible();
  await expect(spend).toContainText("Budgets count them as $0.01.");
  await expect(page.locator("#agents li")).toHaveText(/Errand\$0.525,000 tokens, price unknown/);
  await expect(page.locator("#rules").getByRole("link")).toHaveAttribute("href", `/rules/${rule.id}`);
  await expect(page.locator("#tasks")).toContainText("#1 A100 <b>prices</b>$0.50");
  await page.getByText("Spend by day, as a table").click();
  await expect(spend.getByRole("columnheader")).toHaveText(["Day", "Cost", "Calls", "Tokens", "Of unknown price"]);
  await page.getByText("Includes 1 worker").click();
  await expectAccessible(page);
  await page.getByRole("link", { name: "#2 Lambda" }).click();
  await expect(page).toHaveURL(/\/tasks\//);
});

test("an editor is connected, asks, is answered, and shows in usage and on its work", async ({ page, stage }) => {
  await page.goto("/settings/account");
  await page.getByLabel("Token name").fill("Cursor");
  await page.getByLabel("Only for MCP").check();
  await page.getByRole("button", { name: "Create token" }).click();
  await expect(page.getByText(/"Bearer errand_/)).toBeVisible();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const copied = async (name: string) => {
    await page.getByRole("button", { name }).click();
    return page.evaluate(() => navigator.clipboard.readText());
  };
  const { url, headers } = JSON.parse(await copied("Copy the settings")).mcpServers.errand;
  expect(await copied("Copy the address")).toBe(url);
  await expect(page.getByRole("main").getByRole("listitem")).toContainText("Only MCP");
  await expectAccessible(page);

  const { use, client } = await connectMcp(url, headers.Authorization.replace("Bearer ", ""), "modern");
  const { id } = await use("question_ask", { question: "Ship it?", options: ["Ship", "Wait"] });
  await page.goto("/needs");
  await expect(page.getByText("Cursor asks")).toBeVisible();
  await page.getByRole("button", { name: /Wait/ }).click();
  await expect.poll(() => use("question_status", { id })).toMatchObject({ answer: "Wait" });

  stage.model.task("Handed", report("done", "Done."));
  const task = await use("task_start", { goal: "Handed over" });
  const rule = await use("rule_create", { kind: "reminder", text: "Renew", schedule: { type: "once", in: "30 days" } });
  await client.close();
  await page.goto(`/tasks/${task.id}`);
  await expect(page.getByText("Handed over by Cursor, an outside agent")).toBeVisible();
  await page.goto(`/rules/${rule.id}`);
  await expect(page.getByText("Cursor, an outside agent")).toBeVisible();

  await stage.api("PATCH", "/settings", { locale: "zh-CN" });
  await page.goto("/usage");
  await expect(page.getByRole("figure").filter({ hasText: "向你提问" })).toContainText("你回答了 1 个");
  await page.getByText("每日打扰明细").click();
  await expect(page.getByRole("table", { name: "每日打扰" })).toBeVisible();
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
  await page.getByRole("link", { name: "发件箱" }).click();
  await expect(page).toHaveURL(/\/outbox/);
});
