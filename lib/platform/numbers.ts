const UNITS: Record<string, number> = { k: 3, 千: 3, 万: 4, m: 6 };
const TYPED = /^\$?(\d+|[1-9]\d{0,2}(?:[, ]\d{3})+)?(\.\d+)? ?([km千万])?$/;

/** A number as people type it: "128k", "５００，０００", "$1.50", "50万". Undefined when blank, NaN when it is none. */
export function readNumber(text = ""): number | undefined {
  const plain = text.normalize("NFKC").trim().toLowerCase().replace("。", ".");
  if (!plain) return undefined;
  // A comma before one or two last digits cannot be a thousands separator.
  const [, whole = "", fraction = "", unit = ""] = TYPED.exec(plain.replace(/,(\d\d?)$/, ".$1")) ?? [];
  // An exponent, since 1.1 * 1000 is not a whole number.
  return Number(`${whole.replace(/\D/g, "")}${fraction}e${UNITS[unit] ?? 0}`);
}

export const megabytes = (bytes: number): string => `${Number((bytes / 2 ** 20).toFixed(1))} MB`;
