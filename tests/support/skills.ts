import { zipSync } from "fflate";

export const skillText = (name: string, { head = "", body = `Steps of ${name}.`, about = `About ${name}` } = {}) =>
  `---\nname: ${name}\ndescription: ${about}\n${head && `${head}\n`}---\n\n${body}\n`;

/** `link` makes it a symbolic link to that path. */
export function zipOf(files: Record<string, string | Uint8Array | { link: string }>) {
  const members = Object.entries(files).map(([path, content]) => [
    path,
    typeof content === "object" && "link" in content
      ? [Buffer.from(content.link), { os: 3, attrs: 0o120777 * 0x10000 }]
      : Buffer.from(content),
  ]);
  return Buffer.from(zipSync(Object.fromEntries(members)));
}
