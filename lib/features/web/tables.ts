import { inline } from "./inline";
import { find, findAll, named, type Tag, textOf } from "./tree";

/** Spans and padding stop at this column, so that a small page cannot ask for a huge grid. */
const SPAN_COLUMNS = 100;
const MAX_REPEATED = 200;
const MAX_CELL = 2_000;

function rowsOf(table: Tag): Tag[][] {
  return findAll(table, named("tr", "thead"))
    .flatMap((tag) => {
      const rows = findAll(tag, named("tr"));
      return tag.name === "thead" && rows.length > 0 ? rows : [tag];
    })
    .map((row) => findAll(row, named("td", "th")))
    .filter((cells) => cells.length > 0);
}

/** Old pages use tables for layout: those hold other tables or whole articles, or have one column. */
export function isDataTable(tag: Tag): boolean {
  if (tag.name !== "table" || tag.attributes.role === "presentation") return false;
  const rows = rowsOf(tag);
  if (!rows.some((cells) => cells.length > 1)) return false;
  if (rows.some((cells) => cells.some(named("th")))) return true;
  return !find(tag, named("table")) && rows.every((cells) => cells.every((cell) => textOf(cell).length <= MAX_CELL));
}

function span(value: string | undefined): number {
  return Math.max(Number.parseInt(value ?? "", 10) || 1, 1);
}

/** A merged cell is repeated wherever it reaches, so that every price stays under its own heading. */
function* grid(rows: Tag[][], base: string): Generator<string[]> {
  const above: ({ text: string; until: number } | undefined)[] = [];
  for (const [index, cells] of rows.entries()) {
    const row: (string | undefined)[] = above.map((cell) => (cell && cell.until > index ? cell.text : undefined));
    let column = 0;
    const texts = inline(cells, base);
    for (const [at, cell] of cells.entries()) {
      while (row[column] !== undefined) column++;
      const text = (texts[at] ?? "").replaceAll("|", "\\|");
      const copy = text.length <= MAX_REPEATED ? text : "(same cell)";
      const end = Math.max(column + 1, Math.min(column + span(cell.attributes.colspan), SPAN_COLUMNS));
      // A title or note across the whole table is said once.
      const banner = cells.length === 1 && row.every((each) => each === undefined);
      const until = index + span(cell.attributes.rowspan);
      for (const start = column; column < end && (column === start || !banner); column++) {
        row[column] = column === start ? text : copy;
        if (column < SPAN_COLUMNS) above[column] = { text: copy, until };
      }
    }
    yield Array.from(row, (text) => text ?? "");
  }
}

/** The lines of a Markdown table. A table without headings gets an empty first row, so that no data poses as one. */
export function* tableLines(table: Tag, base: string): Generator<string> {
  const rows = rowsOf(table);
  const widthOf = (cells: Tag[]): number => {
    const spanned = cells.reduce((sum, cell) => sum + span(cell.attributes.colspan), 0);
    return cells.length === 1 ? 1 : Math.max(cells.length, Math.min(spanned, SPAN_COLUMNS));
  };
  const width = rows.reduce((widest, cells) => Math.max(widest, widthOf(cells)), 0);
  const line = (row: string[], length: number): string =>
    `| ${Array.from({ length: Math.max(row.length, length) }, (_, at) => row[at] ?? "").join(" | ")} |\n`;
  const rule = `|${" --- |".repeat(width)}\n`;

  const caption = find(table, named("caption"));
  if (caption) yield `${inline([caption], base).join("")}\n\n`;
  let headed = Boolean(find(table, named("thead")) ?? rows[0]?.at(-1)?.name === "th");
  if (!headed) yield line([], width) + rule;
  for (const row of grid(rows, base)) {
    yield headed ? line(row, width) + rule : line(row, Math.min(width, SPAN_COLUMNS));
    headed = false;
  }
}
