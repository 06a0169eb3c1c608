import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { attempts, call, fail, gate, report, say, stall, withUsage } from "../tests/fakes/model";
import { expect, expectAccessible, test } from "./support";

const status = (page: Page) => page.locator("header [data-status]");
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

test("a task is followed live from the list to its result, files, steps and export", async ({ page, stage, agent }) => {
  const writing = gate();
  stage.model.chat(
    "Compare the desks",
    call("task_start", { title: "Desks", goal: "Find a quiet desk" }),
    say("On it."),
  );
  stage.model.task(
    "Find a quiet desk",
    report("progress", "Read two of three shops"),
    writing.hold(call("file_write", { path: "desks.csv", content: "desk,dB\nOak,41\n" })),
    report("done", "**Oak** is the quietest: [desks.csv](desks.csv)"),
  );
  await page.goto("/tasks");
  const asked = await stage.api("POST", "/messages", {
    to: `agent:${agent.id}`,
    content: "Compare the desks <b>now</b>",
  });

  const row = page.getByRole("listitem").filter({ hasText: "Desks" });
  await expect(row).toContainText("Read two of three shops");
  await expect(row).toContainText(agent.name);
  await expectAccessible(page);
  await row.getByRole("link").click();
  await expect(status(page)).toHaveText("Working");
  await expect(page.getByRole("status")).toHaveText("Read two of three shops");
  await expect(page.getByText("Compare the desks <b>now</b>")).toBeVisible();
  await expect(page.getByRole("link", { name: "See it in the chat" })).toHaveAttribute(
    "href",
    `/chat/${agent.id}?m=${asked.id}`,
  );

  writing.open();
  await expect(status(page)).toHaveText("Done");
  await expect(page.getByRole("article")).toContainText("Oak is the quietest");
  const file = await page.locator("#folder").getByRole("link", { name: "desks.csv" }).getAttribute("href");
  expect(await (await page.request.get(String(file))).text()).toContain("Oak,41");
  await page.getByText("6 steps").click();
  await expect(page.locator("#runs").getByText("desks.csv")).toBeVisible();
  await expectAccessible(page);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Export" }).click(),
  ]);
  expect(download.suggestedFilename()).toMatch(/^task-\d+\.md$/);
  expect(await readFile(await download.path(), "utf8")).toContain("**Oak** is the quietest");

  stage.model.task("Add pine", report("done", "Pine is louder."));
  await page.getByLabel("Message to this task").fill("Add pine");
  await button(page, "Send").click();
  await expect(page.getByRole("article").nth(1)).toContainText("Pine is louder.");
  await expect(page.getByLabel("Message to this task")).toHaveValue("");
  await expect(page.locator("#runs").getByRole("heading", { level: 3 })).toHaveText(["Run 1", "Run 2"]);
});

test("Stop cuts the call in flight, and Retry takes the task up again", async ({ page, stage, agent }) => {
  stage.model.task("Check the visa", attempts(stall(), report("done", "No visa is needed.")));
  const { id } = await stage.api("POST", "/tasks", { agentId: agent.id, title: "Visa", goal: "Check the visa" });
  await page.goto(`/tasks/${id}`);
  await expect.poll(() => stage.model.turnsOf("Check the visa").length).toBe(1);

  await button(page, "Stop").click();
  await expect(status(page)).toHaveText("Stopped");
  await stage.model.turnsOf("Check the visa")[0]?.aborted;

  await button(page, "Retry").click();
  await expect(page.getByRole("article")).toContainText("No visa is needed.");
  await expect(page.locator("#runs [data-status]")).toHaveText(["Stopped", "Done"]);
  await expect(button(page, "Retry")).toHaveCount(0);
});

test("a task that waits out a provider's error says when it will try again", async ({ page, stage, agent }) => {
  stage.model.task("Busy provider", fail(429, "Slow down.", { headers: { "retry-after": "50" } }));
  const { id } = await stage.api("POST", "/tasks", { agentId: agent.id, title: "Busy", goal: "Busy provider" });
  await page.goto(`/tasks/${id}`);
  await expect(page.getByRole("status")).toContainText(/Trying again at \d+:\d\d/);
  await stage.api("POST", `/tasks/${id}/stop`);
  await expect(page.getByText("Trying again")).toHaveCount(0);
});

test("a spent budget is raised in place, and an unknown price is never shown as a cost", async ({
  page,
  stage,
  agent,
}) => {
  const costly = withUsage(report("progress", "Halfway"), { input: 9_000, output: 1_000 });
  stage.model.task("Survey databases", costly, report("done", "Use Postgres."));
  const task = { agentId: agent.id, title: "Survey", goal: "Survey databases", budgetUsd: 0.01 };
  const { id } = await stage.api("POST", "/tasks", task);
  await page.goto(`/tasks/${id}`);
  await expect(status(page)).toHaveText("Out of budget");
  await expect(page.locator("header")).toContainText("10,000 tokens, price unknown");
  await expect(page.locator("header")).not.toContainText("$");
  await expect(page.locator("#budget")).toContainText("counts as $0.02 of $0.01");

  await button(page, "Change").click();
  const limit = page.getByLabel("Limit in US dollars");
  await limit.fill("lots");
  await limit.press("Enter");
  await expect(page.locator("#budget").getByRole("alert")).toHaveText("Enter an amount above 0, up to 1,000.");
  await expectAccessible(page);
  await limit.fill("２。５");
  await limit.press("Enter");
  await expect(status(page)).toHaveText("Done");
  await expect(page.locator("#budget")).toContainText("of $2.50");
});

test("open tasks come first, and ended ones are paged", async ({ page, stage, agent }) => {
  stage.model.task("Wait for me", stall());
  const start = (title: string) => stage.api("POST", "/tasks", { agentId: agent.id, title, goal: "Wait for me" });
  const open = await start("Oldest, still open");
  await start("Fills the other slot");
  for (let number = 1; number <= 26; number++)
    await stage.api("POST", `/tasks/${(await start(`Ended ${number}`)).id}/stop`);

  await page.goto("/tasks");
  const titles = page.getByRole("main").getByRole("listitem").getByRole("link");
  await expect(titles).toHaveCount(27);
  await expect(titles.nth(1)).toHaveAttribute("href", `/tasks/${open.id}`);
  await expect(titles.nth(2)).toHaveText("Ended 26");
  await page.getByRole("link", { name: "Older", exact: true }).click();
  await expect(titles.first()).toHaveText("Ended 1");
  await expect(page.getByRole("link", { name: "Older", exact: true })).toHaveCount(0);
});
