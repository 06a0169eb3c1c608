import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export type Route = { method: string; path: string; page: boolean };

/** "(main)/tasks/[id]/page.tsx" is served at "/tasks/[id]". */
export function pathOf(file: string): string {
  const folders = file.split(/[\\/]/).slice(0, -1);
  return `/${folders.filter((name) => !name.startsWith("(")).join("/")}`;
}

/** Every page, and every method of every route handler, as the app/ folder has them. */
export function findRoutes(): Route[] {
  return readdirSync("app", { recursive: true, encoding: "utf8" })
    .filter((file) => !/(^|[\\/])_/.test(file))
    .sort()
    .flatMap((file): Route[] => {
      const path = pathOf(file);
      if (/(^|[\\/])page\.tsx?$/.test(file)) return [{ method: "GET", path, page: true }];
      if (!/(^|[\\/])route\.tsx?$/.test(file)) return [];
      const exports = readFileSync(join("app", file), "utf8").match(/^export (\{[^}]*\}|.*)/gm) ?? [];
      const methods = new Set(exports.join().match(/\b(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\b/g));
      if (methods.size === 0) throw new Error(`app/${file} exports no method that this can see`);
      return [...methods].map((method) => ({ method, path, page: false }));
    });
}
