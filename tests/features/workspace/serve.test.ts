import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { fileResponse } from "@/lib/features/workspace/serve";
import { fileUrl } from "@/lib/features/workspace/url";

test.each([
  ["a.html", "<p>hi</p>", "text/html; charset=utf-8", "inline"],
  ["a.svg", "<svg/>", "image/svg+xml; charset=utf-8", "inline"],
  ["a.js", "let a", "text/plain; charset=utf-8", "inline"],
  ["a.xhtml", "<html/>", "text/plain; charset=utf-8", "inline"],
  ["a.md", "# 价格", "text/plain; charset=utf-8", "inline"],
  ["a.csv", iconv.encode("厂商,价格\r\n", "gbk"), "text/plain; charset=gb18030", "inline"],
  ["a.txt", iconv.encode("\uFEFF价格", "utf-16le"), "text/plain; charset=utf-16le", "inline"],
  ["a.png", "<html>", "image/png", "inline"],
  ["a.pdf", "%PDF-1.7", "application/pdf", "attachment"],
  ["a.bin", "\x01\x02\x03", "application/octet-stream", "attachment"],
])("%s is served unchanged, in a sandbox", async (name, content, type, disposition) => {
  const bytes = Buffer.from(content);
  const response = await fileResponse({ name, bytes }, false);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": type,
    "content-disposition": expect.stringMatching(`^${disposition};`),
    "content-security-policy": expect.stringMatching(/^sandbox; default-src 'none';/),
    "x-content-type-options": "nosniff",
  });
  expect(Buffer.from(await response.arrayBuffer())).toEqual(bytes);
});

test("a download has its own type, and a name that cannot break the header", async () => {
  const { headers } = await fileResponse({ name: `表"; a='\r\n%.csv`, bytes: Buffer.from("a") }, true);
  expect(headers.get("content-type")).toBe("text/csv");
  expect(headers.get("content-disposition")).toBe(
    `attachment; filename="___ a_____.csv"; filename*=UTF-8''%E8%A1%A8%22%3B%20a%3D%27%0D%0A%25.csv`,
  );
});

test("a file's address survives a Markdown link", () => {
  expect(fileUrl("assistant", "a b/表#?(1).csv")).toBe(
    "/api/v1/agents/assistant/files/a%20b/%E8%A1%A8%23%3F%281%29.csv",
  );
});
