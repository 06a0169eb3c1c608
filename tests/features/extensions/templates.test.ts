import fc from "fast-check";
import { expect, test } from "vitest";
import { COMMAND_MENU, commandIn } from "@/lib/features/chat/commands";
import { expand } from "@/lib/features/extensions/templates/expand";
import { builtInBehind, calledIn, TemplateName } from "@/lib/features/extensions/templates/names";
import { parametersOf, usageOf } from "@/lib/features/extensions/templates/syntax";

const TRIP = "{{city}}|{{days=3}}|{{note=}}";
const TRANSLATE = "{{text...}}|{{to=English}}";
const CHINESE = "｛｛城市｝｝|{{ 天数 ＝ 3 }}";
const run = (text: string, rest: string) => expand({ name: "t", text }, rest, "en");

test.each([
  [TRIP, "Kyoto", "Kyoto|3|"],
  [TRIP, "Kyoto 5 no  temples,\nplease", "Kyoto|5|no  temples,\nplease"],
  [TRIP, '"New York" 5', "New York|5|"],
  [TRIP, "“New York” ‘a week’", "New York|a week|"],
  [TRIP, "”New York” 5", "New York|5|"],
  [TRIP, "'L'Aquila town' 2", "L'Aquila town|2|"],
  [TRIP, '"Kyoto 5', '"Kyoto|5|'],
  [TRIP, 'Kyoto "" slowly', "Kyoto|3|slowly"],
  [TRIP, "days=5 Kyoto", "Kyoto|5|"],
  [TRIP, '5 CITY="New York"', "New York|5|"],
  [TRIP, "city = Kyoto note= days=2", "Kyoto|2|"],
  [TRIP, "city: Kyoto\ndays: 4\nby train", "Kyoto|4|by train"],
  [TRIP, "Kyoto 2 a=b note: x", "Kyoto|2|a=b note: x"],
  [TRIP, "city=A days=1 note=B and more", "A|1|B\n\nand more"],
  [TRIP, "{{days}} $& {{city}}", "{{days}}|$&|{{city}}"],
  [TRANSLATE, "good morning", "good morning|English"],
  [TRANSLATE, "to=French good morning", "good morning|French"],
  [TRANSLATE, 'good to="Old Norse" morning', "good morning|Old Norse"],
  [TRANSLATE, 'Reply to: "Bob"\nset to=5', 'Reply to: "Bob"\nset to=5|English'],
  [TRANSLATE, "“你好”是什么意思，请问", "“你好”是什么意思，请问|English"],
  [CHINESE, "北京\u3000５", "北京|５"],
  [CHINESE, "北京，5", "北京|5"],
  [CHINESE, "「北京 上海」5", "北京 上海|5"],
  [CHINESE, "天数：5 城市＝北京", "北京|5"],
  ["{{2}} then {{1}} and {{1}}", "a b", "b then a and a"],
  ["{{https}}", "https://example.com/?a=b", "https://example.com/?a=b"],
  ["Use {{secret:KEY}} and {a}", "now", "Use {{secret:KEY}} and {a}\n\nnow"],
])("%j with %j", (text, rest, expected) => {
  expect(run(text, rest)).toEqual({ text: expected });
});

test("says what is missing, empty or too long", () => {
  expect(run("{{a}} {{b}} {{c=1}}", "b=2")).toEqual({
    trouble: 'That needs `a`. Send `/t <a> <b> [c]`. Put a value with spaces in quotes, or name it: `a="…"`',
  });
  expect(expand({ name: "行程", text: CHINESE }, "", "zh-CN")).toEqual({
    trouble: expect.stringContaining("还缺少 `城市`。用法：`/行程 <城市> [天数]`"),
  });
  expect(run("{{a=}}", "")).toEqual({ trouble: expect.stringContaining("nothing to send") });
  expect(run("{{a}}".repeat(4_000), "x ".repeat(50_000))).toEqual({ trouble: expect.stringContaining("100,000") });
  expect(usageOf("t", parametersOf(TRANSLATE))).toBe("/t <text…> [to=…]");
});

test("the last argument keeps any text as it was typed", () => {
  const pieces = fc.constantFrom("a", " ", "\n", '"', "“", "”", "'", "，", "=", "：", "字", "\u3000", "x ".repeat(150));
  const typed = fc.array(pieces, { maxLength: 30 }).map((all) => `start ${all.join("")} end`);
  fc.assert(
    fc.property(typed, (text) => void expect(run("{{first}}|{{text}}", `1 ${text}`)).toEqual({ text: `1|${text}` })),
    { seed: 1 },
  );
});

test.each([
  ["/trip", "trip", ""],
  [" ／ＴＲＩＰ\u3000Kyoto", "trip", "Kyoto"],
  ["/trip京都", "trip", "京都"],
  ["/trip: Kyoto", "trip", "Kyoto"],
  ["/stop_loss 5", "stop-loss", "5"],
  ["/周报", "周报", ""],
  ["/周报摘要本周", "周报摘要", "本周"],
  ["/周报：3", "周报", "3"],
  ["/tripod", undefined, undefined],
  ["/trip/plan.md", undefined, undefined],
  ["/trip.md", undefined, undefined],
  ["/trip@other_bot", undefined, undefined],
  ["see /trip", undefined, undefined],
  ["/help", undefined, undefined],
])("%j calls %s", (text, name, rest) => {
  const templates = ["trip", "stop-loss", "周报", "周报摘要", "help"].map((name) => ({ name }));
  const called = calledIn(text, templates);
  expect([called?.template.name, called?.rest]).toEqual([name, rest]);
});

test("no name hides a built-in command, however that is typed", () => {
  for (const { name } of COMMAND_MENU) expect(builtInBehind(name)).toBe(name);
  for (const name of ["stop3", "todo买菜", "plan明天", "done7"]) {
    expect(commandIn(`/${name}`)).not.toBeNull();
    expect(builtInBehind(name)).toBeDefined();
  }
  expect(["planet", "plan-trip", "news"].map(builtInBehind)).toEqual([undefined, undefined, undefined]);
  expect(TemplateName.parse("／Ｔrip ")).toBe("trip");
  for (const name of ["", "two words", "1st", "a`b", "x".repeat(33)])
    expect(TemplateName.safeParse(name).success).toBe(false);
});
