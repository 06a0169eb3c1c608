import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { matching } from "@/app/_palette/place";
import { listPlaces } from "@/app/_palette/places";
import { findOwner } from "@/lib/core/accounts/users";
import { webConversation } from "@/lib/core/conversations/conversations";
import { transact } from "@/lib/platform/db/transact";
import { perform } from "@/lib/platform/operation";
import { startWorld } from "../support/world";

/** Every page whose address needs no id. */
const PAGES = readdirSync("app/(main)", { recursive: true, encoding: "utf8" })
  .filter((path) => /(^|\/)page\.tsx$/.test(path) && !path.includes("["))
  .map((path) => `/${path.replace(/\/page\.tsx$/, "")}`);
/** It needs what was chosen on the page before it. */
const SECOND_STEPS = ["/rules/workloads/new"];

test("the palette reaches every page and conversation, by its name in either language", async () => {
  const w = await startWorld("embedded");
  const owner = await findOwner(w.ctx);
  const { places, more } = await w.act(listPlaces);
  const hrefs = (found) => found.map(({ href, command }) => href ?? command);
  expect(more).toBe(false);
  expect(
    hrefs(places)
      .filter((href) => /^\/(?!chat\/)/.test(href))
      .sort(),
  ).toEqual(PAGES.filter((page) => !SECOND_STEPS.includes(page)).sort());

  const chinese = (await perform(w.ctx, { ...owner, locale: "zh-CN" }, listPlaces, {})).places;
  for (const [typed, first] of [
    ["tasks", "/tasks"],
    ["任务", "/tasks"],
    ["　ＴＡＳ", "/tasks"],
    ["inbox", "/needs"],
    ["收件箱", "/needs"],
    ["rule new", "/rules/new"],
    ["设置", "/settings"],
    ["快捷键", "keys"],
    ["side", "side"],
    ["(.*", undefined],
  ]) {
    expect([typed, hrefs(matching(places, typed))[0]]).toEqual([typed, first]);
    expect([typed, hrefs(matching(chinese, typed))[0]]).toEqual([typed, first]);
  }
  expect(matching(chinese, "tasks")[0].title).toBe("任务");

  const { channelId } = await transact(w.ctx, "inbound", (tx) => webConversation(tx, owner.id, "assistant"));
  const data = Array.from({ length: 230 }, (_, at) => ({
    ...{ id: `c${at}`, address: `c${at}`, userId: owner.id, agentId: "assistant", channelId },
    title: at === 0 ? "京都 Trip" : `Notes ${at}`,
    createdAt: new Date(at * 1_000),
  }));
  await w.ctx.db.conversation.createMany({ data });
  const many = await w.act(listPlaces);
  expect([many.more, many.places[0].title, matching(many.places, "京都")]).toEqual([true, "Notes 229", []]);
  const asked = await w.act(listPlaces, { q: "trip 京都" });
  expect(hrefs(matching(asked.places, "trip 京都"))).toEqual(["/chat/assistant?c=c0"]);

  const stranger = hrefs((await perform(w.ctx, { ...owner, id: "another", owner: false }, listPlaces, {})).places);
  expect(stranger.filter((href) => /chat|people|backups|deployment|sign-in/.test(href))).toEqual([]);
});
