import type { Page } from "@playwright/test";
import { call, gate, report, say } from "../tests/fakes/model";
import { listOf } from "./conversation-list";
import { expect, expectAccessible, test } from "./support";

const messagesOn = (page: Page) => page.getByRole("log").getByRole("article");
const heading = (page: Page) => page.getByRole("heading", { level: 1 });
const button = (within: Pick<Page, "getByRole">, name: string) => within.getByRole("button", { name, exact: true });

async function send(page: Page, text: string) {
  await page.getByRole("textbox", { name: "Message" }).fill(text);
  await button(page, "Send").click();
}

async function manage(page: Page, name: string) {
  await button(page, "Manage this conversation").click();
  return page.getByRole("dialog", { name });
}

test("a conversation is started, titled, branched, renamed, moved, found and deleted", async ({
  page,
  stage,
  agent,
}) => {
  await stage.api("POST", "/projects", { agentId: agent.id, name: "Travel" });
  stage.model.chat("Kyoto", say("Temples, then tea."));
  stage.model.chat("Osaka", say("Octopus balls."));
  stage.model.chat("Nara", say("Deer."));
  await page.goto(`/chat/${agent.id}`);
  await button(page, "Start a conversation").click();
  await expect(heading(page)).toHaveText("New conversation");
  await send(page, "Plan a day in Kyoto. Keep it cheap.");
  await expect(heading(page)).toHaveText("Plan a day in Kyoto");
  await expect(messagesOn(page)).toHaveCount(2);
  await send(page, "And Osaka?");
  await expect(messagesOn(page).last()).toContainText("Octopus balls.");

  await button(messagesOn(page).nth(1), "Branch from here").click();
  await expect(heading(page)).toHaveText("Plan a day in Kyoto (branch)");
  await expect(messagesOn(page)).toHaveText([/Keep it cheap/, /Temples/]);
  await send(page, "And Nara?");
  await expect(messagesOn(page).last()).toContainText("Deer.");
  const [{ text }] = stage.model.turnsOf("Nara");
  expect([text.includes("Temples"), text.includes("Osaka")]).toEqual([true, false]);

  const dialog = await manage(page, "Plan a day in Kyoto (branch)");
  await dialog.getByLabel("Title").fill("  ");
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText("1 to 60");
  await expectAccessible(page);
  await dialog.getByLabel("Title").fill("<b>Nara</b>");
  await dialog.getByLabel("Project").selectOption("Travel");
  await button(dialog, "Save").click();
  await expect(heading(page)).toHaveText("<b>Nara</b>");
  await page.getByRole("link", { name: "Branched from Plan a day in Kyoto" }).click();
  await expect(heading(page)).toHaveText("Plan a day in Kyoto");

  const list = await listOf(page);
  await expect(list.getByRole("heading", { level: 3 })).toHaveText(["Travel", "Recent"]);
  await expect(list.getByRole("listitem")).toHaveText(["Main chat", "<b>Nara</b>", "Plan a day in Kyoto"]);
  await expectAccessible(page);
  await list.getByRole("searchbox").fill("nara");
  await expect(list.getByRole("listitem")).toHaveText(["<b>Nara</b>"]);
  await list.getByRole("searchbox").fill("Octopus");
  await expect(list.getByRole("status")).toHaveText("No title has these words.");
  await list.getByRole("link", { name: "Search all messages" }).click();
  await expect(page.getByRole("main").getByRole("listitem")).toContainText(["Plan a day in Kyoto"]);
  await page.getByRole("link", { name: "Octopus balls." }).click();
  await expect(heading(page)).toHaveText("Plan a day in Kyoto");

  const doomed = await manage(page, "Plan a day in Kyoto");
  await button(doomed, "Delete").click();
  await expect(doomed.getByRole("alert")).toContainText("cannot be brought back");
  await button(doomed, "Delete for good").click();
  await expect(heading(page)).toHaveText(agent.name);
  await expect((await listOf(page)).getByRole("listitem")).toHaveText(["Main chat", "<b>Nara</b>"]);
  expect((await stage.api("GET", "/search?q=Octopus")).data).toEqual([]);
  await button(list, "Start a conversation in Travel").click();
  await expect(page.getByText(`${agent.name} · Travel`)).toBeVisible();
});

test("a result brings its conversation out of the archive, and is marked until it is seen", async ({
  page,
  stage,
  agent,
}) => {
  const held = gate();
  stage.model.chat("Compare kettles", call("task_start", { title: "Kettles", goal: "Kettle prices" }), say("On it."));
  stage.model.task("Kettle prices", held.hold(report("done", "The steel one.")));
  const { id } = await stage.api("POST", "/conversations", { agentId: agent.id, name: "Shopping" });
  await page.goto(`/chat/${agent.id}?c=${id}`);
  await send(page, "Compare kettles");
  await expect(messagesOn(page).last()).toContainText("On it.");
  await button(await manage(page, "Shopping"), "Archive").click();
  await expect(heading(page)).toHaveText(agent.name);

  const list = await listOf(page);
  await expect(list.getByRole("listitem")).toHaveText(["Main chat"]);
  await button(list, "Archived").click();
  await expect(list.getByRole("listitem")).toHaveText(["Shopping"]);
  await list.getByRole("listitem").hover();
  await button(list, "Manage Shopping").click();
  await button(page.getByRole("dialog", { name: "Shopping" }), "Unarchive").click();
  await expect(list.getByRole("listitem")).toHaveText(["Main chat", "Shopping"]);
  await stage.api("PATCH", `/conversations/${id}`, { archived: true });

  await page.goto("/tasks");
  const dot = page.locator("[data-news]:visible");
  held.open();
  await dot.click();
  await (await listOf(page)).getByRole("link", { name: "Shopping Unread" }).click();
  await expect(messagesOn(page).last()).toContainText("The steel one.");
  await expect(dot).toHaveCount(0);
});

test("a long list is paged, and the main chat is emptied", async ({ page, stage, agent }) => {
  for (let n = 0; n < 51; n++) await stage.api("POST", "/conversations", { agentId: agent.id, name: `Topic ${n}` });
  await stage.api("POST", "/messages", { to: `agent:${agent.id}`, content: "/help" });
  await page.goto(`/chat/${agent.id}`);
  const dialog = await manage(page, "Main chat");
  await button(dialog, "Delete its messages").click();
  await button(dialog, "Cancel").click();
  await page.keyboard.press("Escape");
  await expect(dialog).toBeHidden();
  await expect(messagesOn(page)).toHaveCount(2);
  await button(await manage(page, "Main chat"), "Delete its messages").click();
  await button(dialog, "Delete for good").click();
  await expect(messagesOn(page)).toHaveCount(0);

  const list = await listOf(page);
  await button(list, "Show more").click();
  await expect(list.getByRole("listitem")).toHaveCount(52);
});
