import type { Options } from "css-select";
import nthCheck from "nth-check";
import { breathe } from "@/lib/platform/slices";
import { failure } from "./download";
import { isStruck, type Match } from "./readable";
import { find, findAll, named, type Tag, textOf } from "./tree";

/** A tag that knows its place. `among`: how many of its siblings, itself included, have each name. */
type Placed = Match & {
  name: string;
  parent: Placed | null;
  children: Placed[];
  index: number;
  indexOfType: number;
  among: Map<string, number>;
};

/** A step is one look at an element. One element is tested in one go, so it has a limit of its own. */
const MAX_STEPS = 30_000_000;
const MAX_STEPS_AT_ONCE = 1_000_000;
const STEPS_A_BREATH = 200_000;
const CHARACTERS_A_STEP = 16;

const nameOf = (tag: Tag): string => tag.written ?? tag.name;
const tagsIn = (tag: Tag): Tag[] => tag.children.filter((child) => typeof child !== "string");
const implied = (name: string, children: Tag["children"]): Tag => ({ name, attributes: {}, children });

/** A browser puts rows into a tbody, and its developer tools then name that in a selector. */
function withTbody(tag: Tag): Tag[] {
  if (nameOf(tag) !== "table") return tagsIn(tag);
  const children: Tag[] = [];
  let body: Tag | null = null;
  for (const child of tagsIn(tag)) {
    if (nameOf(child) !== "tr") body = null;
    else if (body) body.children.push(child);
    else body = implied("tbody", [child]);
    if (!body || body.children.length === 1) children.push(body ?? child);
  }
  return children;
}

/** A browser also supplies the html, head and body that a page leaves out. */
function withBody(root: Tag): Tag {
  const html = find(root, named("html")) ?? implied("html", root.children);
  if (find(html, named("body"))) return find(root, named("html")) ? root : implied("div", [html]);
  const inHead = named("head", "title", "meta", "link", "base");
  const head = find(html, named("head")) ?? implied("head", findAll(html, inHead));
  const body = html.children.filter((child) => typeof child === "string" || !inHead(child));
  return implied("div", [{ ...html, children: [head, implied("body", body)] }]);
}

function place(tags: Tag[], parent: Placed | null, childrenOf: (tag: Tag) => Tag[]): Placed[] {
  if (tags.length === 0) return [];
  const among = new Map<string, number>();
  return tags.map((tag, index) => {
    const name = nameOf(tag);
    const struck = Boolean(parent?.struck) || isStruck(tag);
    const placed: Placed = { tag, name, parent, children: [], index, indexOfType: among.get(name) ?? 0, among, struck };
    among.set(name, placed.indexOfType + 1);
    placed.children = place(childrenOf(tag), placed, childrenOf);
    return placed;
  });
}

/** Every way in which the engine can look at the tree goes through `spend`. */
function engineOptions(top: Placed[], spend: <T>(value: T, steps?: number) => T): Options<Placed, Placed> {
  const siblings = (node: Placed): Placed[] => node.parent?.children ?? top;
  const read = (text: string | undefined): string | undefined =>
    spend(text, 1 + (text?.length ?? 0) / CHARACTERS_A_STEP);
  const text = (node: Placed): string => read(textOf(node.tag, () => spend(undefined, 10))) ?? "";
  const attribute = ({ tag }: Placed, name: string): string | undefined =>
    read(Object.hasOwn(tag.attributes, name) ? tag.attributes[name] : undefined);
  // The engine's own versions count the siblings again for each of them.
  const checks = new Map<string, (index: number) => boolean>();
  const nth = (position: (node: Placed) => number) => (node: Placed, formula?: string | null) => {
    const check = checks.get(formula ?? "") ?? nthCheck(formula ?? "");
    checks.set(formula ?? "", check);
    return spend(check(position(node)));
  };
  return {
    pseudos: {
      "nth-child": nth((node) => node.index),
      "nth-last-child": nth((node) => siblings(node).length - 1 - node.index),
      "nth-of-type": nth((node) => node.indexOfType),
      "nth-last-of-type": nth((node) => (node.among.get(node.name) ?? 1) - 1 - node.indexOfType),
      empty: (node) => node.children.length === 0 && !text(node),
    },
    adapter: {
      isTag: (_node): _node is Placed => spend(true),
      equals: (one, other) => spend(one === other),
      getName: (node) => spend(node.name),
      getParent: (node) => spend(node.parent),
      getChildren: (node) => spend(node.children, 1 + node.children.length),
      getSiblings: siblings,
      prevElementSibling: (node) => spend(siblings(node)[node.index - 1] ?? null),
      getAttributeValue: attribute,
      hasAttrib: (node, name) => attribute(node, name) !== undefined,
      getText: text,
      removeSubsets: (nodes) => nodes,
    },
  };
}

async function search(top: Placed[], selector: string, signal: AbortSignal): Promise<Match[]> {
  const { compile } = await import("css-select");
  let [steps, breathed] = [0, 0];
  const spend = <T>(value: T, cost = 1): T => {
    steps += cost;
    if (steps <= MAX_STEPS && steps - breathed <= MAX_STEPS_AT_ONCE) return value;
    throw failure("The selector takes too much work on this page.", "这个选择器在该页面上的开销过大。");
  };
  const matches = compile(selector, engineOptions(top, spend));
  const found: Match[] = [];
  const waiting = top.toReversed();
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if (matches(node)) found.push(node);
    else for (const child of node.children.toReversed()) waiting.push(child);
    if (steps - breathed < STEPS_A_BREATH) continue;
    breathed = steps;
    await breathe(signal);
  }
  return found;
}

/** The outermost matches in the page as a browser builds it or, if there are none, as it is written. */
export async function select(root: Tag, selector: string, signal: AbortSignal): Promise<Match[]> {
  const found = await search(place(tagsIn(withBody(root)), null, withTbody), selector, signal);
  await breathe(signal);
  return found.length > 0 ? found : search(place(tagsIn(root), null, tagsIn), selector, signal);
}
