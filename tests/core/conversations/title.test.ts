import { expect, test } from "vitest";
import { titleOf } from "@/lib/core/conversations/title";

test.each([
  ["Plan a trip to Kyoto. Three days, on a budget.", "Plan a trip to Kyoto"],
  ["Hi! Can you read this? It is long.", "Hi! Can you read this?"],
  ["帮我比较三家云的价格。要表格。", "帮我比较三家云的价格"],
  ["Is node 20.11 on example.com", "Is node 20.11 on example.com"],
  ["\uFEFF  ## Weekly notes\r\n- one\n- two", "Weekly notes"],
  ["```ts\nconst total = 1;\n```", "const total = 1;"],
  ["Compare the prices of A100 cards at three different clouds", "Compare the prices of A100 cards at…"],
  ["长".repeat(100_000), `${"长".repeat(39)}…`],
  ["👨‍👩‍👧".repeat(41), `${"👨‍👩‍👧".repeat(39)}…`],
  ["a\u202Eb\u0007c", "abc"],
  [`Z${"\u0301".repeat(1_500)}`, `Z${"\u0301".repeat(398)}…`],
  [" \n\u200B ", ""],
])("a title is made of message %#", (message, title) => {
  expect(titleOf(message)).toBe(title);
});
