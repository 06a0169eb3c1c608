import { expect, test } from "vitest";
import { readAnswer } from "@/lib/features/extensions/hooks/answer";

test.each([
  ["", "passed", ""],
  [" {}\n", "passed", ""],
  ['{"block": false, "note": null}', "passed", ""],
  ['\uFEFF{"note": " 你好 "}', "noted", "你好"],
  ['{"block": "no", "note": "x"}', "blocked", "no"],
  ['{"block": ""}', "blocked", ""],
  ['{"block": true}', "blocked", ""],
  ['{"note": "a\\u0000b"}', "noted", "a\uFFFDb"],
  ['{"allow": true}', "failed", 'Its reply has the field "allow". Only "block" and "note" are known.'],
  ['{"blok": "no"}', "failed", expect.stringContaining('"blok"')],
  ['{"block": 1}', "failed", 'In its reply, "block" must be a string.'],
  ["ok", "failed", "Its reply was neither empty nor a JSON object."],
  ["null", "failed", expect.stringContaining("JSON object")],
  ["[]", "failed", expect.stringContaining("JSON object")],
  ['{"block": "no"', "failed", expect.stringContaining("JSON object")],
])("the reply %j has %s", (body, state, text) => {
  expect(readAnswer(body, "before_tool", "en")).toMatchObject({ state, text });
});

test("a long note is cut, and at a run's end any receipt will do", () => {
  expect(readAnswer(JSON.stringify({ note: "x".repeat(5_000) }), "message", "en").text).toHaveLength(2_000);
  expect(readAnswer("ok", "run_end", "en").state).toBe("passed");
});
