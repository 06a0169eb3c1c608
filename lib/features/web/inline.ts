import { absolute, findAll, named, type Tag, textOf } from "./tree";

export const STRUCK = ["del", "s", "strike"];
/** A short link can become a long address, so a line with more than this keeps only their words. */
const MAX_LINKS = 200;

export function link(text: string, href: string | null | undefined, base: string): string {
  const url = text ? absolute(href ?? undefined, base) : null;
  return url ? `[${text}](${url.replaceAll("(", "%28").replaceAll(")", "%29")})` : text;
}

/** The Markdown of each tag of one line. An old price stays struck out, and a footnote mark does not become one more digit. */
export function inline(line: Tag[], base: string): string[] {
  const linked = line.flatMap((tag) => findAll(tag, named("a"))).length <= MAX_LINKS;
  return line.map((tag) => inlineOne(tag, linked ? base : null));
}

function inlineOne(parent: Tag, base: string | null): string {
  return textOf(parent, (tag) => {
    if (tag === parent) return undefined;
    if (tag.name === "img") return tag.attributes.alt?.slice(0, 200) ?? "";
    if (tag.name === "a") return base ? link(inner(tag), tag.attributes.href, base) : inner(tag);
    if (tag.name === "sup") return `^${textOf(tag)}`;
    return named(...STRUCK)(tag) ? `~~${textOf(tag)}~~` : undefined;
  });
}

function inner(anchor: Tag): string {
  return textOf(anchor) || textOf(anchor, (tag) => tag.attributes.alt?.slice(0, 200));
}
