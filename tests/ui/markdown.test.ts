import { NextIntlClientProvider } from "next-intl";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { messagesFor } from "@/app/_i18n/messages";
import { Markdown } from "@/app/_ui/markdown";

const files = [
  { name: "out/对比 表.csv", url: "/files/1" },
  { name: "chart.png", url: "/files/2" },
];

function render(text: string, streaming = false) {
  const intl = { locale: "en", timeZone: "UTC", messages: messagesFor("en") };
  return renderToStaticMarkup(
    createElement(NextIntlClientProvider, intl, createElement(Markdown, { files, streaming }, text)),
  );
}

test.each([
  [
    "a web link in a new tab",
    "[a](https://example.com)",
    'href="https://example.com" target="_blank" rel="noreferrer"',
  ],
  ["a delivered file by its path", "[a](<./out/对比 表.csv>)", 'href="/files/1"'],
  ["a delivered file by its name", "[a](<对比 表.csv>)", 'href="/files/1"'],
  ["a delivered image", "![a](chart.png)", '<img src="/files/2"'],
  ["bold beside Chinese punctuation", "**最便宜，**每小时", "<strong>最便宜，</strong>"],
  ["a break in a table cell", "| a |\n|-|\n| b<br>c |", "b<br/>"],
  ["prices as prices", "$1 or $2", "<p>$1 or $2</p>"],
])("shows %s", (_, text, html) => {
  expect(render(text)).toContain(html);
});

test.each([
  "[words](javascript:void(0))",
  "[words](/settings)",
  "[words](//example.com/chart.png)",
  "[words](missing.md)",
  "[words](%E0%A4%A)",
  "![words](https://example.com/chart.png)",
  "![words](data:image/png;base64,AAAA)",
  "![words][x]\n\n[x]: https://example.com/a.png",
  '<img src="https://example.com/a.png" alt="words">',
  "<script>words</script>",
])("leaves %s as text", (text) => {
  for (const streaming of [false, true]) {
    const html = render(text, streaming);
    expect(html).toContain("words");
    expect(html).not.toMatch(/<(a|img|link|script)\b/);
  }
});

test("closes half-written marks while streaming", () => {
  expect(render("so **far", true)).toContain("<strong>far</strong>");
  expect(render("see [this](https://exam", true)).toContain("<p>see this</p>");
});
