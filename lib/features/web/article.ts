import { isDataTable } from "./tables";
import { type Child, find, findAll, named, parseHtml, type Tag, textOf, toHtml, without } from "./tree";

/** Readability runs in one go and re-reads the text below every tag, so it gets only pages where that is cheap. */
const MAX_EFFORT = 1_500_000;
const TAG_EFFORT = 100;
const MIN_ARTICLE = 500;
const PRICE = /[$¥￥€£]\s?\p{Nd}|\p{Nd}\s?(?:元|円|美元|€|USD|EUR|CNY|RMB)/gu;
const UNSEEN = named("title", "meta", "link", "base", "script", "style", "svg", "template", "iframe", "input");

function effort(node: Child, depth: number): number {
  if (typeof node === "string") return node.length * depth;
  return node.children.reduce((sum, child) => sum + effort(child, depth + 1), TAG_EFFORT * (depth + 5));
}

export function prices(text: string): number {
  return text.match(PRICE)?.length ?? 0;
}

/** Without what a browser does not show as text. */
export function seenOf(root: Tag): Tag {
  return without(root, (tag) => UNSEEN(tag) || (tag.name === "noscript" && textOf(tag).length < MIN_ARTICLE));
}

/** The page without its menus. Hidden parts stay: tabs of prices and whole articles are often hidden until a script runs. */
export function contentOf(root: Tag): Tag {
  const seen = seenOf(root);
  const mains = findAll(seen, named("main"));
  const menus = new Set(
    findAll(seen, (tag) => named("nav", "footer", "aside", "main", "article")(tag))
      .filter((tag) => named("nav", "footer")(tag) || (tag.name === "aside" && mains.length > 0))
      .filter((tag) => !find(tag, named("table", "main")) && prices(textOf(tag)) === 0),
  );
  const content = without(seen, (tag) => menus.has(tag));
  return textOf(content) ? content : seen;
}

/** The article alone, if the page is one and nothing that looks like data is lost with the rest. */
export async function articleOf(content: Tag, signal: AbortSignal): Promise<Tag | null> {
  if (effort(content, 1) > MAX_EFFORT || find(content, isDataTable)) return null;
  const whole = textOf(content);
  if (whole.length < MIN_ARTICLE) return null;
  const [{ Readability }, { parseHTML }] = await Promise.all([import("@mozilla/readability"), import("linkedom")]);
  const { document } = parseHTML(`<html><head></head><body>${toHtml(content)}</body></html>`);
  const html = new Readability(document, { charThreshold: 1 }).parse()?.content;
  if (!html) return null;
  const { root } = await parseHtml(html, signal);
  const kept = textOf(root);
  return kept.length >= whole.length * 0.6 && prices(kept) >= prices(whole) ? root : null;
}
