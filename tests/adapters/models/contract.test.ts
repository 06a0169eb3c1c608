import { describe, expect, test } from "vitest";
import type { Turn } from "@/lib/adapters/models/types";
import { call, calls, cut, say, trouble, truncated, withUsage } from "@/tests/fakes/model";
import { PROFILES } from "@/tests/fakes/model/profiles";
import { IMAGE, PROFILE_NAMES, type RigOptions, replyOf, rig, stored, user } from "./rig";

const PROVIDERS: [string, RigOptions][] = [
  ...PROFILE_NAMES.map((profile): [string, RigOptions] => [profile, { profile }]),
  ["openai over Responses", { profile: "openai", api: "responses" }],
];
const SETTINGS = { temperature: 0.3, maxOutputTokens: 500 };

async function converse(options: RigOptions) {
  const { model, send } = await rig({ ...options, split: true });
  model.chat(
    "trip",
    calls([call("weather", { city: "北京 🌧" }), call("weather", { city: "Oslo", days: 2 })], "查一下。"),
    call("weather", { city: "Lima" }),
    withUsage(say("带伞 ☂️🌧, and a coat."), { input: 900, cached: 600, output: 40 }),
  );
  const turns: Turn[] = [user("<errand>It is Monday.</errand>"), { role: "user", text: "my trip", images: [IMAGE] }];
  const heard: string[] = [];
  const replies = [];
  for (let step = 0; step < 3; step++) {
    const reply = replyOf(await send({ turns, ...SETTINGS }, { onText: (text) => heard.push(text) }));
    replies.push(reply);
    turns.push(...stored(reply), ...(step === 0 ? [user("Lima too"), user("please")] : []));
  }
  return { model, replies, heard };
}

describe.each(PROVIDERS)("%s", (_, options) => {
  test("holds a conversation with parallel calls", async () => {
    const { model, replies, heard } = await converse(options);
    expect(replies.map(({ text }) => text)).toEqual(["查一下。", "", "带伞 ☂️🌧, and a coat."]);
    const made = replies.flatMap((reply) => reply.calls);
    expect(made.map((one) => [one.name, one.arguments])).toEqual([
      ["weather", '{"city":"北京 🌧"}'],
      ["weather", '{"city":"Oslo","days":2}'],
      ["weather", '{"city":"Lima"}'],
    ]);
    expect(new Set(made.map(({ id }) => id)).size).toBe(3);
    expect(replies[2]?.usage).toMatchObject({ inputTokens: 900, cachedTokens: 600, outputTokens: 40 });
    expect(heard.filter((text) => !replies.some((reply) => reply.text.startsWith(text)))).toEqual([]);
    expect(heard.at(-1)).toBe(replies[2]?.text);
    expect(model.turns).toHaveLength(3);
    const { messages = [] } = model.turns[2] ?? {};
    expect(messages.map(({ role }) => role).join(" ")).toBe(
      "system user user assistant tool tool user user assistant tool",
    );
    expect(messages[2]?.images).toEqual(["data:image/png;base64,aGk="]);
  });

  test.each([
    ["money", "no_balance"],
    ["overflow", "overflow"],
    ["throttle", "passing"],
    ["badKey", "bad_key"],
    ["noModel", "misconfigured"],
  ] as const)("its %s error is %s, after one request", async (kind, code) => {
    const { model, once } = await rig(options);
    const detail = expect.stringMatching(/^\d{3} [^{[]{5}/);
    expect(await once(trouble(kind))).toMatchObject({ ok: false, code, detail, billable: false, usage: null });
    expect(model.turns).toHaveLength(1);
  });

  test("a reply that is cut, fails late or hits the cap runs no call", async () => {
    const { once } = await rig(options);
    const reply = calls([call("weather", { city: "Oslo" })], "Looking.");
    const passing = { ok: false, code: "passing", billable: true };
    expect(await once(cut(reply))).toMatchObject(passing);
    expect(await once(cut(reply, "reset"))).toMatchObject(passing);
    expect(await once({ ...reply, lateError: { code: 502, message: "Gone" } })).toMatchObject({
      ...passing,
      detail: "Gone",
    });
    expect(await once(truncated(reply))).toMatchObject({ ok: true, truncated: true, text: "Looking.", calls: [] });
    expect(await once(withUsage(reply, null))).toMatchObject({ ok: true, usage: null });
  });

  test("every provider accepts a thread that it began, mistakes and all", async () => {
    const first = await rig(options);
    const mistakes = calls([call("weather", '{"city": "Os'), call("1 天气.x", "[1]"), call("weather", {})]);
    first.model.chat("go", mistakes, truncated(call("weather")), say(""), say("Done."));
    const turns = [user("go")];
    for (let step = 0; step < 4; step++) turns.push(...stored(replyOf(await first.send({ turns }))), user("more"));

    for (const [, other] of PROVIDERS) {
      const { model, send } = await rig(other);
      model.chat("next", call("weather", { city: "Lima" }));
      const moved = [...turns, user("next")];
      moved.push(...stored(replyOf(await send({ turns: moved, ...SETTINGS }))));
      expect(await send({ turns: moved, tools: [] })).toMatchObject({ ok: true });
      expect(replyOf(await first.send({ turns: moved })).text).toBe("ok");
    }
  });
});

test.each(["openai", "deepseek", "kimi", "gemini", "glm"] as const)(
  "%s is known by name behind a gateway",
  async (profile) => {
    const { send } = await rig({ profile, baseUrl: PROFILES.plain.home });
    const foreign = stored({
      ok: true,
      text: "",
      calls: [{ id: "a", name: "weather", arguments: "{}" }],
      truncated: false,
      usage: null,
    });
    expect(await send({ turns: [user("go"), ...foreign], ...SETTINGS })).toMatchObject({ ok: true });
  },
);

test.each(["deepseek", "gemini", "openrouter"] as const)("%s is known by its replies alone", async (profile) => {
  const { model, send } = await rig({ profile, baseUrl: PROFILES.plain.home, name: "house-model" });
  model.chat("go", call("weather"));
  const own = stored(replyOf(await send()));
  const foreign = stored({
    ok: true,
    text: "",
    calls: [{ id: "a", name: "weather", arguments: "{}" }],
    truncated: false,
    usage: null,
  });
  expect(await send({ turns: [user("go"), ...own, ...foreign] })).toMatchObject({ ok: true });
});

test.each([
  [{ profile: "deepseek" }, '"reasoning_content":"Let me think: 先想一想."'],
  [{ profile: "vllm" }, '"reasoning":"Let me think: 先想一想."'],
  [{ profile: "glm" }, '"clear_thinking":false'],
  [{ profile: "gemini" }, '"thought_signature":"c2lnbmVk"'],
  [{ profile: "kimi" }, '"tool_call_id":"functions.weather:0"'],
  [{ profile: "openai", api: "responses" }, '"encrypted_content":"sealed:rs_2"'],
] as const)("%o gets back %s", async (options, expected) => {
  const { model, once, send } = await rig(options);
  await send({ turns: [user("go"), ...stored(replyOf(await once(call("weather"))))] });
  expect(JSON.stringify(model.turns[1]?.body)).toContain(expected);
});
