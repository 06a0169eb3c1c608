import { mkdirSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { call, say } from "../tests/fakes/model";
import { skillText, zipOf } from "../tests/support/skills";
import { expect, expectAccessible, test } from "./support";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const shoot = (page: Page, name: string) =>
  page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true });

test("skills are added in every way, read, edited, switched off and deleted", async ({ page, stage }) => {
  const pack = (body: string) =>
    zipOf({
      "pack/pdf/SKILL.md": skillText("pdf", {
        body,
        about: "Fill in <b>forms</b>: PDF",
        head: "allowed-tools: Bash(jq:*) Read",
      }),
      "pack/pdf/scripts/fill.sh": "echo FILLED",
      "pack/周报/SKILL.md": skillText("周报", { about: "把一周的工作整理成周报" }),
      "pack/broken/SKILL.md": "# No head",
    });
  stage.site.pages["/pack.zip"] = { type: "application/zip", body: pack("First version.") };
  await page.goto("/settings/skills");
  await page.getByRole("link", { name: "Add skills" }).click();
  await page.getByLabel("Git or zip address").fill(`${stage.site.url}/pack.zip`);
  await button(page, "Continue").click();
  await expect(page.getByRole("status").filter({ hasText: "1 cannot be added" })).toContainText("no front matter");
  await button(page, "Select none").click();
  await page.getByRole("checkbox", { name: "pdf" }).check();
  await expectAccessible(page);
  await shoot(page, "add");
  await button(page, "Add 1 skill").click();

  await expect(page.getByRole("heading", { name: "pdf" })).toBeVisible();
  await page.getByText("scripts/fill.sh").click();
  await expect(page.getByText("echo FILLED")).toBeVisible();
  stage.site.pages["/pack.zip"] = { type: "application/zip", body: pack("Second version.") };
  await expectAccessible(page);
  await shoot(page, "one");
  await button(page, "Fetch again").click();
  await button(page, "Replace").click();
  const text = page.getByLabel("SKILL.md");
  await expect(text).toHaveValue(/Second version/);
  await text.fill("No head");
  await button(page, "Save").click();
  await expect(page.getByText("It has no front matter")).toBeVisible();
  await text.fill(skillText("pdf", { about: "Edited" }));
  await button(page, "Save").click();
  await expect(page.getByText("All that the agent has")).toBeVisible();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download" }).click(),
  ]);
  expect(download.suggestedFilename()).toBe("pdf.zip");
  await page.getByLabel("Let agents use it").uncheck();
  await expect.poll(() => stage.api("GET", "/skills/pdf")).toMatchObject({ enabled: false });

  await stage.api("PATCH", "/settings", { locale: "zh-CN" });
  await page.goto("/settings/skills/new");
  const way = (name: string) => page.getByRole("radio", { name }).check();
  await way("上传");
  const choose = (buffer: Buffer) =>
    page.locator("[name=file]").setInputFiles({ name: "a.zip", mimeType: "application/zip", buffer });
  await choose(zipOf({ "SKILL.md": skillText("a"), "../x": "x" }));
  await expect(page.getByText('"../x" 指向了文件夹之外')).toBeVisible();
  await choose(pack("Third version."));
  await expect(page.getByRole("checkbox", { name: "pdf" })).not.toBeChecked();
  await shoot(page, "add-zh");
  const folder = test.info().outputPath("纪要");
  mkdirSync(`${folder}/refs`, { recursive: true });
  writeFileSync(`${folder}/SKILL.md`, "---\ndescription: 把会议记录整理成纪要\n---\n列出决定。");
  writeFileSync(`${folder}/refs/格式.md`, "格式");
  await page.locator("[name=folder]").setInputFiles(folder);
  await expect(page.getByRole("checkbox", { name: "纪要" })).toBeChecked();
  await button(page, "添加 1 个技能").click();
  await expect(page.getByText("refs/格式.md")).toBeVisible();
  await button(page, "删除技能").click();
  await shoot(page, "one-zh");
  await button(page, "删除").click();

  await page.getByRole("link", { name: "添加技能" }).click();
  await way("服务器");
  await page.getByLabel("服务器上的文件夹").fill(folder);
  await button(page, "继续").click();
  await expect(page.getByRole("checkbox", { name: "纪要" })).toBeChecked();
  await way("自己写");
  await button(page, "继续").click();
  await button(page, "添加 1 个技能").click();
  await expect(page.getByRole("heading", { name: "会议纪要" })).toBeVisible();
  await page.goto("/settings/skills");
  await expect(page.getByRole("main").getByRole("listitem")).toHaveText([
    /^pdf.*已关闭/,
    /^会议纪要/,
    /^price/,
    /^research/,
    /^weekly/,
  ]);
  await expectAccessible(page);
  await shoot(page, "list-zh");
  await stage.api("PATCH", "/settings", { locale: "en" });
});

test("a job is saved as a skill once the person accepts the draft", async ({ page, stage, agent }) => {
  const instructions = `1. ${"Compare the fares of three airlines for the same day. ".repeat(3)}\n2. Say which is cheapest.`;
  const draft = call("skill_save", { name: "compare-flights", description: "Finds cheap fares", instructions });
  stage.model.chat("as a skill", draft, say("Here is the draft."));
  await stage.api("POST", "/messages", { to: `agent:${agent.id}`, content: "Save how you did that as a skill" });
  await page.goto(`/chat/${agent.id}`);
  await expect(page.getByText("Here is the draft.")).toBeVisible();
  await expect(page.locator("pre").filter({ hasText: "name: compare-flights" })).toContainText("which is cheapest.");
  await expectAccessible(page);
  await shoot(page, "draft");
  await expect(stage.api("GET", "/skills/compare-flights")).rejects.toThrow("404");
  await button(page, "Accept").click();
  await expect(button(page, "Accept")).toBeHidden();
  await page.goto("/settings/skills");
  await expect(page.getByRole("listitem").filter({ hasText: "compare-flights" })).toContainText("Finds cheap fares");
  await shoot(page, "list");
});
