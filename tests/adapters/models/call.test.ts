import { errors } from "undici";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { loadConfig } from "@/lib/platform/config";
import { createHttp } from "@/lib/platform/http/http";
import { call, calls, fail, type Reply, say, slowly, stall, withUsage } from "@/tests/fakes/model";
import { APIS, IMAGE, replyOf, rig, stored, streamOf, user } from "./rig";

const json = (body: unknown, status = 200): Reply => ({
  raw: { status, type: "application/json", body: JSON.stringify(body) },
});

describe.each(APIS)("over %s", (api) => {
  test.each([
    ["valid text is kept byte for byte", '{ "city" :"\\u5317",\n"n":1.0 }', '{ "city" :"\\u5317",\n"n":1.0 }', false],
    ["nothing is an empty object", "", "{}", false],
    ["a slip is mended", "{'city': 'Oslo',}", '{"city": "Oslo"}', false],
    ["a twice encoded object is opened", JSON.stringify('{"a":1}'), '{"a":1}', false],
    ["half a command is not completed", '{"command":"rm -rf /tmp/}', "{}", true],
    ["a missing end is not added", '{"a":1', "{}", true],
    ["a list is refused", "[1]", "{}", true],
    ["endless nesting is refused", `{"a":${"[".repeat(9_000)}${"]".repeat(9_000)}}`, "{}", true],
  ])("arguments: %s", async (_, sent, kept, broken) => {
    const { model, once, send } = await rig({ api });
    const reply = replyOf(await once(call("weather", sent)));
    expect(reply.calls.map((one) => [one.arguments, "broken" in one])).toEqual([[kept, broken]]);
    replyOf(await send({ turns: [user("go"), ...stored(reply)] }));
    expect(model.turns[1]?.messages[2]?.calls[0]?.arguments).toBe(kept);
  });

  test("an id is kept unless the thread has it", async () => {
    const { model, send } = await rig({ api });
    const same = calls([{ name: "weather", id: "c1" }]);
    model.chat("go", same, same);
    const first = replyOf(await send());
    const second = replyOf(await send({ turns: [user("go"), ...stored(first)] }));
    expect([first.calls[0]?.id, second.calls[0]?.id]).toEqual(["c1", expect.stringMatching(/^call_\w{16}$/)]);
  });

  test("all that comes back can be stored, and all that goes out is whole characters", async () => {
    const { once } = await rig({ api, profile: "deepseek" });
    const bad = "a\0b\ud800c";
    const reply = replyOf(
      await once({ ...call("weather", `{"a":"${bad}"}`), text: bad, thinking: bad }, { system: bad }),
    );
    expect(reply).toMatchObject({ text: "a\uFFFDb\uFFFDc", opaque: expect.anything() });
    expect(JSON.stringify(reply)).not.toMatch(/\\u0000|\\ud800/);
  });

  test.each([stall(), stall(say("Half"))])("silence ends the call and the connection", async (script) => {
    const { model, clock, once } = await rig({ api });
    const onText = vi.fn();
    const outcome = once(script, {}, { onText });
    await vi.waitUntil(() => (script.text ? onText.mock.calls.length : model.turns.length), { timeout: 20_000 });
    await clock.advance(60_000);
    expect(await outcome).toMatchObject({ code: "passing", detail: "No answer for 60 s.", billable: true });
    await model.turns[0]?.aborted;
  });

  test("a slow reply may outlast the time-out", async () => {
    const { clock, once } = await rig({ api });
    const text = "one piece at a time, for long";
    const outcome = await once(slowly(say(text), 5), {}, { onText: () => void clock.advance(15_000) });
    expect(outcome).toMatchObject({ ok: true, text });
    expect(clock.awakeMs()).toBeGreaterThan(0);
  });

  test("stopping ends the connection, and before the start sends nothing", async () => {
    const { model, once } = await rig({ api });
    const stop = new AbortController();
    const options = { signal: stop.signal, onText: () => stop.abort() };
    expect(await once(stall(say("Half")), {}, options)).toMatchObject({ code: "aborted", billable: true });
    await model.turns[0]?.aborted;
    expect(await once(say("x"), {}, options)).toMatchObject({ code: "aborted", billable: false });
    expect(model.turns).toHaveLength(1);
  });

  test("a reply past the cap is refused", async () => {
    const { once } = await rig({ api });
    expect(await once(say("x".repeat(1_100_000)))).toMatchObject({
      code: "refused",
      detail: "The reply is too large.",
    });
  });

  test("a filtered reply is refused, and its usage kept", async () => {
    const { once } = await rig({ api });
    const outcome = await once(withUsage(say("x", { finish: "content_filter" }), { input: 7, cost: 0.5 }));
    expect(outcome).toMatchObject({ code: "refused", billable: true, usage: { inputTokens: 7, costUsd: 0.5 } });
  });

  test("an error in the body of a 200 is an error", async () => {
    const { once } = await rig({ api });
    const error = { code: 402, message: "Pay up" };
    expect(await once(json({ error }))).toMatchObject({ code: "no_balance", detail: "Pay up", billable: false });
    expect(await once(json([{ error }]))).toMatchObject({ code: "no_balance" });
    expect(await once({ lateError: { code: "context_length_exceeded", message: "Long" } })).toMatchObject({
      code: "overflow",
    });
  });

  test("a server that ignores `stream` is understood", async () => {
    const { reach, once } = await rig({ api });
    const fetch: typeof reach.fetch = (url, init) =>
      reach.fetch(url, { ...init, body: String(init?.body).replace('"stream":true', '"stream":false') });
    const outcome = await once(calls([call("weather"), call("weather")], "Hi"), {}, { fetch });
    expect(outcome).toMatchObject({ text: "Hi", calls: [{ arguments: "{}" }, { arguments: "{}" }], usage: {} });
  });
});

const piece = (delta: object, name: string | undefined, text: string) => ({
  tool_calls: [{ ...delta, function: { name, arguments: text } }],
});

test.each([
  [
    "id and name on every delta",
    [piece({ index: 0, id: "a" }, "f", '{"x":'), piece({ index: 0, id: "a" }, "f", "{}}")],
    ['{"x":{}}'],
  ],
  [
    "a new id at the same index",
    [piece({ index: 0, id: "a" }, "f", ""), piece({ index: 0, id: "b" }, "f", '{"y":2}')],
    ["{}", '{"y":2}'],
  ],
  [
    "one id for two calls",
    [piece({ index: 0, id: "a" }, "f", "{}"), piece({ index: 1, id: "a" }, "f", '{"y":2}')],
    ["{}", '{"y":2}'],
  ],
  ["an index only on the first", [piece({ index: 3, id: "a" }, "f", '{"x"'), piece({}, undefined, ":1}")], ['{"x":1}']],
])("deltas with %s", async (_, deltas, expected) => {
  const { once } = await rig();
  expect(replyOf(await once(streamOf(deltas))).calls.map((one) => one.arguments)).toEqual(expected);
});

test.each([
  [fail(408), "passing"],
  [fail(503), "passing"],
  [fail(403, "Forbidden"), "bad_key"],
  [fail(403, "Country, region, or territory not supported"), "misconfigured"],
  [fail(403, "Your input was flagged by moderation"), "refused"],
  [fail(400, "Prompt too long"), "overflow"],
  [fail(400, "Prompt exceeds max length"), "overflow"],
  [fail(413, "Request Entity Too Large"), "overflow"],
  [say("", { finish: "model_context_window_exceeded" }), "overflow"],
  [say("", { finish: "insufficient_system_resource" }), "passing"],
  [
    fail(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
    "misconfigured",
  ],
  [fail(500, "tools param requires --jinja flag"), "misconfigured"],
  [fail(500, "image input is not supported - hint: you may need to provide the mmproj"), "no_vision"],
  [fail(404, "No endpoints found that support image input"), "no_vision"],
  [fail(400, "unknown variant `image_url`, expected `text`"), "no_vision"],
  [fail(400, "You uploaded an unsupported image."), "refused"],
  [json({ error: "model 'x' not found" }, 404), "misconfigured"],
  [json({ object: "error", message: "The maximum context length is 8192" }, 400), "overflow"],
  [{ raw: { status: 502, type: "text/html", body: "<h1>Bad gateway</h1>" } }, "passing"],
  [{ raw: { type: "text/html", body: "<h1>Welcome</h1>" } }, "misconfigured"],
  [{ raw: { type: "text/event-stream", body: "data: {nonsense\n\n" } }, "passing"],
  [json(null), "passing"],
])("%j is %s", async (script, code) => {
  const { once } = await rig();
  expect(await once(script, { turns: [{ role: "user", text: "go", images: [IMAGE] }] })).toMatchObject({ code });
});

test("GLM's silent overflow is found from the usage", async () => {
  const { once } = await rig({ profile: "glm" });
  expect(await once(withUsage(say("x"), { input: 250_000 }))).toMatchObject({ code: "overflow", billable: true });
});

test.each([
  [{ "retry-after": "2" }, 2_000],
  [{ "retry-after-ms": "250", "retry-after": "1" }, 250],
  [{ "retry-after": "Mon, 04 Jan 2027 09:00:30 GMT" }, 30_000],
  [{ "retry-after": "999999" }, 3_600_000],
])("%o asks for a wait of %i ms", async (headers, retryAfterMs) => {
  const { once } = await rig();
  expect(await once(fail(429, "Slow", { headers }))).toMatchObject({ code: "passing", retryAfterMs });
});

test("a server that is down costs nothing", async () => {
  const { model, send } = await rig();
  await model.close();
  expect(await send()).toMatchObject({
    code: "passing",
    billable: false,
    detail: expect.stringContaining("ECONNREFUSED"),
  });
});

test.each([new errors.ConnectTimeoutError(), new AggregateError([new Error("connect ETIMEDOUT 192.0.2.1:443")])])(
  "a connection that never opens costs nothing, and is told as such",
  async (cause) => {
    const { send } = await rig();
    const outcome = await send({}, { fetch: () => Promise.reject(new TypeError("fetch failed", { cause })) });
    expect(outcome).toMatchObject({
      code: "passing",
      billable: false,
      detail: expect.stringMatching(/^Could not connect/),
    });
  },
);

test("an address that the guard refuses is not worth another try, and costs nothing", async () => {
  const { model, send } = await rig();
  const http = createHttp(loadConfig({}));
  onTestFinished(http.close);
  const outcome = await send({}, { fetch: (_url, init) => http.guarded({ allowFakeIp: false })(model.url, init) });
  expect(outcome).toMatchObject({
    code: "misconfigured",
    billable: false,
    detail: expect.stringMatching(/not a public/),
  });
  expect(model.turns).toEqual([]);
});

test.each([
  [{ baseUrl: "" }, "misconfigured"],
  [{ apiKey: "密钥" }, "bad_key"],
])("%o sends nothing", async (options, code) => {
  const { model, send } = await rig(options);
  expect(await send()).toMatchObject({ code, billable: false });
  expect(model.turns).toEqual([]);
});

test("the SDK's own variables are ignored", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"]) vi.stubEnv(`OPENAI_${name}`, "leaked");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-extra: leaked");
  const { model, send } = await rig({ apiKey: "" });
  replyOf(await send());
  expect(JSON.stringify(model.turns[0]?.headers)).not.toMatch(/leaked|authorization/);
});

const KEY = "sk-Zq7/Vx9+Km2Tn8Wp4Rb6";

test.each([
  KEY,
  "sk-Zq7***********4Rb6",
  "****4Rb6",
  "sk-...Rb6",
  "4Rb6",
  encodeURIComponent(KEY),
  Buffer.from(KEY).toString("hex").replace(/../g, "%$&"),
  Buffer.from(KEY).toString("hex"),
  Buffer.from(KEY).toString("base64"),
  Buffer.from(`Bearer ${KEY}`).toString("base64url"),
])("the key does not come back as %s", async (echo) => {
  const { once } = await rig({ key: KEY });
  expect(await once(fail(401, `Wrong key:\n${echo} 无效`))).toMatchObject({ detail: "401 Wrong key: [key] 无效" });
});
