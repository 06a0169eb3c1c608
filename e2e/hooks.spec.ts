import type { Page } from "@playwright/test";
import { say } from "../tests/fakes/model";
import { startCommand } from "../tests/support/command";
import { expect, expectAccessible, test } from "./support";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const field = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });
const shoot = (page: Page, name: string) =>
  page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true });

async function send(page: Page, text: string) {
  await page.locator("textarea").fill(text);
  await button(page, "Send").click();
}

test.afterEach(({ stage }) => stage.api("PATCH", "/settings", { locale: "en" }));

test("a hook is made, tried, blocks a message, and is changed and deleted", async ({ page, stage, agent }) => {
  let release = () => {};
  stage.site.pages["/check"] = ({ body }, response) => {
    release = () => response.end('{"block": "It holds a <b>password</b>."}');
    if (JSON.parse(body).test) release();
    return undefined;
  };
  await page.goto("/settings/hooks");
  await page.getByRole("link", { name: "Add a hook" }).click();
  await field(page, "Name").fill("No passwords");
  await page.getByLabel("A message arrives").check();
  await field(page, "Only these tools").fill("shel_exec，file_*");
  await field(page, "Address").fill(`${stage.site.url}/check`);
  await field(page, "Time limit, in seconds").fill("６０");
  await page.getByText("How a hook answers").click();
  await button(page, "Save").click();
  await expect(page.getByText("there is no tool shel_exec")).toBeVisible();
  await field(page, "Only these tools").fill("shell_exec，file_*");
  await expectAccessible(page);
  await shoot(page, "new");
  await button(page, "Save").click();

  const secret = page.getByText(/^whsec_/);
  const first = await secret.innerText();
  const address = page.url();
  await button(page, "Make a new secret").click();
  await button(page, "Replace").click();
  await expect(secret).not.toHaveText(first);
  await page.getByLabel("Event").selectOption("before_tool");
  await field(page, "Sample text").fill("hunter2");
  await button(page, "Send a test").click();
  await expect(page.getByRole("status").filter({ hasText: "Blocked" })).toContainText("<b>password</b>");
  await page.getByText("What was sent").click();
  await expect(page.locator("pre")).toContainText('"command": "hunter2"');
  await expect(page.locator("#calls li")).toContainText("Before a tool · test");
  await expectAccessible(page);
  await shoot(page, "hook");

  await page.goto(`/chat/${agent.id}`);
  await send(page, "my password is hunter2");
  await expect(page.getByText("Waiting for a hook…")).toBeVisible();
  await expect.poll(() => stage.site.visits.length).toBe(2);
  release();
  await expect(page.getByText("Blocked by a hook")).toBeVisible();
  await expect(page.locator("blockquote")).toHaveText("It holds a <b>password</b>.");
  await shoot(page, "blocked");
  expect(stage.model.turns).toEqual([]);

  await page.goto(address);
  expect(await page.content()).not.toContain("whsec_");
  await page.getByRole("radio", { name: "Command" }).check();
  await field(page, "Command").fill("echo Traceback >&2; exit 1");
  await button(page, "Save").click();
  await expect(button(page, "Make a new secret")).toBeHidden();
  await button(page, "Send a test").click();
  await expect(page.locator("#calls li").first()).toContainText("It exited with code 1.");
  expect(await startCommand(stage.server.dataDir, ["run", "hello"], { input: "" }).ended).toMatchObject({
    code: 1,
    out: expect.stringContaining("It exited with code 1."),
  });

  await stage.api("PATCH", "/settings", { locale: "zh-CN" });
  await page.goto("/settings");
  await expect(page.getByText("No passwords 出错了")).toBeVisible();
  await page.getByRole("link", { name: "钩子" }).click();
  await expect(page.getByText("收到消息时 · 调用工具前")).toBeVisible();
  await expectAccessible(page);
  await shoot(page, "list-zh");
  await page.getByRole("link", { name: "No passwords" }).click();
  await page.getByText("它返回的内容").first().click();
  await page.getByLabel("启用").uncheck();
  await expect.poll(() => stage.api("GET", "/hooks")).toMatchObject({ data: [{ enabled: false, timeoutSeconds: 60 }] });
  await shoot(page, "hook-zh");
  await button(page, "删除这个钩子").click();
  await button(page, "删除").click();
  await expect(page.getByText("还没有钩子")).toBeVisible();
});

test("a template is written, tried, sent from the slash menu, and changed and deleted", async ({
  page,
  stage,
  agent,
}) => {
  await page.goto("/settings/templates");
  await page.getByRole("link", { name: "Add a template" }).click();
  await field(page, "Name").fill("stop");
  await field(page, "Description").fill("Plan a trip");
  await field(page, "Text").fill("Go to {{城市}} for {{days=3}} days");
  await button(page, "Save").click();
  await expect(page.getByText("would hide Errand's own /stop")).toBeVisible();
  await field(page, "Name").fill("行程");
  await expect(page.getByText("That needs 城市. Send /行程 <城市> [days].")).toBeVisible();
  await field(page, "Arguments").fill("“New York” 5");
  await expect(page.getByText("Go to New York for 5 days")).toBeVisible();
  await expectAccessible(page);
  await shoot(page, "template");
  await button(page, "Save").click();
  await expect(page.getByRole("link", { name: "/行程 <城市> [days]" })).toBeVisible();

  stage.model.chat("Go to 京都 for 3 days", say("Three days in Kyoto."));
  const zones = await stage.api("POST", "/templates", { name: "zones", text: "List the zones" });
  await page.goto(`/chat/${agent.id}`);
  await page.locator("textarea").fill("/zone");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText([/^\/zoneSee/, /^\/zones/]);
  await stage.api("DELETE", `/templates/${zones.id}`);
  await page.locator("textarea").fill("／行");
  await page.getByRole("option", { name: /行程/ }).click();
  await expect(page.locator("textarea")).toHaveValue("/行程 ");
  await send(page, "/行程 京都");
  await expect(page.getByText("Three days in Kyoto.")).toBeVisible();
  await expect(page.getByRole("article", { name: "You" })).toHaveText([/Go to 京都 for 3 days/]);

  await stage.api("PATCH", "/settings", { locale: "zh-CN" });
  await page.goto("/settings/templates");
  await page.getByRole("link", { name: /行程/ }).click();
  await page.getByLabel("允许在群聊中使用").check();
  await button(page, "保存").click();
  await expect(page.getByText("已保存")).toBeVisible();
  await expect(page.getByText("还缺少")).toBeVisible();
  await expectAccessible(page);
  await shoot(page, "template-zh");
  await page.getByRole("link", { name: "提示词模板" }).click();
  await expect(page.getByText("群聊可用")).toBeVisible();
  await expectAccessible(page);
  await shoot(page, "templates-zh");
  await page.getByRole("link", { name: /行程/ }).click();
  await button(page, "删除这个模板").click();
  await button(page, "删除").click();
  await expect(page.getByText("还没有模板")).toBeVisible();
});
