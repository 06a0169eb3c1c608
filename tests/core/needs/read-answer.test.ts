import { expect, test } from "vitest";
import { readAnswer } from "@/lib/core/needs/read-answer";

test.each([
  [["Skip", "Wait"], true, { option: 2 }, { option: 2, text: "Wait" }],
  [["Skip", "Wait"], true, { option: 3 }, null],
  [["Skip", "Wait"], false, { text: " skip. " }, { option: 1, text: "Skip" }],
  [["跳过", "等待"], false, { text: "２、" }, { option: 2, text: "等待" }],
  [["2", "1"], true, { text: "1" }, { option: 2, text: "1" }],
  [["Skip"], true, { text: "8" }, { option: null, text: "8" }],
  [["Give $1 more", "Stop the task"], false, { text: "好的！" }, { option: 1, text: "Give $1 more" }],
  [["Give $1 more", "Stop the task"], false, { text: "No." }, { option: 2, text: "Stop the task" }],
  [["Red", "Blue"], true, { text: "yes" }, { option: null, text: "yes" }],
  [["Skip"], false, { text: "perhaps" }, null],
  [[], true, { text: "  " }, null],
])("with options %j (own words: %s), %j is %j", (options, acceptsText, given, answer) => {
  expect(readAnswer({ options, acceptsText }, given)).toEqual(answer);
});
