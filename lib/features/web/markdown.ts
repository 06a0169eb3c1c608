import type TurndownService from "turndown";
import { breathe } from "@/lib/platform/slices";
import { oneLine } from "@/lib/platform/text";
import { link, STRUCK } from "./inline";
import { isDataTable, tableLines } from "./tables";
import { type Child, flatten, type Tag, toHtml } from "./tree";

/** Turndown's cost grows faster than its input, so it gets this many nodes at a time. */
const BATCH = 400;
const TABLE_PARTS = /^(table|thead|tbody|tfoot|tr|td|th|caption|colgroup)$/;

async function converter(base: string): Promise<TurndownService> {
  const { default: Turndown } = await import("turndown");
  const turndown = new Turndown({ headingStyle: "atx", bulletListMarker: "-", hr: "---", br: "" });
  // A model reads this, and would copy the backslashes into names and commands.
  turndown.escape = (text) => text;
  const rule = (names: string[], replacement: (text: string, node: HTMLElement) => string): void => {
    turndown.addRule(names.join(), { filter: (node) => names.includes(node.nodeName.toLowerCase()), replacement });
  };
  rule(["a"], (text, node) => {
    const card = text.includes("\n") ? "\n\n" : "";
    return card + link(oneLine(text), node.getAttribute("href"), base) + card;
  });
  rule(["img"], (_, node) => {
    const alt = oneLine(node.getAttribute("alt") ?? "");
    const linked = link(alt, node.getAttribute("src"), base);
    return linked === alt ? alt : `!${linked}`;
  });
  rule(STRUCK, (text) => `~~${text}~~`);
  rule(["sup"], (text) => `^${text}`);
  rule(["button", "label", "option"], (text) => `${text} `);
  return turndown;
}

/** What a node costs Turndown. Tables and code never go to it. */
function weigh(node: Child, weights: Map<Child, number>): number {
  if (typeof node === "string") return 1 + node.length / 200;
  const own = node.name === "pre" || TABLE_PARTS.test(node.name) ? BATCH : 1;
  const weight = node.children.reduce((sum, child) => sum + weigh(child, weights), own);
  weights.set(node, weight);
  return weight;
}

function fenced(pre: Tag): string {
  const code = flatten(pre, (tag) => (tag.name === "br" ? "\n" : "")).trimEnd();
  const fence = code.includes("```") ? "~~~~" : "```";
  return `${fence}\n${code}\n${fence}`;
}

/** Markdown in small pieces, each of which is cheap to make. */
function* pieces(tag: Tag, weights: Map<Child, number>, turndown: TurndownService, base: string): Generator<string> {
  if (tag.name === "pre") return yield `${fenced(tag)}\n\n`;
  if (isDataTable(tag)) {
    yield* tableLines(tag, base);
    return yield "\n";
  }
  let batch: Child[] = [];
  let [load, start] = [0, Number(tag.attributes.start) || 1];
  const flush = (): string => {
    const name = TABLE_PARTS.test(tag.name) ? "div" : tag.name;
    const html = toHtml({ name, attributes: { ...tag.attributes, start: String(start) }, children: batch });
    const blank = batch.every((child) => typeof child === "string" && !child.trim());
    const text = blank ? "" : turndown.turndown(html.replace(/\s+/g, " "));
    start += batch.filter((child) => typeof child !== "string").length;
    [batch, load] = [[], 0];
    return text && `${text}\n\n`;
  };
  for (const child of tag.children) {
    const weight = weights.get(child) ?? weigh(child, weights);
    if (load + weight >= BATCH) yield flush();
    if (weight < BATCH) {
      batch.push(child);
      load += weight;
    } else if (typeof child === "string") yield `${oneLine(child)}\n\n`;
    else {
      yield* pieces(child, weights, turndown, base);
      start++;
    }
  }
  yield flush();
}

/** Stops soon after `limit` characters. */
export async function toMarkdown(root: Tag, base: string, limit: number, signal: AbortSignal): Promise<string> {
  const weights = new Map<Child, number>();
  weigh(root, weights);
  let text = "";
  for (const piece of pieces(root, weights, await converter(base), base)) {
    text += piece;
    if (text.length > limit + 2) break;
    await breathe(signal);
  }
  return text.trim();
}
