import { expect, test } from "vitest";
import { formatBytes, formatUsd } from "@/app/_ui/format";

test.each([
  [0, "$0.00"],
  [0.00001, "<$0.0001"],
  [0.00214, "$0.0021"],
  [0.0341, "$0.034"],
  [1234.5, "$1,234.50"],
])("%d dollars read as %s", (dollars, text) => {
  expect(formatUsd(dollars)).toBe(text);
});

test.each([
  [0, "0 B"],
  [2340, "2.3 KB"],
  [1024 ** 2 - 1, "1 MB"],
  [1.5 * 1024 ** 3, "1.5 GB"],
])("%d bytes read as %s", (bytes, text) => {
  expect(formatBytes(bytes)).toBe(text);
});
