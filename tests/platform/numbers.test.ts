import { expect, test } from "vitest";
import { readNumber } from "@/lib/platform/numbers";

test.each([
  ["128k", 128_000],
  ["１２８Ｋ", 128_000],
  ["1.1 k", 1_100],
  ["1M", 1_000_000],
  ["50万", 500_000],
  ["５００，０００", 500_000],
  ["1 000 000", 1_000_000],
  ["$1.50", 1.5],
  ["0。7", 0.7],
  ["0,7", 0.7],
  [".5", 0.5],
  ["0", 0],
  [" ", undefined],
  ...["k", "$", "lots", "1,2,3", "0,125", "1.2.3", "-1", "0x10"].map((text) => [text, Number.NaN] as const),
])("%j reads as %s", (text, number) => {
  expect(readNumber(text)).toBe(number);
});
