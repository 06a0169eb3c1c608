import type { Page } from "@playwright/test";
import type { Stage } from "../tests/demo/stage";
import { attempts, report, trouble } from "../tests/fakes/model";
import { expect, expectAccessible, test } from "./support";

const row = (page: Page, title: string) => page.getByRole("listitem", { name: title });
const inboxLink = (page: Page) => page.getByRole("navigation").getByRole("link", { name: "Needs you" });
const heard = (stage: Stage, title: string) => JSON.stringify(stage.model.turnsOf(title).at(-1)?.messages.at(-1));

/** Starts a task that waits on a question, and resolves once it does. */
async function ask(stage: Stage, agentId: string, title: string) {
  const question = { text: `${title}: where?`, options: ["Station", "Gion"] };
  stage.model.task(title, report("needs_you", undefined, question), report("done", "Booked."));
  const { id } = await stage.api("POST", "/tasks", { agentId, title, goal: title });
  await expect.poll(() => stage.api("GET", `/tasks/${id}`)).toMatchObject({ status: "waiting_answer" });
  return id;
}

test("one inbox holds every agent's needs, and no row moves as they come and go", async ({ page, stage, agent }) => {
  await page.goto("/needs");
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await expect(inboxLink(page)).toHaveCount(0);

  const kyoto = await ask(stage, agent.id, "Kyoto");
  await ask(stage, "assistant", "Osaka");
  await expect(inboxLink(page)).toContainText("2");
  await expect(row(page, "Kyoto").getByRole("link")).toHaveAttribute("href", `/tasks/${kyoto}`);
  await expectAccessible(page);
  const place = await row(page, "Osaka").boundingBox();

  await row(page, "Kyoto").getByRole("button", { name: "Gion" }).click();
  await expect(row(page, "Kyoto")).toContainText("You answered: Gion");
  await expect(row(page, "Osaka")).toBeFocused();
  await expect(inboxLink(page)).toContainText("1");
  const nara = await ask(stage, agent.id, "Nara");
  await expect(row(page, "Nara")).toBeVisible();
  expect(await row(page, "Osaka").boundingBox()).toMatchObject({ x: place?.x, y: place?.y });
  await expect.poll(() => heard(stage, "Kyoto")).toContain("Gion");

  await row(page, "Nara").getByLabel("Your answer").fill("By the park");
  await stage.api("POST", `/tasks/${nara}/stop`);
  await expect(row(page, "Nara")).toContainText("Not sent: By the park");
  await row(page, "Osaka").getByRole("button", { name: "Station" }).click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await expect(inboxLink(page)).toHaveCount(0);
  await expectAccessible(page);
});

test("an answer in words waits for the IME, and outlives a lost connection", async ({ page, stage, agent }) => {
  await ask(stage, agent.id, "Kobe");
  await page.goto("/needs");
  const box = row(page, "Kobe").getByLabel("Your answer");
  await box.fill("港口附近");
  await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });

  await page.route("**/needs", (route) => route.abort(), { times: 1 });
  await box.press("Enter");
  await expect(row(page, "Kobe").getByRole("alert")).toContainText("Errand did not answer");
  await expect(box).toHaveValue("港口附近");

  await box.press("Enter");
  await expect(row(page, "Kobe")).toContainText("You answered: 港口附近");
  await expect.poll(() => heard(stage, "Kobe")).toContain("港口附近");
});

test("the first answer wins across two tabs, and the other is told calmly", async ({ page, context, stage, agent }) => {
  const id = await ask(stage, agent.id, "Uji");
  const behind = await context.newPage();
  // Without live updates this tab still offers the question, as one does for a moment in a real race.
  await behind.route("**/api/v1/events", (route) => route.abort());
  await behind.goto("/needs");
  await page.goto(`/tasks/${id}`);
  await page.getByRole("button", { name: "Station" }).click();
  await expect(page.getByRole("article")).toContainText("Booked.");

  await row(behind, "Uji").getByRole("button", { name: "Gion" }).click();
  await expect(row(behind, "Uji").getByRole("status")).toContainText("already closed");
  await expect(behind.getByRole("main").getByRole("alert")).toHaveCount(0);
  expect(stage.model.turnsOf("Uji")).toHaveLength(2);
  expect(heard(stage, "Uji")).toContain("Station");
});

test("a refused key leads to Settings, and is retried from the inbox", async ({ page, stage, agent }) => {
  stage.model.task("Himeji", attempts(trouble("badKey"), report("done", "Open until five.")));
  await stage.api("POST", "/tasks", { agentId: agent.id, title: "Himeji", goal: "Himeji" });
  await page.goto("/needs");
  const failure = row(page, "Himeji");
  await expect(failure).toContainText("refused the API key");
  await expect(failure.getByRole("link", { name: "Open Settings" })).toHaveAttribute("href", "/settings");
  await failure.getByRole("button", { name: "Retry" }).click();
  await failure.getByRole("link", { name: "Himeji" }).click();
  await expect(page.getByRole("article")).toContainText("Open until five.");
  await expect(page.locator("#runs")).toContainText("refused the API key");
});
