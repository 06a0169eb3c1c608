import { absolute, named, type Tag, textOf } from "./tree";

export const STRUCK = ["del", "s", "strike"];

export function link(text: string, href: string | null | undefined, base: string): string {
  const url = text ? absolute(href ?? undefined, base) : null;
  return url ? `[${text}](${url.replaceAll("(", "%28").replaceAll(")", "%29")})` : text;
}

/** One line of Markdown. An old price stays struck out, and a footnote mark does not become one more digit. */
export function inline(parent: Tag, base: string): string {
  return textOf(parent, (tag) => {
    if (tag === parent) return undefined;
    if (tag.name === "img") return tag.attributes.alt?.slice(0, 200) ?? "";
    if (tag.name === "a") return link(inner(tag), tag.attributes.href, base);
    if (tag.name === "sup") return `^${textOf(tag)}`;
    return named(...STRUCK)(tag) ? `~~${textOf(tag)}~~` : undefined;
  });
}

function inner(anchor: Tag): string {
  return textOf(anchor) || textOf(anchor, (tag) => tag.attributes.alt?.slice(0, 200));
}
