import { isTraversal, parse, type Selector, SelectorType } from "css-what";
import { parse as parseFormula } from "nth-check";
import { type Words, words } from "@/lib/platform/i18n";
import { clip } from "@/lib/platform/text";

const MAX_LENGTH = 1_000;
const MAX_PARTS = 100;
const MAX_NESTING = 2;
const PLAIN = /^((first|last|only)-(child|of-type)|root|empty|checked|disabled|enabled)$/;
const COUNTING = /^nth-(last-)?(child|of-type)$/;
const NESTING = /^(is|where|not|has)$/;

const INVALID = words("This is not a valid CSS selector", "不是有效的 CSS 选择器");
const TOO_LONG = words(`A selector may have at most ${MAX_LENGTH} characters`, `最多 ${MAX_LENGTH} 个字符`);
const TOO_COSTLY = words(
  `This selector is too costly: it may have ${MAX_PARTS} parts and ${MAX_NESTING} levels of nesting`,
  `过于复杂：最多 ${MAX_PARTS} 个部分、${MAX_NESTING} 层嵌套`,
);

function unsupported(name: string): Words {
  return words(`${clip(name, 40)} is not supported in a selector`, `不支持 ${clip(name, 40)}`);
}

function partsOf(list: Selector[][]): number {
  const inner = (part: Selector): number => ("data" in part && Array.isArray(part.data) ? partsOf(part.data) : 0);
  return list.flat().reduce((sum, part) => sum + 1 + inner(part), 0);
}

function partFault(part: Selector, depth: number): Words | null {
  if (part.type === SelectorType.PseudoElement) return unsupported(`::${part.name}`);
  if (part.type === SelectorType.Parent || part.type === SelectorType.ColumnCombinator) return INVALID;
  if ("namespace" in part && part.namespace !== null) return INVALID;
  if (part.type !== SelectorType.Pseudo) return null;
  const { name, data } = part;
  if (NESTING.test(name)) return Array.isArray(data) ? listFault(data, depth + 1, name === "has") : INVALID;
  if (PLAIN.test(name)) return data === null ? null : INVALID;
  if (name !== "contains" && !COUNTING.test(name)) return unsupported(`:${name}`);
  if (typeof data !== "string" || !data.trim()) return INVALID;
  if (COUNTING.test(name)) parseFormula(data);
  return null;
}

/** Only a relative selector, as in `:has(> b)`, may start with a combinator. */
function listFault(list: Selector[][], depth: number, relative: boolean): Words | null {
  if (depth > MAX_NESTING) return TOO_COSTLY;
  const dangles = (part: Selector | undefined): boolean => !part || isTraversal(part);
  if (list.length === 0 || list.some((parts) => dangles(parts.at(-1)) || (!relative && dangles(parts[0])))) {
    return INVALID;
  }
  return list.flat().reduce<Words | null>((fault, part) => fault ?? partFault(part, depth), null);
}

/** Why a selector cannot be used, if it cannot. Needs only the parser, so the engine stays unloaded until a page is read. */
export function selectorFault(selector: string): Words | null {
  if (selector.length > MAX_LENGTH) return TOO_LONG;
  try {
    const list = parse(selector);
    return partsOf(list) > MAX_PARTS ? TOO_COSTLY : listFault(list, 0, false);
  } catch {
    return INVALID;
  }
}
