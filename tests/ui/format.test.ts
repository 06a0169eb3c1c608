import { expect, test } from "vitest";
import { formatBytes, formatUsd, formatValue } from "@/app/_ui/format";

test.each([
  [0, "$0.00"],
  [0.00001, "<$0.0001"],
  [0.00214, "$0.0021"],
  [0.0341, "$0.034"],
  [12.5, "$12.50"],
  [1234.5, "$1234.50"],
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

test.each([
  [0.00042, "0.00042"],
  [0.1 + 0.2, "0.3"],
  [-1234567.5, "-1,234,567.5"],
  [2e40, "2E40"],
])("the value %d reads as %s", (value, text) => {
  expect(formatValue(value)).toBe(text);
});
