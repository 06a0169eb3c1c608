import fc from "fast-check";
import { expect, test } from "vitest";
import { questionOf } from "@/lib/adapters/mcp/question";
import { outcomeOf } from "@/lib/adapters/mcp/result";
import { connectionOf, Given, pasted, whereOf } from "@/lib/features/extensions/mcp/connection";
import { nameFor, slugFor, toolName } from "@/lib/features/extensions/mcp/names";
import { argumentsFor, parametersOf } from "@/lib/features/extensions/mcp/parameters";
import { replyTo } from "@/lib/features/extensions/mcp/replies";
import { parseInput } from "@/lib/platform/operation";

const typed = (input: object) => connectionOf(parseInput(Given, input));

test.each([
  [{ url: " ｍcp.linear.app/mcp#x " }, "https://mcp.linear.app/mcp", "linear"],
  [{ url: "localhost:3001/mcp" }, "http://localhost:3001/mcp", "localhost"],
  [{ url: "https://mcp.amap.com/mcp?key=abcdef&v=2" }, "https://mcp.amap.com/mcp?key=…&v=2", "amap"],
  [{ url: "https://mcp.zapier.com/s/ZjA3NTk0YmQtZjE2Ny00/mcp" }, "https://mcp.zapier.com/s/…/mcp", "zapier"],
  [
    { command: "npx -y @modelcontextprotocol/server-filesystem “/My Notes”" },
    'npx -y @modelcontextprotocol/server-filesystem "/My Notes"',
    "filesystem",
  ],
  [
    { command: "uvx mcp-server-db --api-key hunter22 postgres://me:pa55word@db/x" },
    "uvx mcp-server-db --api-key … postgres://me:…@db/x",
    "db",
  ],
  [
    { command: "npx mcp-remote --header 'Authorization: Bearer hunter22'" },
    'npx mcp-remote --header "Authorization: Bearer …"',
    "remote",
  ],
])("%j is shown without its keys, and named", (input, where, name) => {
  expect([whereOf(typed(input)), nameFor(typed(input))]).toEqual([where, name]);
});

test.each([
  [{}, "Give a url"],
  [{ url: "ftp://example.com" }, "url: expected"],
  [{ url: "https://me:pw@example.com" }, "password"],
  [{ url: "example.com", headers: "Mcp-Session-Id: 1" }, "cannot be set"],
  [{ url: "example.com", headers: "no colon" }, "Name: value"],
  [{ url: "example.com", token: "密钥" }, "token"],
  [{ url: "example.com", command: "npx" }, "not both"],
  [{ command: "npx 'open" }, "not closed"],
  [{ command: "KEY=1 npx x" }, "Variables go in env"],
])("%j is refused", (input, cause) => {
  expect(() => typed(input)).toThrow(cause);
});

test("a configuration is read as other programs keep it", () => {
  const entry = '"notes": { "command": "npx", "args": ["notes"], "env": { "PORT": 80 }, /* mine */ },';
  for (const config of [`\uFEFF{ "mcpServers": { ${entry} } }`, `{ "servers": { ${entry} } }`, entry])
    expect(pasted(config)).toEqual({ name: "notes", command: "npx", args: ["notes"], env: { PORT: "80" } });
  expect(() => pasted('{"a": {"url": "x"}, "b": {"url": "y"}}')).toThrow("several");
  expect(() => pasted("{}")).toThrow("names no server");
  expect(typed({ command: "x", env: "# keys\r\nexport A='1=2'\nB＝ 3" })).toMatchObject({ env: { A: "1=2", B: "3" } });
});

test("names are valid and unique, whatever a server calls its tools", () => {
  expect(slugFor("高德地图", typed({ url: "mcp.amap.com" }), ["amap"])).toBe("amap2");
  const name = fc.oneof(
    fc.string({ unit: "binary", maxLength: 100 }),
    fc.constantFrom("getSum", "get-sum", "get.sum", "a".repeat(99)),
  );
  fc.assert(
    fc.property(fc.array(name), (names) => {
      const taken = new Set<string>();
      for (const each of names) taken.add(toolName("sixteencharacter", each, taken));
      expect([...taken].filter((each) => /^mcp_sixteencharacter_[a-z0-9_]{1,43}$/.test(each))).toHaveLength(
        names.length,
      );
    }),
    { seed: 1 },
  );
});

test("any schema becomes a small one that is well formed", () => {
  const keyword = fc.constantFrom(
    "type",
    "enum",
    "anyOf",
    "allOf",
    "items",
    "properties",
    "required",
    "description",
    "default",
    "minimum",
    "maxItems",
    "$ref",
    "a b",
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie("value")),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("object", "array", "string", "any", "#", -1, 1.5, null, true),
      tie("schema"),
      fc.array(tie("value"), { maxLength: 3 }),
    ),
  }));
  const check = (node): void => {
    expect([undefined, "object", "array", "string"]).toContain(node.type);
    expect(typeof (node.description ?? "")).toBe("string");
    expect((node.enum ?? [""]).length > 0 && (node.enum ?? []).every((each) => typeof each === node.type)).toBe(true);
    expect(node.type === "array").toBe(node.items !== undefined);
    expect(Object.keys(node.properties ?? {})).toEqual(expect.arrayContaining(node.required ?? []));
    expect(Object.keys(node.properties ?? {})).not.toContain("a b");
    [...Object.values(node.properties ?? {}), ...(node.anyOf ?? []), ...(node.items ? [node.items] : [])].forEach(
      check,
    );
  };
  fc.assert(
    fc.property(schema, (given) => {
      const parameters = parametersOf({ properties: { given } });
      check(parameters);
      expect(parametersOf(given as never)).toMatchObject({ type: "object", properties: {} });
    }),
    { seed: 1, numRuns: 200 },
  );
  const wide = Object.fromEntries(
    Array.from({ length: 90 }, (_, index) => [`p${index}`, { type: "string", description: "x".repeat(2_000) }]),
  );
  expect(JSON.stringify(parametersOf({ properties: wide })).length).toBeLessThan(12_000);
  const parameters = parametersOf({
    properties: { due: { type: ["string", "null"] }, note: { type: "string" } },
    required: ["due"],
  });
  expect(argumentsFor(parameters, { due: null, note: null })).toEqual({ due: null });
});

test.each([
  [['{ "id": 7 }'], { id: 7 }, false],
  [["Some words"], { result: "Some words" }, false],
  [['{"id": 7}', '{"id": 8}'], { result: [{ id: 7 }, { id: 8 }] }, false],
  [["Created the issue."], { id: 7 }, true],
  [["[OK] Found 2"], { rows: ["the first row", "the second row"] }, true],
  [[], { id: 7 }, true],
])("beside the texts %j, the structured result %j is added: %s", (texts, structuredContent, added) => {
  const content = [{ type: "resource_link", uri: "db://7" }, ...texts.map((text) => ({ type: "text", text }))];
  const { parts } = outcomeOf("tools/call", { result: { content, structuredContent } }) as { parts: object[] };
  expect(parts.slice(content.length)).toEqual(added ? [{ text: JSON.stringify(structuredContent) }] : []);
});

const form = (properties: object, required: string[] = []) =>
  questionOf({ message: "?", requestedSchema: { properties, required } });
const TRIP = form(
  {
    day: { type: "string", format: "date", title: "日期" },
    seats: { type: "integer", minimum: 1, default: 1 },
    window: { type: "boolean" },
    meals: { type: "array", items: { enum: ["Rice", "Noodles"] }, maxItems: 1 },
    note: { type: "string" },
  },
  ["day"],
);

test.each([
  ["2027年1月4日", { day: "2027-01-04", seats: 1 }],
  [
    "日期：2027/1/4\nSeats = ２\nwindow: 是\nmeals: 2",
    { day: "2027-01-04", seats: 2, window: true, meals: ["Noodles"] },
  ],
  [
    "note: see\nhttps://example.com\nday: 2027-01-04",
    { day: "2027-01-04", seats: 1, note: "see\nhttps://example.com" },
  ],
  ['{"day": "2027-01-04", "window": false, "other": 1}', { day: "2027-01-04", seats: 1, window: false }],
  ["tomorrow", "日期: expected a date"],
  ["seats: 2", "日期: it is required"],
  ["day: 2027-01-04\nseats: -1", "at least 1"],
  ["day: 2027-01-04\nseats: 1.5", "a whole number"],
  ["day: 2027-01-04\nmeals: Rice、Noodles", "at most 1 chosen"],
  ["day: 2027-01-04\nmeals: Soup", "one of Rice, Noodles"],
  ["day: 2027-01-04\nsaets: 2", "Nothing called “saets”"],
])("the answer %j", (text, expected) => {
  const reply = () => replyTo(TRIP, { option: null, text });
  if (typeof expected === "string") expect(reply).toThrow(expected);
  else expect(reply()).toEqual({ action: "accept", content: expected });
});

test("one value in words is taken whole, unless it declines", () => {
  const question = form({ note: { type: "string" } });
  expect(replyTo(question, { option: null, text: "Time: 9\nPlace: here" }).content).toEqual({
    note: "Time: 9\nPlace: here",
  });
  expect(replyTo(question, { option: null, text: "拒绝。" })).toEqual({ action: "decline" });
});
