import { digestOf } from "@/lib/adapters/mcp/listing";
import type { Connection } from "./connection";

export const PREFIX = "mcp_";
/** Every provider takes this many letters, digits and underscores. */
const NAME_LENGTH = 64;
const SLUG_LENGTH = 16;
const FILLER =
  /^(mcp|server|www|api|app|com|net|org|dev|io|ai|cn|co|latest|index|dist|build|main|js|mjs|py|stdio|run|modelcontextprotocol)$/;

export const prefixOf = (slug: string): string => `${PREFIX}${slug}_`;

/** A name for a server that was given none, from its host or its package. */
export function nameFor(connection: Connection): string {
  const source =
    "url" in connection
      ? new URL(connection.url).hostname
      : (connection.args.find((arg) => /mcp|server/i.test(arg) && !arg.includes("=")) ?? connection.command);
  const words = source
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter((word) => /^[a-z]/.test(word) && !FILLER.test(word));
  return ("url" in connection ? words[0] : words.at(-1))?.slice(0, SLUG_LENGTH) ?? "local";
}

/** It has no underscore, so that no server's prefix starts another's. */
export function slugOf(name: string): string {
  const plain = name.normalize("NFKD").toLowerCase();
  return plain.replace(/[^a-z0-9]/g, "").slice(0, SLUG_LENGTH);
}

export function slugFor(name: string, connection: Connection, taken: string[]): string {
  const base = slugOf(name) || nameFor(connection);
  let slug = base;
  for (let count = 2; taken.includes(slug); count++) slug = `${base}${count}`;
  return slug;
}

/** In lower case, as lists are. */
export function toolName(slug: string, remoteName: string, taken: ReadonlySet<string>): string {
  const words =
    remoteName
      .replace(/([a-z0-9])([A-Z])/g, "$1_$2")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const name = prefixOf(slug) + words.join("_");
  if (words.length > 0 && name.length <= NAME_LENGTH && !taken.has(name)) return name;
  for (let salt = 0; ; salt++) {
    const marked = `${name.slice(0, NAME_LENGTH - 7).replace(/_+$/, "")}_${digestOf([remoteName, salt]).slice(0, 6)}`;
    if (!taken.has(marked)) return marked;
  }
}
