/** A quoted cell, or a run of text up to any delimiter that a spreadsheet may be set to. */
const CELL = /"[^"]*(?:""[^"]*)*"|[^,;\t\r\n]+/g;
/** A sign before a figure, as in -5% or +86 138, is no formula unless it calls something. */
const FORMULA = /^"?\s*(?:=|[+@-](?:\s*\p{L}|[^(|!]*[(|!]))/u;
/** A figure with a note, such as -5% (est.): nothing stands before the bracket that could be a function. */
const NOTED_FIGURE = /^"?\s*[+-][\d\s.,%$¥€£]*\([^(|!]*$/;

export function isSpreadsheet(path: string): boolean {
  return /\.[ct]sv$/i.test(path);
}

/** Puts an apostrophe before each cell in [from, to] that a spreadsheet would run as a formula. */
export function withoutFormulas(text: string, from = 0, to: number = text.length): string {
  return text.replace(CELL, (cell, at: number) => {
    if (at > to || at + cell.length < from || !FORMULA.test(cell) || NOTED_FIGURE.test(cell)) return cell;
    return cell.startsWith('"') ? `"'${cell.slice(1)}` : `'${cell}`;
  });
}

export const FORMULAS_NOTE =
  " Cells that began like formulas were kept as text with a leading '. Write values, not formulas.";

/** Without a BOM, Excel reads UTF-8 in the system's own charset. */
export function needsBom(path: string, text: string): boolean {
  return isSpreadsheet(path) && /\P{ASCII}/u.test(text);
}
