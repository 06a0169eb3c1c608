import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Page } from "@playwright/test";
import type { Stage } from "../tests/demo/stage";
import { attempts, call, calls, fail, gate, report, say, slowly, stall } from "../tests/fakes/model";
import { listOf } from "./conversation-list";
import { test as base, expect, expectAccessible } from "./support";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

function chatOn(page: Page, stage: Stage, agentId: string) {
  const box = page.getByRole("textbox", { name: "Message" });
  const messages = page.getByRole("log").getByRole("article");
  return {
    box,
    messages,
    saying: (text: string) => messages.filter({ hasText: text }),
    /** The event stream opens once the page has hydrated. */
    async open(query = "") {
      await Promise.all([page.waitForRequest("**/api/v1/events"), page.goto(`/chat/${agentId}${query}`)]);
    },
    async send(text: string) {
      await box.fill(text);
      await page.getByRole("button", { name: "Send" }).last().click();
    },
    /** Says something from elsewhere, as another device would. */
    post: (content: string) => stage.api("POST", "/messages", { to: `agent:${agentId}`, content }),
  };
}

const test = base.extend<{ chat: ReturnType<typeof chatOn> }>({
  async chat({ page, stage, agent }, use) {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await use(chatOn(page, stage, agent.id));
    expect(errors).toEqual([]);
  },
});

test("a reply streams in order with its steps, and never blinks or doubles", async ({ page, chat, stage }) => {
  stage.site.pages["/tea"] = { type: "text/plain", body: "Oolong is half oxidised." };
  const reading = calls([call("web_read", { url: `${stage.site.url}/tea` })], "Let me look.");
  stage.model.chat("oolong", reading, slowly(say(`**In between**, ${"it seems, ".repeat(12)}at last.`), 60));
  await chat.open();
  await expectAccessible(page);
  const counts = await page.evaluateHandle(() => {
    const seen = [0];
    new MutationObserver(() => {
      const count = document.querySelector("main")?.textContent?.match(/In between/g)?.length ?? 0;
      if (count !== seen.at(-1)) seen.push(count);
    }).observe(document.body, { childList: true, characterData: true, subtree: true });
    return seen;
  });

  await chat.send("What is oolong?");
  await expect(page.locator("[data-turn] strong")).toHaveText("In between");
  await expect(page.getByRole("log").locator("> *")).toHaveText([/oolong/, "Let me look.", /^1 step/, /at last/]);
  await expect(page.locator("[data-turn]")).toHaveCount(0);
  expect(await counts.jsonValue()).toEqual([0, 1]);

  await page.getByText("1 step").click();
  await page.getByText(`Read ${stage.site.host}/tea`).click();
  await expect(page.getByText("Oolong is half oxidised.")).toBeVisible();
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page);
});

test("a retry is noted, and Stop ends the call in flight", async ({ page, chat, stage }) => {
  stage.model.chat("essay", attempts(fail(503), stall(say("Once upon a time there was"))));
  await chat.open();
  await chat.send("An essay, please");
  await expect(page.getByText("Trying again shortly")).toBeVisible();
  await expect(page.locator("[data-turn]")).toContainText("Once upon a time");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.locator("[data-turn]")).toHaveCount(0);
  await stage.model.turnsOf("essay").at(-1)?.aborted;
});

test("files come by button, paste and drop, and one too large is refused unsent", async ({ page, chat, stage }) => {
  stage.model.chat("these files", say("Got them."));
  const uploads: string[] = [];
  page.on("request", (request) => uploads.push(...new URL(request.url()).searchParams.getAll("name")));
  await chat.open();
  const choosing = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Attach files" }).click();
  await (await choosing).setFiles({ name: "dot.png", mimeType: "image/png", buffer: PNG });
  await chat.box.evaluate((box) => {
    const holding = (...files: File[]) => {
      const transfer = new DataTransfer();
      for (const file of files) transfer.items.add(file);
      return transfer;
    };
    const clipboardData = holding(new File(["pasted"], "笔记 #1.txt"));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    const dataTransfer = holding(new File(["a,b"], "rows.csv"), new File([new Uint8Array(26 << 20)], "huge.zip"));
    box.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  await expect(page.getByText("huge.zip is over the limit of 25 MB.")).toBeVisible();
  await chat.send("Keep these files");

  await expect(chat.saying("Got them.")).toBeVisible();
  expect(uploads).toEqual(["dot.png", "笔记 #1.txt", "rows.csv"]);
  await expect(chat.messages.getByRole("img", { name: "dot.png" })).toHaveJSProperty("naturalWidth", 1);
  const href = await chat.messages.getByRole("link", { name: "笔记 #1.txt" }).getAttribute("href");
  expect(await (await page.request.get(href ?? "")).text()).toBe("pasted");
  expect(stage.model.turnsOf("these files")[0]?.text).toContain("rows.csv");
});

test("Enter sends, but not inside a composition nor on a touch keyboard", async ({ page, chat, isMobile }) => {
  await chat.open();
  await chat.box.focus();
  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: "nihao", selectionStart: 5, selectionEnd: 5 });
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
  await input.send("Input.insertText", { text: "你好" });
  // Safari's order: the composition has ended when its Enter arrives.
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await page.keyboard.press(isMobile ? "Enter" : "Shift+Enter");
  await page.keyboard.type("there");
  await expect(chat.box).toHaveValue("你好\nthere");
  await page.keyboard.press(isMobile ? "Control+Enter" : "Enter");
  await expect(chat.messages).toHaveText([/你好\s+there/, /^ok/]);

  await chat.box.fill("/");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveCount(7);
  await expectAccessible(page);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(chat.messages.nth(2)).toContainText("/help");
});

test("a draft outlives a reload and a failure, and a retry never doubles it", async ({ page, chat, agent }) => {
  await chat.open();
  await chat.box.fill("Only once");
  await chat.open();
  await expect(chat.box).toHaveValue("Only once");

  let reaches = false;
  await page.route(`**/chat/${agent.id}`, async (route) => {
    if (route.request().method() !== "POST") return route.fallback();
    if (reaches) await route.fetch();
    await route.abort();
  });
  await page.getByRole("button", { name: "Send" }).click();
  await expect(page.getByText("Not sent.")).toBeVisible();
  await page.route("**/api/v1/events", (route) => route.abort());
  await chat.open();
  await expect(page.getByRole("article")).toHaveText([/Only once.*Not sent/]);

  // Twice the server takes it, and neither its answer nor its events get back.
  reaches = true;
  for (const _try of [1, 2]) {
    const lost = page.waitForEvent("requestfailed", (request) => request.method() === "POST");
    await page.getByRole("button", { name: "Try again" }).click();
    await lost;
  }
  await page.unrouteAll({ behavior: "wait" });
  await expect(page.getByRole("article")).toHaveText([/Only once/, /^ok/]);
  await expect(page.getByText("Not sent.")).toHaveCount(0);
});

test("the page catches up on what it missed while its stream was cut", async ({ page, chat, stage }) => {
  const thinking = gate();
  stage.model.chat("slow one", thinking.hold(say("Said while you were away.")));
  await chat.open();
  await chat.send("A slow one");
  await expect(page.getByText("Working…")).toBeVisible();

  await page.route("**/api/v1/events", (route) => route.abort());
  await page.evaluate(() => window.dispatchEvent(new Event("offline")));
  await expect(page.getByText("Offline. Reconnecting…")).toBeVisible();
  thinking.open();
  await expect.poll(async () => JSON.stringify(await stage.api("GET", "/messages"))).toContain("you were away");
  await expect(chat.messages).toHaveCount(1);

  await page.unrouteAll();
  await expect(chat.saying("Said while you were away.")).toHaveCount(1);
  await expect(page.getByText("Working…")).toHaveCount(0);
});

test("a refresh that is cut short leaves a page that can try again", async ({ page, stage, agent }) => {
  const chat = chatOn(page, stage, agent.id);
  stage.model.chat("meanwhile", say("Still here."));
  await chat.open();
  await page.route(/[?&]_rsc/, async (route) => {
    const response = await route.fetch();
    // Row 0 is the page's outline, whose parts then never come.
    await route.fulfill({ response, body: (await response.text()).replace(/(?<=^0:.*\n)[\s\S]*/m, "") });
  });
  await chat.post("Said meanwhile");
  await expect(page.getByText("页面没能打开")).toBeVisible();
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(chat.saying("Still here.")).toBeVisible();
});

test("markup stays text, loads nothing, and an agent's page runs no script", async ({ page, chat, stage }) => {
  const leak = `${stage.site.url}/leak`;
  const html = `<img src="${leak}" onerror="document.title='ran'"><script>document.title='ran'</script>`;
  const markdown = `![chart](${leak}) [click](javascript:document.title='ran') [out](/settings) [page](./page.html)`;
  const writing = call("file_write", { path: "page.html", content: `<title>still</title><h1>Report</h1>${html}` });
  stage.model.chat("markup", writing, slowly(say(`${markdown}\n\nRaw: ${html}`), 10));
  await chat.open();
  await chat.send(`Some markup: **plain** ${html}`);

  const reply = chat.saying("Raw:");
  await expect(reply).toContainText(html);
  await expect(chat.messages.first()).toContainText(`**plain** ${html}`);
  await expect(chat.messages.locator("img, script")).toHaveCount(0);
  await expect(reply.getByRole("link")).toHaveText(["page", /^page.html/]);

  const opening = page.context().waitForEvent("page");
  await reply.getByRole("link", { name: "page", exact: true }).click();
  const file = await opening;
  await file.waitForLoadState();
  const shown = file.frameLocator("iframe").frameLocator("iframe");
  await expect(shown.getByRole("heading")).toHaveText("Report");
  await expect(shown.locator("title")).toHaveJSProperty("text", "still");
  expect(await page.title()).not.toBe("ran");
  expect(stage.site.visits.filter(({ url }) => url.pathname === "/leak")).toEqual([]);
});

test("a question is answered in place, and a reply quotes what it replies to", async ({ page, chat, stage }) => {
  stage.model.chat("a table", call("task_start", { title: "Dinner", goal: "Book dinner" }), say("Will do."));
  const question = { text: "Which evening?", options: ["Friday", "Saturday"] };
  stage.model.task("Book dinner", report("needs_you", undefined, question));
  stage.model.task("Saturday", report("done", "Booked for eight."));
  await chat.open();
  await chat.send("Book a table");
  await expect(chat.messages.first().getByRole("link")).toContainText("Needs your answer");
  await chat.saying("Which evening?").getByRole("button", { name: "Saturday" }).click();
  await expect(chat.saying("Which evening?")).toContainText("You answered: Saturday");
  await expect(chat.saying("Booked for eight.")).toBeVisible();

  stage.model.chat("for six", call("task_update", { number: 1 }), say("Passed along."));
  stage.model.task("for six", report("done", "Now six seats."));
  await chat.send("Make that dinner for six");
  await expect(chat.saying("Now six seats.")).toBeVisible();
  await expect(chat.saying("for six").getByRole("link")).toHaveText("#1 DinnerDone");

  await chat.messages.first().getByRole("button", { name: "Reply" }).press("Enter");
  await expect(chat.box).toBeFocused();
  await chat.send("Thanks");
  await chat.saying("Thanks").getByRole("button", { name: "Book a table" }).click();
  await expect(chat.messages.first()).toHaveAttribute("data-marked");
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page);
});

test("a long conversation keeps the reader's place", async ({ page, chat }) => {
  const first = await chat.post("/stop 900");
  for (let number = 901; number < 945; number++) await chat.post(`/stop ${number}`);
  await chat.open();
  await expect(chat.messages).toHaveCount(40);
  await expect(chat.messages.last()).toBeInViewport();
  await chat.post("/stop 945");
  await expect(chat.saying("#945")).toBeInViewport();

  const earlier = page.getByRole("button", { name: "Show earlier messages" });
  await earlier.scrollIntoViewIfNeeded();
  await expect(page.getByRole("button", { name: "Go to the latest" })).toBeVisible();
  const place = async () => Math.round((await chat.saying("/stop 928").boundingBox())?.y ?? Number.NaN);
  const before = await place();
  await earlier.click();
  await expect(chat.messages).toHaveCount(80);
  await expect.poll(place).toBe(before);
  await chat.post("/stop 946");
  await expect(chat.saying("#946")).toBeAttached();
  await expect.poll(place).toBe(before);
  await page.getByRole("button", { name: "Go to the latest" }).click();
  await expect(chat.saying("#946")).toBeInViewport();

  await chat.open(`?m=${first.id}`);
  await expect(chat.saying("/stop 900")).toBeFocused();
  await expect(chat.saying("/stop 900")).toBeInViewport();
});

test("another agent is one step away", async ({ page, chat, stage, isMobile }) => {
  const other = await stage.api("POST", "/agents", { name: "Scout" });
  await chat.open();
  await page.getByRole("button", { name: "Kyoto" }).click();
  await expect(chat.box).toHaveValue(/Kyoto/);
  if (isMobile) await page.getByLabel("Switch agent").selectOption("Scout");
  else await page.getByRole("link", { name: "Scout" }).click();
  await expect(page).toHaveURL(`/chat/${other.id}`);
  await expect(chat.box).toHaveValue("");
});

test("a named conversation is switched to, shows its folder, and keeps its own messages", async ({
  page,
  chat,
  stage,
  agent,
}) => {
  const { id } = await stage.api("POST", "/conversations", { agentId: agent.id, name: "Notes" });
  await stage.api("POST", `/conversations/${id}/folder`, { path: resolve("docs") });
  stage.model.chat("Only here", say("Kept apart."));
  await chat.open();
  const choose = async (name: string) => (await listOf(page)).getByRole("link", { name }).click();
  await choose("Notes");
  await expect(page.getByText(`Works in ${realpathSync("docs")}`)).toBeVisible();
  await chat.send("Only here");
  await expect(chat.saying("Kept apart.")).toBeVisible();
  await choose("Main chat");
  await expect(chat.messages).toHaveCount(0);
});
