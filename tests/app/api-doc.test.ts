import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { findRoutes } from "../support/routes";

const PREFIX = "/api/v1";

test("docs/api.md has one row for each route, and no other", () => {
  const served = findRoutes()
    .filter(({ path }) => path.startsWith(PREFIX) && !path.includes("[...unknown]"))
    .map(({ method, path }) => `${method} ${path.slice(PREFIX.length)}`)
    .map((route) => route.replace(/\[\.\.\.(\w+)\]/g, "*$1").replace(/\[(\w+)\]/g, ":$1"));
  const listed = readFileSync("docs/api.md", "utf8").match(/(?<=^\| `)[A-Z]+ \/[^`]*/gm) ?? [];
  expect(served).toContain("POST /tasks/:id/stop");
  expect(listed.toSorted()).toEqual(served.toSorted());
});
