import { breathe } from "@/lib/platform/slices";
import { oneLine } from "@/lib/platform/text";

/** An element, far lighter than a DOM's. `name` follows its ARIA role; `written` is its name in the source. */
export type Tag = { name: string; written?: string; attributes: Record<string, string>; children: Child[] };
export type Child = Tag | string;
/** `cut`: the page went past a limit, and the tree holds what came before. */
export type Tree = { root: Tag; cut: boolean };

const SLICE = 16_384;
const MAX_TAGS = 100_000;
const MAX_CHARACTERS = 1_000_000;
/** Tags below this depth are dropped and their text kept, so that walking the tree stays cheap. */
const MAX_DEPTH = 100;
/** The parser's work for each tag grows with the number that are open. */
const MAX_OPEN = 3_000;
const OPAQUE = new Set(["script", "style", "svg", "template", "iframe", "canvas", "textarea", "noframes"]);
const INLINE = /^(a|abbr|b|code|del|em|font|i|ins|mark|s|small|span|strike|strong|sub|sup|time|u)$/;
const ROLES = new Map(
  Object.entries({ table: "table", row: "tr", columnheader: "th", rowheader: "th", cell: "td", navigation: "nav" }),
);

export async function parseHtml(html: string, signal: AbortSignal): Promise<Tree> {
  const { Parser } = await import("htmlparser2");
  const root: Tag = { name: "div", attributes: {}, children: [] };
  const open = [root];
  let [tags, characters, cut] = [0, 0, false];

  const addText = (text: string): void => {
    const parent = open.at(-1) ?? root;
    if (cut || OPAQUE.has(parent.name)) return;
    const last = parent.children.at(-1);
    if (typeof last === "string") parent.children[parent.children.length - 1] = last + text;
    else parent.children.push(text);
    characters += text.trim().length;
    cut = characters > MAX_CHARACTERS;
  };
  const parser = new Parser({
    ontext: addText,
    onopentag(name, attributes) {
      const parent = open.at(-1) ?? root;
      cut ||= tags >= MAX_TAGS || open.length >= MAX_OPEN;
      if (cut || OPAQUE.has(parent.name) || (open.length > MAX_DEPTH && !OPAQUE.has(name))) {
        if (!INLINE.test(name)) addText(" ");
        open.push(parent);
        return;
      }
      const tag = { name: ROLES.get(attributes.role ?? "") ?? name, written: name, attributes, children: [] };
      tags++;
      parent.children.push(tag);
      open.push(tag);
    },
    onclosetag: () => void open.pop(),
  });
  for (let at = 0; at < html.length && !cut; at += SLICE) {
    parser.write(html.slice(at, at + SLICE));
    await breathe(signal);
  }
  parser.end();
  return { root, cut };
}

export function named(...names: string[]): (tag: Tag) => boolean {
  return (tag) => names.includes(tag.name);
}

export function classed(name: string): (tag: Tag) => boolean {
  return (tag) => tag.attributes.class?.split(/\s+/).includes(name) ?? false;
}

/** The outermost tags below `parent` that pass the test. */
export function findAll(parent: Tag, test: (tag: Tag) => boolean, found: Tag[] = []): Tag[] {
  for (const child of parent.children) {
    if (typeof child === "string") continue;
    if (test(child)) found.push(child);
    else findAll(child, test, found);
  }
  return found;
}

export function find(parent: Tag | undefined, test: (tag: Tag) => boolean): Tag | undefined {
  return parent && findAll(parent, test)[0];
}

export function without(tag: Tag, unwanted: (tag: Tag) => boolean): Tag {
  const kept = tag.children.filter((child) => typeof child === "string" || !unwanted(child));
  return { ...tag, children: kept.map((child) => (typeof child === "string" ? child : without(child, unwanted))) };
}

/** The text below a node, with blocks kept apart by `gap`. `show` may give a tag's text itself. */
export function flatten(node: Child, gap: (tag: Tag) => string, show?: (tag: Tag) => string | undefined): string {
  const parts: string[] = [];
  const walk = (child: Child): void => {
    const text = typeof child === "string" ? child : show?.(child);
    if (text !== undefined) parts.push(text);
    else if (typeof child !== "string") {
      if (child.children.length > 0) parts.push(gap(child));
      child.children.forEach(walk);
      parts.push(gap(child));
    }
  };
  walk(node);
  return parts.join("");
}

export function gapOf(tag: Tag): string {
  return INLINE.test(tag.name) ? "" : " ";
}

export function textOf(node: Child | undefined, show?: (tag: Tag) => string | undefined): string {
  return node === undefined ? "" : oneLine(flatten(node, gapOf, show));
}

function escapeHtml(text: string): string {
  return text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** HTML with only the attributes that the article finder and the Markdown writer read. */
export function toHtml(node: Child): string {
  if (typeof node === "string") return escapeHtml(node);
  // A stray body, form or plaintext tag would change how its neighbours are parsed.
  const plain = /^[a-z][a-z\d]*$/.test(node.name) && !/^(html|head|body|form|plaintext|xmp|noscript)$/.test(node.name);
  const name = plain ? node.name : "div";
  const attributes = ["class", "id", "href", "src", "alt", "start"]
    .map((key) => (node.attributes[key] ? ` ${key}="${escapeHtml(node.attributes[key].slice(0, 2_000))}"` : ""))
    .join("");
  return name === "br" ? "<br>" : `<${name}${attributes}>${node.children.map(toHtml).join("")}</${name}>`;
}

/** An http, https or mailto address that is short enough to use. */
export function absolute(href: string | undefined, base: string): string | null {
  if (!href || href.length > 2_000 || href.startsWith("#") || !URL.canParse(href, base)) return null;
  const url = new URL(href, base).href;
  return /^(https?|mailto):/.test(url) && url.length <= 2_000 ? url : null;
}
