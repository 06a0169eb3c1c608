import { expect, test } from "vitest";
import { conversationIn } from "@/lib/cli/everyday/find";

const own = { agentId: "assistant", channel: "web", lastInboundAt: null, folder: null };
const ALL = [
  { ...own, id: "pagepagepagepage", name: "pagepagepagepage", title: "Trip" },
  { ...own, id: "telegramtelegram", name: null, title: "Mei", channel: "telegram" },
  { ...own, id: "renamedrenamedre", name: "trip", title: "日本（春）" },
  { ...own, id: "mainmainmainmain", name: "default", title: "" },
];

test.each([
  ["TRIP", "renamedrenamedre"],
  ["日本(春)", "renamedrenamedre"],
  ["default", "mainmainmainmain"],
  ["pagepage", "pagepagepagepage"],
  ["Mei", undefined],
  [" ", undefined],
])("a conversation is found by its name before any title: %j", (typed, id) => {
  expect(conversationIn(ALL, "assistant", typed)?.id).toBe(id);
});
