import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText } from "@/lib/platform/charset";

const hex = (text) => Buffer.from(text, "hex");
const GBK = hex("bcdbb8f1");

test.each([
  ["gb18030", "价格", "bcdbb8f1"],
  ["gb18030", "名称,单价\n显卡,7800元", "c3fbb3c62cb5a5bcdb0acfd4bfa82c37383030d4aa"],
  [
    "gb18030",
    "阿里云 A100 每小时 34.7 元，按量付费。",
    "b0a2c0efd4c6204131303020c3bfd0a1cab12033342e3720d4aaa3acb0b4c1bfb8b6b7d1a1a3",
  ],
  ["big5", "這是繁體中文的價格表，歡迎參考。", "b36fac4fc163c5e9a4a4a4e5aababbf9aee6aaeda141c577aaefb0d1a6d2a143"],
  ["big5", "價格表", "bbf9aee6aaed"],
  ["shift_jis", "これは日本語の料金表です。", "82b182ea82cd93fa967b8cea82cc97bf8be0955c82c582b78142"],
  ["shift_jis", "料金表", "97bf8be0955c"],
  [
    "euc_jp",
    "これは日本語の料金表です。価格は税込みで、毎月の支払いになります。",
    "a4b3a4eca4cfc6fccbdcb8eca4cecec1b6e2c9bda4c7a4b9a1a3b2c1b3caa4cfc0c7b9fea4dfa4c7a1a2cbe8b7eea4cebbd9caa7a4a4a4cba4caa4eaa4dea4b9a1a3",
  ],
  [
    "euc_kr",
    "이것은 한국어 가격표입니다. 가격은 세금을 포함하고 있으며 매월 결제하는 방식입니다.",
    "c0ccb0cdc0ba20c7d1b1b9beee20b0a1b0ddc7a5c0d4b4cfb4d92e20b0a1b0ddc0ba20bcbcb1ddc0bb20c6f7c7d4c7cfb0ed20c0d6c0b8b8e720b8c5bff920b0e1c1a6c7cfb4c220b9e6bdc4c0d4b4cfb4d92e",
  ],
  ["cp1252", "Café – 5 € “naïve” Größe", "436166e920962035208020936e61ef766594204772f6df65"],
  ["cp1252", "Müller", "4dfc6c6c6572"],
  [
    "cp1251",
    "Это таблица цен на русском языке, цены указаны с учётом налогов и сборов.",
    "ddf2ee20f2e0e1ebe8f6e020f6e5ed20ede020f0f3f1f1eaeeec20ffe7fbeae52c20f6e5edfb20f3eae0e7e0edfb20f120f3f7b8f2eeec20ede0ebeee3eee220e820f1e1eef0eee22e",
  ],
])("unlabelled %s: %s", (_, text, bytes) => {
  expect(decodeText(hex(bytes))).toBe(text);
});

test.each([
  ["a UTF-8 BOM, over the header", Buffer.from("\uFEFF价格"), { declared: "gbk" }, "价格"],
  ["UTF-16LE with a BOM", Buffer.from("\uFEFF价格", "utf16le"), {}, "价格"],
  ["UTF-16BE with a BOM", Buffer.from("\uFEFF价格", "utf16le").swap16(), {}, "价格"],
  ["UTF-16 without one", Buffer.from("A100 价格", "utf16le"), {}, "A100 价格"],
  ["a whole Content-Type", hex("a4a4a4e5"), { declared: 'text/html; charset="Big5"' }, "中文"],
  ["GBK that is called UTF-8", GBK, { declared: "utf-8" }, "价格"],
  ["GBK under a server's default label", GBK, { declared: "ISO-8859-1" }, "价格"],
  ["UTF-8 under a server's default label", Buffer.from("café"), { declared: "latin1" }, "café"],
  ["UTF-8 that is still called GB2312", Buffer.from("三家云的价格对比"), { declared: "gb2312" }, "三家云的价格对比"],
  ["an unknown label", GBK, { declared: "nonsense" }, "价格"],
  ["nothing", Buffer.alloc(0), {}, ""],
])("reads %s", (_, bytes, hints, text) => {
  expect(decodeText(bytes, hints)).toBe(text);
});

test("a meta tag decides what the bytes alone cannot", () => {
  const page = Buffer.concat([Buffer.from('<meta content="text/html; charset=koi8-r">'), hex("c3c5cec1")]);
  expect(decodeText(page, { html: true })).toContain("цена");
});

test("UTF-8 that was cut inside a character stays UTF-8", () => {
  const text = "三家云的价格对比表已经做好了";
  expect(decodeText(Buffer.from(text).subarray(0, -1))).toBe(`${text.slice(0, -1)}\uFFFD`);
});

test("any UTF-8 text comes back unchanged, and no bytes make it throw", () => {
  const text = fc.string({ unit: "grapheme" }).filter((each) => !each.includes("\0"));
  fc.assert(
    fc.property(text, (each) => decodeText(Buffer.from(each)) === each),
    { seed: 1 },
  );
  fc.assert(
    fc.property(fc.uint8Array(), (bytes) => typeof decodeText(bytes) === "string"),
    { seed: 1 },
  );
});
