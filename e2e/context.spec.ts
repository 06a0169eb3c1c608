import type { Page } from "@playwright/test";
import type { Stage } from "../tests/demo/stage";
import { call, gate, report, say, withUsage } from "../tests/fakes/model";
import { expect, expectAccessible, test } from "./support";

const story = (name: string) =>
  `About ${name}. ${"It went on and on, as such things do. ".repeat(30)}The end of ${name}.`;

async function talk(page: Page, stage: Stage, agentId: string, ...names: string[]) {
  for (const name of names) {
    stage.model.chat(`About ${name}`, say(`Noted: ${name}.`));
    await stage.api("POST", "/messages", { to: `agent:${agentId}`, content: story(name) });
    await expect(page.getByRole("log").getByText(`Noted: ${name}.`)).toBeVisible();
  }
}

test("the ring shows what is used, and compacts both ways while the original stays", async ({ page, stage, agent }) => {
  const ring = page.getByRole("button", { name: /^Context/ });
  const panel = page.getByRole("region", { name: "Context" });
  const marks = page.locator("[data-compaction]");
  await page.goto(`/chat/${agent.id}`);
  await ring.click();
  await expect(panel).toContainText("Nothing has been said yet.");
  await page.keyboard.press("Escape");
  await expect(panel).toBeHidden();
  await expect(ring).toBeFocused();

  await talk(page, stage, agent.id, "ants", "bees", "cats");
  await expect(ring).toHaveAccessibleName(/^Context: \d+% full$/);
  await ring.click();
  await expect(panel.getByRole("term")).toHaveText([
    "Instructions",
    "Tool definitions",
    "Messages",
    "Memories and notes",
  ]);
  await expect(panel).toContainText(/About [\d,]+ of [\d,]+ tokens.*The provider counted/);
  await expectAccessible(page);

  await test.step("with no model", async () => {
    const calls = stage.model.turns.length;
    await panel.getByRole("button", { name: "Shorten" }).click();
    await marks.getByText("Earlier messages were shortened").click();
    await expect(marks).toContainText(/\[person\] About ants.*tokens became/s);
    await expect(page.getByRole("article").getByText("The end of ants.")).toBeAttached();
    expect(stage.model.turns).toHaveLength(calls);
    await ring.click();
    await expect(panel).toContainText("There is too little to compact.");
    await page.getByRole("textbox", { name: "Message" }).click();
    await expect(panel).toBeHidden();
  });

  await test.step("by a summary", async () => {
    await talk(page, stage, agent.id, "dogs", "eels");
    const held = gate();
    stage.model.untooled(held.hold(say("They told of <b>five</b> animals.")));
    await ring.click();
    await panel.getByRole("button", { name: "Summarise" }).click();
    await expect(page.locator("[data-turn]")).toHaveText("Summarising earlier messages…");
    held.open();
    await marks.getByText("Earlier messages were summarised").click();
    await expect(marks.last()).toContainText(/They told of <b>five<\/b> animals.*tokens in/s);
    await ring.click();
    await panel.getByText("What the model sees instead").click();
    await expect(panel.getByText("They told of <b>five</b> animals.")).toBeVisible();
    await page.emulateMedia({ colorScheme: "dark" });
    await expectAccessible(page);
  });
});

test("a turn and a task show each step's time, tokens, cache hits, cost and cause", async ({ page, stage, agent }) => {
  const reading = withUsage(call("web_read", { url: `${stage.site.url}/gone` }), {
    input: 3_000,
    output: 50,
    cost: 0.004,
  });
  const cached = { input: 3_200, cached: 3_000, output: 10, cost: 0.001 };
  const totals = /m?s · 6,200 tokens in, 60 out · 3,000 cached · \$0\.005$/;
  stage.model.chat("look it up", reading, withUsage(say("It is gone."), cached));
  await stage.api("POST", "/messages", { to: `agent:${agent.id}`, content: "look it up" });
  await page.goto(`/chat/${agent.id}`);
  const reply = page.getByRole("article").filter({ hasText: "It is gone." });
  await reply.getByRole("button", { name: "Timeline" }).click();
  await expect(reply.locator("[data-totals]")).toHaveText(totals);
  await expect(reply.getByRole("listitem")).toHaveText([
    /Asked the model.*3,000 tokens in, 50 out · \$0\.004[\d.]+ m?s/,
    /gone.*Failed.*404.*[\d.]+ m?s/,
    /3,000 cached · \$0\.001/,
  ]);
  await expectAccessible(page);
  await reply.getByRole("button", { name: "Timeline" }).click();
  await expect(reply.getByRole("listitem")).toHaveCount(0);

  stage.model.task("find it", reading, withUsage(report("done", "Not found."), cached));
  const task = await stage.api("POST", "/tasks", { agentId: agent.id, title: "Find it", goal: "find it" });
  await page.goto(`/tasks/${task.id}`);
  await expect(page.locator("#runs [data-totals]")).toHaveText(totals);
  await page.getByText("4 steps").click();
  await expect(page.locator("#runs [data-cause]")).toContainText("404");
});
