import { expect, test } from "vitest";
import type { Turn } from "@/lib/adapters/models/types";
import { attempts, fail, report, say } from "@/tests/fakes/model";
import type { ProfileName } from "@/tests/fakes/model/profiles";
import { replyOf, rig, user } from "./rig";

const asked = { role: "user", content: "go" };
const called = (id = "a", text = "{}") => ({
  role: "assistant",
  tool_calls: [{ id, type: "function", function: { name: "f", arguments: text } }],
});
const round = (id = "a", text = "{}") => ({
  messages: [asked, called(id, text), { role: "tool", tool_call_id: id, content: "x" }],
});
const tool = (name: string, more = {}) => ({
  tools: [{ type: "function", function: { name, parameters: { type: "object", ...more } } }],
});

test.each<[ProfileName, object, number, string]>([
  ["plain", { messages: [asked, called(), asked] }, 400, "No response for: a"],
  ["plain", { messages: [asked, { role: "tool", tool_call_id: "a", content: "x" }] }, 400, "preceding tool call"],
  ["plain", tool("1.bad"), 400, "Invalid function name"],
  ["plain", tool("f", { $schema: "x" }), 400, "$schema"],
  ["llamacpp", round("a", "{"), 500, "Failed to parse"],
  ["openai", { max_tokens: 5 }, 400, "max_completion_tokens"],
  ["openai", tool("f"), 400, "/v1/responses"],
  ["deepseek", { ...round(), ...tool("f") }, 400, "must be passed back"],
  ["kimi", round(), 400, "reasoning_content is missing"],
  ["kimi", { temperature: 0 }, 400, "temperature"],
  ["qwen", {}, 400, "enable_thinking"],
  ["glm", { tool_choice: "required" }, 400, "tool_choice"],
  ["gemini", round(), 400, "thought_signature"],
  ["gemini", { store: false }, 400, "Unknown name"],
  ["anthropic", round("functions.f:0"), 400, "tool_use.id"],
  ["openrouter", round("routed_1"), 400, "Thinking blocks"],
])("the fake %s refuses %j", async (profile, body, status, reason) => {
  const { model } = await rig({ profile });
  const request = { method: "POST", body: JSON.stringify({ model: model.name, messages: [asked], ...body }) };
  expect((await fetch(`${model.url}/chat/completions`, request)).status).toBe(status);
  expect(model.refusals).toEqual([expect.stringContaining(reason)]);
});

test("scripts follow the newest marker of their side", async () => {
  const { model, send } = await rig();
  model.chat("red", say("r1"), say("r2"));
  model.chat("blue", attempts(fail(500), say("b1")));
  model.task("red", report("done", "Done."));
  model.untooled(say("summary"));
  const said: Turn = { role: "assistant", text: "x", calls: [] };
  const text = async (...turns: Turn[]) => replyOf(await send({ turns })).text;

  expect(await text(user("red"))).toBe("r1");
  expect(await text(user("red"), said, user("<errand>blue</errand>"))).toBe("r2");
  expect(await text(user("red"), said, said)).toBe("ok");
  expect(await text(user("<errand>red</errand>"))).toBe("r1");
  await expect(text(user("red"), said, user("blue"))).rejects.toThrow("passing");
  expect(await text(user("red"), said, user("blue"))).toBe("b1");
  expect(await send({ tools: [] })).toMatchObject({ text: "summary" });
  const tools = [{ name: "task_report", description: "", parameters: {} }];
  expect(await send({ turns: [user("red")], tools })).toMatchObject({ calls: [{ name: "task_report" }] });
  expect(model.turnsOf("blue")).toHaveLength(2);
});

test("a gate holds a reply until it opens", async () => {
  const { model, once } = await rig();
  const gate = model.gate();
  const outcome = once(gate.hold(say("late")));
  expect(await Promise.race([outcome, gate.reached])).toBeUndefined();
  gate.open();
  expect(await outcome).toMatchObject({ text: "late" });
});
