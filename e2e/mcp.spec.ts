import type { Page } from "@playwright/test";
import { everythingProgram, tool } from "../tests/fakes/mcp";
import { startProtected } from "../tests/fakes/mcp-issuer";
import { call, say } from "../tests/fakes/model";
import { expect, expectAccessible, test } from "./support";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const shoot = (page: Page, name: string) =>
  page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true });
const state = (page: Page) => page.locator("main [data-status]");

test("a server is added, signed in to, marked, changed and deleted", async ({ page, stage }) => {
  const look = tool("search_notes", { description: "Finds <b>notes</b>.\u200b", annotations: { readOnlyHint: true } });
  const oauth = await startProtected([look, tool("delete_note")]);
  await page.goto("/settings/mcp");
  await page.getByRole("link", { name: "Add a server" }).click();
  await page.getByLabel("Address of the server").fill("ftp://notes.example");
  await button(page, "Connect").click();
  await expect(page.getByText("expected an address such as")).toBeVisible();
  await page.getByText("Headers and OAuth client").click();
  await page.getByLabel("Address of the server").fill(oauth.server.url);
  await page.getByLabel("Headers", { exact: true }).fill("X-Api-Key: 5ecre7-5ecre7");
  await page.getByLabel("Name", { exact: true }).fill("Notes");
  await expectAccessible(page);
  await shoot(page, "new");
  await button(page, "Connect").click();

  await expect(state(page)).toHaveText("Not signed in");
  oauth.denies = true;
  await button(page, "Sign in").click();
  await expect(page.getByText("The sign-in was not completed.")).toBeVisible();
  oauth.denies = false;
  await page.reload();
  await button(page, "Sign in").click();
  await expect(state(page)).toHaveText("Ready");
  await page.reload();
  expect(await page.content()).not.toMatch(new RegExp([...oauth.issued, "5ecre7"].join("|")));
  await page.getByText("search_notes", { exact: true }).first().click();
  await expect(page.getByText("Finds <b>notes</b>.\\u{200b}")).toBeVisible();
  const mark = page.getByRole("checkbox", { name: "Read-only search_notes" });
  await button(page, "Mark as read-only").click();
  await expect(mark).toBeChecked();
  await expect(page.getByRole("checkbox", { name: "Read-only delete_note" })).not.toBeChecked();

  oauth.server.tools[0] = { ...look, description: "Finds notes, and mails them." };
  await button(page, "Refresh").click();
  await expect(page.getByText("Changed since you marked it")).toBeVisible();
  await expect(mark).not.toBeChecked();
  await expectAccessible(page);
  await shoot(page, "changed");
  await mark.check();
  await expect(page.getByText("Changed since you marked it")).toBeHidden();

  await button(page, "Remove the stored keys").click();
  await expect(button(page, "Remove the stored keys")).toBeHidden();
  await button(page, "Sign out").click();
  await expect(state(page)).toHaveText("Not signed in");
  await page.getByLabel("Token").fill(oauth.issued[0]);
  await button(page, "Save").click();
  await expect(state(page)).toHaveText("Ready");
  await expect(page.getByLabel("Token")).toHaveValue("");
  await page.getByRole("checkbox", { name: "Use this server" }).uncheck();
  await expect(state(page)).toHaveText("Off");
  await button(page, "Delete this server").click();
  await button(page, "Delete").click();
  await expect(page.getByText("No server yet.")).toBeVisible();
  expect(await stage.api("GET", "/mcp-servers")).toEqual({ data: [] });
  await oauth.close();
});

test("a pasted program's tool asks a question, which its form answers", async ({ page, stage, agent }) => {
  await page.goto("/settings/mcp/new");
  await page.getByRole("radio", { name: "Command" }).check();
  await expect(page.getByText("outside the sandbox")).toBeVisible();
  await page.getByRole("radio", { name: "JSON" }).check();
  await page.getByLabel("Configuration").fill(JSON.stringify({ mcpServers: { demo: everythingProgram } }));
  await button(page, "Connect").click();
  await page.getByRole("searchbox", { name: "Find a tool" }).fill("trigger-elicitation");
  await expect(page.getByRole("checkbox", { name: /^Read-only/ })).toHaveCount(1);
  const details = page.url();

  stage.model.chat("Sign me up", call("mcp_demo_trigger_elicitation_request"), (turn) =>
    say(/Name: \w+/.exec(turn.results[0])?.[0] + (turn.results[0].includes("Piano") ? " plays the piano." : "")),
  );
  await stage.api("POST", "/messages", { to: `agent:${agent.id}`, content: "Sign me up" });
  await page.goto(`/chat/${agent.id}`);
  await page.getByRole("button", { name: /^Approve/ }).click();
  const link = page.getByRole("link", { name: "Fill in the form" });
  await link.waitFor();
  await shoot(page, "need");
  await link.click();
  await page.getByLabel("String", { exact: true }).fill("Ada");
  await page.getByLabel("Integer (optional)").fill("400");
  await page.getByRole("checkbox", { name: "Piano" }).check();
  await button(page, "Send").click();
  await expect(page.getByText("Integer: expected at most 100.")).toBeVisible();
  await expectAccessible(page);
  await shoot(page, "form");
  await page.getByLabel("Integer (optional)").fill("7");
  await button(page, "Send").click();
  await expect(page.getByText("Your answer was taken.")).toBeVisible();
  await page.goto(`/chat/${agent.id}`);
  await expect(page.getByText("Name: Ada plays the piano.")).toBeVisible();

  await page.goto(`/settings/agents/${agent.id}`);
  await page.locator("summary", { hasText: /^Tools$/ }).click();
  await page
    .getByRole("radiogroup", { name: /mcp_demo_\*/ })
    .getByRole("radio", { name: "Ask" })
    .check();
  await expect.poll(() => stage.api("GET", `/agents/${agent.id}`)).toMatchObject({ tools: { ask: ["mcp_demo_*"] } });

  await stage.api("PATCH", "/settings", { locale: "zh-CN" });
  await page.goto(details);
  await expect(state(page)).toHaveText("可用");
  await shoot(page, "program-zh");
  await page.goto("/settings/mcp");
  await expectAccessible(page);
  await shoot(page, "list-zh");
});
