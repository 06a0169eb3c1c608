import { expect, test } from "vitest";
import { asReason, edited } from "@/app/_ui/arguments";
import { readAnswer } from "@/lib/core/needs/read-answer";

const options = ["Approve", "Refuse", "Always, for this rule", "批准"];

test.each(["yes", " OK! ", "好的。", "1", "３", "approve", "Always, for this rule", "批准"])(
  "a reason of %j would choose an option, and does not",
  (typed) => {
    const choices = { options, acceptsText: true, yesOrNo: true };
    expect(readAnswer(choices, { text: typed })?.option).toBeGreaterThan(0);
    expect(readAnswer(choices, { text: asReason(typed) })).toEqual({
      option: null,
      text: expect.stringContaining(typed.trim()),
    });
  },
);

const original = { body: "a\r\nb", headers: { to: "li" }, recursive: true };

test.each([
  ["keeps what was not touched", {}, original, [], []],
  ["is none if JSON is only laid out anew", { headers: '{ "to" : "li" }' }, original, [], []],
  ["keeps a text a text", { body: "12" }, { ...original, body: "12" }, ["body"], []],
  ["reads the rest as JSON", { recursive: "false" }, { ...original, recursive: false }, ["recursive"], []],
  ["leaves out emptied JSON", { headers: " " }, { body: "a\r\nb", recursive: true }, ["headers"], []],
  ["names broken JSON", { headers: "{to" }, original, ["headers"], ["headers"]],
])("an edit %s", (_, typed, input, changed, broken) => {
  expect(edited(original, new Map(Object.entries(typed)))).toEqual({ input, changed, broken });
});
