import type { Locator, Page, Route } from "@playwright/test";
import { call, gate, report, say, stall } from "../tests/fakes/model";
import { expect, expectAccessible, test } from "./support";

const BRISK = { intervals: [50] };

const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
const boxIn = (within: Page | Locator) => within.getByRole("textbox", { name: "Message", includeHidden: true });

async function send(box: Locator, text: string) {
  await box.fill(text);
  await box.press("Control+Enter");
}

const drop = (target: Locator, name: string) =>
  target.evaluate((element, name) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["a,b"], name));
    element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, name);

/** Presses a key that an input method takes: as Chrome tells of it, and as Safari does. */
async function whileComposing(page: Page, key: "Enter" | "Escape", word: string) {
  const input = await page.context().newCDPSession(page);
  const press = (windowsVirtualKeyCode: number) =>
    input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key, windowsVirtualKeyCode });
  await input.send("Input.imeSetComposition", { text: "pinyin", selectionStart: 6, selectionEnd: 6 });
  await press(key === "Enter" ? 13 : 27);
  await input.send("Input.insertText", { text: word });
  await press(229);
}

test("a side chat keeps its draft and its run until it is closed", async ({ page, stage, agent, isMobile }) => {
  const thinking = gate();
  stage.model.chat("Kyoto in May", say("A fine month."));
  stage.model.chat("how warm", thinking.hold(say("About 20 degrees.")));
  stage.model.chat("and the rain", stall(say("Mostly in June")));
  await page.goto(`/chat/${agent.id}`);
  const main = page.getByRole("log", { name: "Conversation", includeHidden: true });
  const side = page.getByRole("dialog", { name: "Side chat", includeHidden: true });
  const [mainBox, sideBox] = [boxIn(page).first(), boxIn(side)];
  await send(mainBox, "Kyoto in May");
  await expect(main).toContainText("A fine month.");
  await mainBox.fill("For the main one");

  await button(page, "Side chat").click();
  await expect(sideBox).toBeFocused();
  const [mine, theirs] = [await side.boundingBox(), await mainBox.boundingBox()];
  expect(await side.evaluate((dialog) => dialog.matches(":modal"))).toBe(isMobile);
  if (isMobile) expect(mine).toMatchObject({ x: 0, width: 390 });
  else expect(mine?.x).toBeGreaterThan(Number(theirs?.x) + Number(theirs?.width));
  await send(sideBox, "how warm");
  await expect(side).toContainText("Working…");
  await whileComposing(page, "Escape", "还有");
  await drop(sideBox, "rain.csv");
  await expect(button(side, "Remove rain.csv")).toBeVisible();
  await expect(button(side, "Send")).toBeEnabled();
  await expect(page.getByText("rain.csv")).toHaveCount(1);
  await expectAccessible(page);

  await page.keyboard.press("Escape");
  await expect(side).toBeHidden();
  await expect(isMobile ? button(page, "Side chat") : mainBox).toBeFocused();
  await page.reload();
  await expect(mainBox).toHaveValue("For the main one");
  await expect(side).toBeHidden();
  await page.keyboard.press("ControlOrMeta+;");
  await expect(side).toBeVisible();
  await page.reload();
  await expect(side.getByText("Working…")).toBeVisible();
  await expect(sideBox).toHaveValue("还有");
  await expect(button(side, "Remove rain.csv")).toBeVisible();
  await button(side, "Fold away").click();
  thinking.open();
  // As a notification's link does.
  const usual = await stage.api("POST", "/conversations", { agentId: agent.id, name: "default" });
  const { id } = await stage.api("POST", `/conversations/${usual.id}/side`, {});
  await page.goto(`/chat/${agent.id}?c=${id}`);
  await expect(side).toBeVisible();
  await expect(page).not.toHaveURL(/side=/);
  await expect(side.getByRole("log")).toContainText("About 20 degrees.");
  expect(stage.model.turnsOf("how warm")[0]?.text).toContain("A fine month.");

  await send(sideBox, "and the rain");
  await expect(side.locator("[data-turn]")).toContainText("Mostly in June");
  await expect(main.getByRole("article", { includeHidden: true })).toHaveCount(2);
  await sideBox.fill("Never sent");
  await button(side, "Close and delete").click();
  await button(side, "Cancel").click();
  await expect(sideBox).toHaveValue("Never sent");
  await button(side, "Close and delete").click();
  await button(side, "Delete").click();
  await expect(side).toHaveCount(0);
  await stage.model.turnsOf("and the rain")[0]?.aborted;
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("Never sent");
  await button(page, "Side chat").click();
  await expect(side.getByText("Ask on the side", { exact: true })).toBeVisible();
});

test("a reply is added to in mid-run, and what a stopped one had written stays", async ({ page, stage, agent }) => {
  const looking = gate();
  stage.model.chat("a poem", looking.hold(call("file_list")));
  stage.model.chat("about tea", stall(say("Leaves unfold")));
  await stage.api("POST", "/templates", { name: "写诗", description: "Four lines", text: "Write a poem on {{topic}}" });
  await page.goto(`/chat/${agent.id}`);
  await boxIn(page).fill("、写");
  await page.getByRole("option", { name: "Four lines" }).click();
  await expect(boxIn(page)).toHaveValue("/写诗 ");
  await send(boxIn(page), "/写诗 spring");
  await expect.poll(() => stage.model.turnsOf("a poem").length, BRISK).toBe(1);
  await expect(boxIn(page)).toHaveAttribute("placeholder", "Add to this reply…");
  await send(boxIn(page), "about tea");
  await expect(page.getByRole("log").getByRole("article")).toHaveCount(2);
  looking.open();
  await expect(page.locator("[data-turn]")).toContainText("Leaves unfold");
  await boxIn(page).fill("Kept");
  await button(page, "Stop").click();
  await expect(page.getByRole("article")).toHaveText([/spring/, /about tea/, /^Leaves unfold/, /^Stopped/]);
  await expect(button(page, "Stop")).toHaveCount(0);
  await expect(boxIn(page)).toHaveValue("Kept");

  stage.site.pages["/slow"] = () => undefined;
  const hook = await stage.api("POST", "/hooks", {
    name: "Slow",
    points: ["message"],
    url: `${stage.site.url}/slow`,
    timeoutSeconds: 60,
  });
  await send(boxIn(page), "held back");
  await button(page, "Stop").click();
  await expect(page.getByText("Stopped before the agent read it")).toBeVisible();
  await stage.api("DELETE", `/hooks/${hook.id}`);
});

test("drafts belong to one conversation and one user, and the palette goes between them", async ({
  page,
  stage,
  isMobile,
}) => {
  const { id } = await stage.api("POST", "/conversations", { agentId: "assistant", name: "京都 trip" });
  const project = await stage.api("POST", "/projects", { agentId: "assistant", name: "Garden" });
  const palette = page.getByRole("dialog", { name: "Command palette" });
  async function go(typed: string) {
    if (isMobile) await button(page, "Command palette").tap();
    else await page.keyboard.press("ControlOrMeta+k");
    await page.keyboard.type(typed);
    if (isMobile) await palette.getByRole("option").filter({ hasNotText: "Search everything" }).first().tap();
    else await page.keyboard.press("Enter");
  }
  await page.goto("/tasks");
  await page.evaluate(() => localStorage.setItem("errand.draft.assistant", '{"text":"Mine","files":[],"quote":null}'));
  await page.goto("/chat/assistant");
  await expect(boxIn(page)).toHaveValue("Mine");

  // The upload ends after its conversation has been left.
  const upload = new Promise<Route>((held) => void page.route(/[?&]name=late/, held));
  await drop(boxIn(page), "late.csv");
  await go("京都");
  await expect(page).toHaveURL(`/chat/assistant?c=${id}`);
  await expect(boxIn(page)).toHaveValue("");
  await (await upload).fallback();
  await expect.poll(() => page.evaluate(() => JSON.stringify(localStorage)), BRISK).toContain("late.csv");
  await expect(page.getByText("late.csv")).toHaveCount(0);
  await go("garden");
  await expect(page).toHaveURL(`/projects/${project.id}`);
  await go("new conv");
  await expect(page).toHaveURL(/\/chat\/assistant\?c=/);

  await button(page, "Command palette").click();
  await whileComposing(page, "Enter", "规");
  await whileComposing(page, "Escape", "则");
  await expect(palette.getByRole("option").first()).toContainText("Rules");
  await expectAccessible(page);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("searchbox")).toHaveValue("规则");
  await go("快捷键");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Next or previous need");
  await expectAccessible(page);
  await button(page, "Close").click();
  await page.goto("/chat/assistant");
  await expect(boxIn(page)).toHaveValue("Mine");
  await expect(button(page, "Remove late.csv")).toBeVisible();

  // Another person signs in on this browser, and nobody has signed out.
  const { url } = await stage.api<{ url: string }>("POST", "/invites", { name: "lin" });
  await page.context().clearCookies();
  await page.goto(url);
  await page.locator("[name=password]").fill("her own password");
  await page.locator("[type=submit]").click();
  await page.waitForURL(/\/(chat|setup)/);
  await page.goto("/chat/assistant");
  await boxIn(page).pressSequentially("Hers");
  await expect(boxIn(page)).toHaveValue("Hers");
  await expect(page.getByText("late.csv")).toHaveCount(0);
});

test("the inbox is worked through by keys, and none approves by accident", async ({ page, stage, agent }) => {
  stage.site.pages["/order"] = { type: "application/json", body: "{}" };
  const asking = [report("needs_you", undefined, { text: "Where?", options: ["Station", "Gion"] })];
  const ordering = [call("http_request", { method: "POST", url: `${stage.site.url}/order`, body: "tea" })];
  for (const [title, script] of Object.entries({ Hotel: asking, Order: ordering, Dinner: asking })) {
    stage.model.task(title, ...script, report("done", "Done."));
    const { id } = await stage.api("POST", "/tasks", { agentId: agent.id, title, goal: title });
    await expect.poll(async () => JSON.stringify(await stage.api("GET", "/needs")), BRISK).toContain(id);
  }
  const [hotel, order, dinner] = ["Hotel", "Order", "Dinner"].map((name) => page.getByRole("listitem", { name }));
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.goto("/planner");
  await press("g", "i");
  await expect(hotel).toBeVisible();
  await press("j", "j", "j", "j", "k", "k");
  await expect(hotel).toBeFocused();
  await press("1", "Space", "2");
  await expect(button(hotel, "Gion")).toBeFocused();
  await page.keyboard.down("Enter");
  await expect(hotel).toContainText("You answered: Gion");
  await expect(order).toBeFocused();

  // Enter is still held. Then a sentence is typed into no field.
  await press("ArrowRight");
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await expect(button(order, "Approve")).toBeFocused();
  await press("Escape");
  await page.keyboard.type("yes, buy 1 \n\n");
  await expect(order).toBeFocused();

  await press("j", "r");
  await page.keyboard.type("jk 1?");
  await press("Escape", "?");
  await expect(page.getByRole("dialog")).toContainText("Answer in your own words");
  await press("k", "Escape");
  await expect(dinner).toBeFocused();
  await expectAccessible(page);
  await press("r", "Enter");
  await expect(dinner).toContainText("You answered: jk 1?");
  await expect(order).toBeFocused();
  await expect(order).toBeInViewport();
  const orders = () => stage.site.visits.filter(({ url }) => url.pathname === "/order");
  expect(orders()).toEqual([]);

  await page.route("**/needs", (route) => route.abort(), { times: 1 });
  await press("ArrowRight", "Enter");
  await expect(order.getByRole("alert")).toBeVisible();
  await press("ArrowRight", "Enter");
  await expect(order.getByRole("status")).toContainText("Approved");
  await expect(order).toBeFocused();
  await expect.poll(() => orders().length, BRISK).toBe(1);
  await press("o");
  await expect(page).toHaveURL(/\/tasks\/\w+/);
});
