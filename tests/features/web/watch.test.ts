import { compile } from "css-select";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { digestOf } from "@/lib/features/web/readable";
import { Watch } from "@/lib/features/web/watch";
import { describeIssues } from "@/lib/platform/issues";
import { SLICE } from "@/lib/platform/slices";

const url = "https://shop.test/";

test.each([
  [{ url: "shop.test" }, { url }],
  [{ url: " <https://shop.test> ", selector: " \u3000" }, { url }],
  [
    { url: "ｈｔｔｐｓ：／／ｓｈｏｐ．ｔｅｓｔ", selector: " .price " },
    { url, selector: ".price" },
  ],
  [{ url: "http://shop.test:8080/价?a=1" }, { url: "http://shop.test:8080/%E4%BB%B7?a=1" }],
])("%j is cleaned, once and for all", (typed, clean) => {
  expect(Watch.parse(typed)).toStrictEqual(clean);
  expect(Watch.parse(clean)).toStrictEqual(clean);
});

test.each([
  [{ url: "two words" }, "url: This is not a URL"],
  [{ url: "" }, "not a URL"],
  [{ url: "ftp://shop.test" }, "Only http and https"],
  [{ url: "https://me:secret@shop.test" }, "user name or password"],
  [{ url: url + "a".repeat(2_000) }, "at most 2000"],
  [{ url: url + "价".repeat(300) }, "at most 2000"],
  ...["div[", "div >", "> b", "a,", "//div[@id='x']", "li:nth-child(x)", "a < b", ":not"].map((selector) => [
    { url, selector },
    "selector: This is not a valid CSS selector",
  ]),
  [{ url, selector: ".price::after" }, "::after is not supported"],
  [{ url, selector: "a:hover" }, ":hover is not supported"],
  [{ url, selector: `.${"a".repeat(1_000)}` }, "at most 1000"],
  [{ url, selector: "a ".repeat(60) }, "too costly"],
  [{ url, selector: ":has(:not(:has(a)))" }, "too costly"],
])("a bad watch is refused with its cause in both languages (%#)", (typed, cause) => {
  const words = describeIssues(Watch.safeParse(typed).error.issues);
  expect(words.en).toContain(cause);
  expect(words["zh-CN"]).not.toContain("格式不正确");
  expect(JSON.stringify(words)).not.toContain("secret");
});

test("a model is shown two fields", () => {
  const schema = z.toJSONSchema(Watch, { io: "input" });
  expect(schema).toMatchObject({ properties: { url: { type: "string" }, selector: { type: "string" } } });
  expect(schema.required).toEqual(["url"]);
});

test("a selector that is accepted can be run, and is accepted again", () => {
  const pieces = "a|.b|#c|*| |>|+|~|,|[d]|[d^='e']|:not(|:has(|:is(|)|)|:nth-child(|2n+1|:contains(|:root|\\|价".split(
    "|",
  );
  const selectors = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((all) => all.join(""));
  fc.assert(
    fc.property(selectors, (selector) => {
      const { data } = Watch.safeParse({ url, selector });
      if (!data?.selector) return;
      expect(compile(data.selector)).toBeTypeOf("function");
      expect(Watch.parse(data)).toEqual(data);
    }),
    { seed: 1, numRuns: 5_000 },
  );
});

test("a digest does not depend on where a long text is sliced", async () => {
  const at = (padding, text) => digestOf(" ".repeat(SLICE - padding) + text);
  for (const padding of [0, 1, 2, 3, 4]) {
    expect(await at(padding, "1  2 a")).toBe(await digestOf("1 2a"));
    expect(await at(padding, "12 a")).not.toBe(await digestOf("1 2a"));
  }
});
