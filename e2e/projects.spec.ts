import { call, say } from "../tests/fakes/model";
import { expect, expectAccessible, test } from "./support";

test("a project is made, filled, talked in and deleted", async ({ page, stage }) => {
  const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true });
  const link = (name: string) => page.getByRole("main").getByRole("link", { name });
  await page.goto("/settings/agents");
  await page.getByLabel("Instructions for all agents").fill("Metric units.");
  await button("Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();

  await page.goto("/projects");
  await expectAccessible(page);
  await page.getByLabel("New project").fill("京都 <b>trip</b>");
  await button("Create").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("京都 <b>trip</b>");
  const address = new URL(page.url()).pathname;

  const file = (name: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from("WALNUT") });
  await page.locator("input[type=file]").setInputFiles([file("行程.txt"), file("old.txt")]);
  await button("Delete old.txt").click();
  await page.getByRole("alert").getByRole("button", { name: "Delete" }).click();
  await expect(link("old.txt")).toBeHidden();
  expect(await (await page.request.get((await link("行程.txt").getAttribute("href")) ?? "")).text()).toBe("WALNUT");
  await page.getByLabel("Something to remember").fill("The inn is Tawaraya");
  await button("Add").click();
  await expect(link("Tawaraya")).toBeVisible();

  await page.getByLabel("Instructions").fill("Prices in yen.");
  await page.getByLabel("Reasoning effort").selectOption("Low");
  await page.getByRole("radio", { name: "Read-only" }).check();
  await button("Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await page.locator("summary", { hasText: "Tools" }).click();
  await page.getByRole("radiogroup", { name: "web_read" }).getByLabel("Off").check();
  await expect.poll(async () => (await stage.api("GET", address)).tools.allow).toContain("file_read");
  await expectAccessible(page);

  await button("New conversation").click();
  await button("Model and skills").click();
  const dialog = page.getByRole("dialog", { name: "Model and skills" });
  await expect(dialog.getByLabel("Reasoning effort")).toContainText("Default (Low)");
  await dialog.getByLabel("Model", { exact: true }).selectOption({ index: 1 });
  await dialog.getByRole("combobox", { name: "name" }).fill("bigger-model");
  await dialog.getByLabel("Reasoning effort").selectOption("High");
  await expectAccessible(page);
  await button("Save").click();
  await expect(button(/^Model and skills: bigger-model · High$/)).toBeFocused();

  stage.model.chat("What now", call("file_read", { path: "@project-files/行程.txt" }), say("Pack walnuts."));
  await page.getByRole("textbox", { name: "Message" }).fill("What now?");
  await button("Send").click();
  await expect(page.getByText("Pack walnuts.").first()).toBeVisible();
  const [, { text, tools, body }] = stage.model.turnsOf("What now");
  expect(text).toMatch(/Metric units[\s\S]*Prices in yen[\s\S]*You are read-only[\s\S]*Tawaraya[\s\S]*WALNUT/);
  expect(tools).not.toContain("web_read");
  expect(body).toMatchObject({ model: "bigger-model", reasoning_effort: "high" });

  await button(/^Model and skills/).click();
  await dialog.getByRole("link", { name: "Project:" }).click();
  await expect(link("What now?")).toBeVisible();
  await link("Tawaraya").click();
  await expect(page.getByLabel("Known to").locator(":checked")).toHaveText("Only in 京都 <b>trip</b>");
  await page.goBack();
  await button("Delete project").click();
  const warning = page.getByRole("alert").filter({ hasText: "This deletes 1 file and 1 memory" });
  await warning.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("No projects yet")).toBeVisible();
});

test("the default conversation takes skills, shows a provider that is gone, and is reset", async ({ page, stage }) => {
  const spare = { name: "Spare", baseUrl: stage.model.url, model: { name: "spare-model" } };
  const { id } = await stage.api("POST", "/providers", spare);
  await page.goto("/settings/agents/assistant");
  await page.locator("summary", { hasText: "Advanced" }).click();
  await page.getByLabel("Reasoning effort").selectOption("Medium");
  await page.getByRole("button", { name: "Save" }).first().click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await page.goto("/chat/assistant");
  const options = page.getByRole("button", { name: /^Model and skills/ });
  const dialog = page.getByRole("dialog", { name: "Model and skills" });
  await options.click();
  await dialog.getByLabel("Model", { exact: true }).selectOption("Spare");
  await expect(dialog.getByLabel("Reasoning effort")).toContainText("Default (Medium)");
  await dialog.getByLabel("weekly-summary").check();
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(options).toHaveText("spare-model · weekly-summary");

  await options.click();
  await dialog.getByLabel("weekly-summary").uncheck();
  await page.keyboard.press("Escape");
  await stage.api("DELETE", `/providers/${id}`);
  await options.click();
  await expect(dialog.getByLabel("weekly-summary")).toBeChecked();
  await expect(dialog.getByText("has been deleted or is no longer shared")).toBeVisible();
  await dialog.getByRole("button", { name: "Reset" }).click();
  await expect(options).toHaveText("");
});
