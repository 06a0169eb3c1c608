const DIGITS = "零一二三四五六七八九";
const TENS: Record<string, number> = { 十: 10, 百: 100 };

export const ENGLISH_NUMBERS: string[] = "one two three four five six seven eight nine ten eleven twelve".split(" ");

/** A whole number in digits or Chinese numerals, as the source of a pattern. */
export const NUMERAL = "(?:\\d{1,4}|[零〇一二两三四五六七八九十百]{1,5})";

/** "15", "1.5", "十五", "两", "零五" or "一百二十". NaN for what is no one number, such as "两三". */
export function readNumeral(text: string): number {
  if (/^[\d.]+$/.test(text)) return Number(text);
  let [total, digit, last] = [0, 0, 1];
  for (const sign of text.replaceAll("两", "二").replaceAll("〇", "零")) {
    const tens = TENS[sign];
    if (tens) [total, digit, last] = [total + (digit || 1) * tens, 0, tens];
    else if (digit > 0 || !DIGITS.includes(sign)) return Number.NaN;
    else if (sign === "零") last = 1;
    else digit = DIGITS.indexOf(sign);
  }
  // 一百五 is 150.
  return total + digit * (last === 100 ? 10 : 1);
}
