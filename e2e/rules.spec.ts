import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { call, report } from "../tests/fakes/model";
import { htmlPage } from "../tests/fakes/site";
import { expect, expectAccessible, test } from "./support";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const outcomes = (page: Page) => page.locator("#runs [data-status]");
const preview = (page: Page) => page.getByRole("region", { name: "Preview" });

test("a watch is made with a preview, observes, starts acting, and is paused and deleted", async ({
  page,
  stage,
  agent,
}) => {
  const words = "Tell me the <b>kettle</b> price";
  function priceIs(value: number) {
    stage.site.pages["/kettle"] = htmlPage("Kettle", `<h1>Kettle</h1><p class="price">Now ¥${value}</p>`);
    stage.model.task(words, call("task_report", { status: "done", message: `It costs **¥${value}**.`, value }));
  }
  priceIs(259);

  await test.step("the editor shows what it understood, and what is wrong", async () => {
    await page.goto("/rules/new");
    await expect(preview(page)).toContainText("Every day at 08:00 (UTC)");
    await page.getByRole("radio", { name: "Check" }).check();
    await field(page, "What to check").fill(words);
    await button(page, "Add a page").click();
    await field(page, "Address of page 1").fill(`${stage.site.url}/kettle`);
    await field(page, "CSS selector for page 1").fill(".cost");
    await button(page, "Test").click();
    await expect(page.getByText("The selector matches nothing")).toBeVisible();
    await field(page, "CSS selector for page 1").fill(".price");

    await field(page, "When").selectOption("cron");
    await field(page, "Expression").fill("*/5 * * * *");
    await expect(preview(page)).toContainText("Runs must be at least 15 minutes apart");
    await field(page, "Expression").fill("30 9 29 2 *");
    await field(page, "Time zone").selectOption("Asia/Shanghai");
    await expect(preview(page)).toContainText("On the 29th of February at 09:30 (Asia/Shanghai)");
    await expect(preview(page).getByRole("listitem").first()).toContainText(/Feb 29.*09:30/);
    await field(page, "Agent").selectOption(agent.id);
    await field(page, "Observe first").check();
    await expectAccessible(page);
    await button(page, "Save and run now").click();
  });

  await test.step("it logs what it would do, and an unchanged page costs no call", async () => {
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(words);
    await expect(page.getByRole("status")).toContainText(/09:30 \(Asia\/Shanghai\).*¥259/);
    await expect(outcomes(page)).toHaveText(["Would send"]);
    await button(page, "Run now").click();
    await expect(outcomes(page)).toHaveText(["Would stay silent", "Would send"]);
    expect(stage.model.turnsOf(words)).toHaveLength(1);
    priceIs(199);
    await button(page, "Run now").click();
    await expect(page.getByRole("img", { name: "3 values, from 259 to 199" })).toBeVisible();
    await page.getByText("Steps", { exact: true }).first().click();
    await expect(page.getByText("Asked the model")).toBeVisible();
    await expect(button(page, "Start acting")).toBeVisible();
    await expectAccessible(page);
  });

  await test.step("the inbox starts it acting, and its finding leads back to it", async () => {
    await page.getByRole("link", { name: "Needs you" }).click();
    await page.waitForURL("/needs");
    await button(page, "Start acting").click();
    await expect(page.getByText("You answered: Start acting")).toBeVisible();
    await page.getByRole("link", { name: words }).click();
    priceIs(189);
    await button(page, "Run now").click();
    await expect(outcomes(page).first()).toHaveText("Sent");
    await page.goto(`/chat/${agent.id}`);
    await page.getByRole("article").filter({ hasText: "It costs ¥189." }).getByRole("link", { name: words }).click();
  });

  await test.step("it is paused, exported and deleted", async () => {
    await button(page, "Pause").click();
    await expect(page.locator("header [data-status]")).toHaveText("Paused");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Export" }).click(),
    ]);
    expect(await readFile(await download.path(), "utf8")).toContain("It costs **¥189**.");
    await button(page, "Resume").click();
    await expect(button(page, "Pause")).toBeVisible();
    await button(page, "Delete this rule").click();
    await button(page, "Delete").click();
    await expect(page.getByText("No standing rules")).toBeVisible();
  });
});

test("new words and a file leave a rule's interval as it was", async ({ page, stage, agent }) => {
  const draft = {
    agentId: agent.id,
    kind: "task",
    text: "Write the report",
    schedule: { type: "every", minutes: 600 },
  };
  const { id, schedule, next } = await stage.api<{ id: string; schedule: object; next: string[] }>(
    "POST",
    "/rules",
    draft,
  );
  stage.model.task("Write the summary", report("done", "A quiet week."));
  await page.goto(`/rules/${id}/edit`);
  await expect(preview(page).locator("time").first()).toHaveAttribute("datetime", String(next[0]));
  await field(page, "What to do").fill("Write the summary");
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Notes") });
  await button(page, "Save and run now").click();

  await expect(page.locator("#runs")).toContainText("A quiet week.");
  await expect(page.getByRole("link", { name: "notes.txt" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Open the task" })).toHaveAttribute("href", /^\/tasks\//);
  expect(await stage.api("GET", `/rules/${id}`)).toMatchObject({ text: "Write the summary", schedule, next });
});

test("a reminder from the chat arrives as typed, though background work is paused", async ({ page, stage, agent }) => {
  const words = "**tea** <i>now</i>";
  await page.goto(`/settings/agents/${agent.id}`, { waitUntil: "networkidle" });
  await field(page, "Pause background work").check();
  await expect.poll(() => stage.api("GET", `/agents/${agent.id}`)).toMatchObject({ backgroundPaused: true });

  await page.goto(`/chat/${agent.id}`);
  const box = page.getByRole("textbox", { name: "Message" });
  await box.fill("/rem");
  await page.getByRole("option", { name: "/remind" }).click();
  await expect(box).toHaveValue("/remind ");
  await box.fill(`/remind in 1 second ${words}`);
  await button(page, "Send").click();
  const reminder = page.getByRole("article").filter({ has: page.getByRole("link", { name: "Reminder" }) });
  await expect(reminder.getByText(words, { exact: true })).toBeVisible();

  await page.getByRole("link", { name: "Rules", exact: true }).click();
  await expect(page.getByRole("status")).toContainText("only reminders still arrive");
  await page.getByText("Ended rules").click();
  await expectAccessible(page);
  await button(page, `Resume background work for ${agent.name}`).click();
  await expect(page.getByRole("status")).toHaveCount(0);

  await page.getByRole("link", { name: words }).click();
  await expect(page.locator("#runs").getByText(words, { exact: true })).toBeVisible();
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(preview(page)).toContainText("This rule has ended");
  await field(page, "What to remind you of").fill("Coffee");
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Coffee");
  await expect(page.locator("header [data-status]")).toHaveText("Ended");
});

test("holidays are taken as they are pasted, and a wrong date is named", async ({ page, stage }) => {
  await page.goto("/settings/workdays", { waitUntil: "networkidle" });
  await field(page, "Holidays").fill("2040年10月1日至3日");
  await field(page, "Make-up days").fill("2040-02-30");
  await button(page, "Save").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("2040-02-30");
  await field(page, "Make-up days").fill("2040-09-30");
  await button(page, "Save").click();
  await expect(page.getByText("3 days are saved")).toBeVisible();
  expect(await stage.api("GET", "/settings/workdays")).toMatchObject({ workdays: ["2040-09-30"] });
  await expectAccessible(page);
});
