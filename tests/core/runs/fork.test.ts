import { expect, test } from "vitest";
import { surelyCovered } from "@/lib/core/runs/fork";
import type { Body } from "@/lib/core/runs/transcript";

const BODIES: Record<string, Body> = {
  p: { role: "user", text: "", person: true },
  n: { role: "user", text: "" },
  a: { role: "assistant", text: "", calls: [] },
  t: { role: "tool", callId: "", text: "" },
};

test.each([
  ["all of it fits", "papa", 100, "papa"],
  ["it goes back to a turn's start", "papatapa", 25, "patapa"],
  ["the last reply stays however large", "papattt", 0, "pattt"],
  ["with no turn's start, never from a result", "tatatat", 25, "atat"],
  ["what was read begins with results", "ttan", 100, "an"],
  ["nothing but results", "tt", 100, ""],
])("what an old summary may have left uncovered: %s", (_, roles, tokens, shown) => {
  const entries = [...roles].map((role, index) => ({ key: "", seq: index + 11, tokens: 10, body: BODIES[role] }));
  expect(roles.slice(surelyCovered(entries, tokens) - 10)).toBe(shown);
});
