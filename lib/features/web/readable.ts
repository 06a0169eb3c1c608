import { createHash } from "node:crypto";
import { slicesOf } from "@/lib/platform/slices";
import { STRUCK } from "./inline";
import { type Child, flatten, gapOf, named, type Tag } from "./tree";

/** `struck`: the tag, or one around it, is struck out. */
export type Match = { tag: Tag; struck: boolean };
type Strike = "none" | "due" | "done";

const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
/** One long word with a digit in it: a nonce, request id or timestamp. */
const TOKEN = /^(?=\D*\d)[\w+/=:.-]{10,}$/;
const ROWS = named("tr", "tbody", "thead", "tfoot");
const CELL = named("td", "th");
const STRUCK_TAG = named(...STRUCK);

const wrap = (name: string, children: Child[]): Tag => ({ name, attributes: {}, children });

export function isStruck(tag: Tag): boolean {
  const { style = "", class: classes = "" } = tag.attributes;
  return STRUCK_TAG(tag) || /line-through/i.test(style) || /(^|\s)line-through(\s|$)/.test(classes);
}

function isHidden({ attributes }: Tag): boolean {
  return "hidden" in attributes || /display: ?none|visibility: ?hidden/i.test(attributes.style ?? "");
}

/**
 * Puts into the text what a person sees from attributes: the label of an input button, and what is struck out, disabled
 * or hidden. Shops often change only that. Hidden text stays, since a tab of prices is one click away.
 */
export function spelledOut(parent: Tag, strike: Strike = "none"): Tag {
  const due = strike === "due" || (strike === "none" && isStruck(parent));
  // A mark between a table and its cells would be lost.
  const here = due && parent.name !== "table" && !ROWS(parent);
  const { type = "", value = "" } = parent.attributes;
  const button = parent.name === "input" && /^(submit|button)$/i.test(type);
  const hidden = isHidden(parent);
  const own = (button ? [value] : parent.children)
    .filter((child) => !(hidden && typeof child === "string" && TOKEN.test(child.trim())))
    .map((child) => (typeof child === "string" ? child : spelledOut(child, here ? "done" : due ? "due" : strike)));
  const children = here && own.some(hasText) ? [wrap("del", own)] : own;
  const state = hidden ? "(hidden) " : "disabled" in parent.attributes ? "(disabled) " : null;
  const name = button ? "button" : STRUCK_TAG(parent) ? "span" : parent.name;
  return { ...parent, name, children: state && own.some(hasText) ? [state, ...children] : children };
}

function hasText(node: Child): boolean {
  if (typeof node === "string") return /\S/.test(node);
  return node.name !== "noscript" && node.children.some(hasText);
}

/** The matches spelled out in one tag, each apart from the next, with rows in a table again. */
export function gathered(matches: Match[]): Tag {
  const all = wrap("div", []);
  for (const { tag, struck } of matches) {
    // Asked for by name, so it is no longer left out as part of the head.
    const shown = spelledOut(tag.name === "title" ? wrap("p", tag.children) : tag, struck ? "due" : "none");
    const last = all.children.at(-1);
    if (ROWS(tag) && typeof last === "object" && last.name === "table") last.children.push(shown);
    else all.children.push(wrap(ROWS(tag) ? "table" : "div", [shown]));
  }
  return all;
}

/** The characters that a person reads in a tag that was spelled out. An empty cell counts, since it moves its neighbours. */
export function wordsOf(root: Tag): string {
  const gap = (tag: Tag): string => (tag.name === "sup" ? "^" : gapOf(tag));
  return flatten(root, gap, (tag) => {
    if (tag.name === "img") return tag.attributes.alt ? ` ${tag.attributes.alt} ` : "";
    if (tag.name === "del") return wordsOf(wrap("span", tag.children)).replace(/\S/gu, "$&\u0336");
    return CELL(tag) && !tag.children.some((child) => typeof child !== "string" || child.trim()) ? "|" : undefined;
  });
}

export function isBlank(text: string): boolean {
  return !/[^\s\p{Default_Ignorable_Code_Point}]/u.test(text);
}

/** White space counts only between two digits, where it makes two numbers of one. */
export async function digestOf(text: string): Promise<string> {
  const hash = createHash("sha256");
  let digit = "";
  for await (const slice of slicesOf(text)) {
    const spaced = (digit + slice).replace(INVISIBLE, "").replace(/\s+/g, " ");
    hash.update(spaced.replace(/(?<!\d) | (?!\d)/g, "").slice(digit ? 1 : 0));
    digit = /\d ?$/.exec(spaced.slice(-2))?.[0] ?? "";
  }
  return hash.digest("hex");
}
