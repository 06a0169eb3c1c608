// `npm run db:diff -- <name>` writes the migration that the schema calls for; with `--check`, needing one is a failure.
// It uses Prisma's WebAssembly engine, because the native one is a download that not every network allows.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { PGlite } from "@electric-sql/pglite";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import { PrismaPGlite } from "pglite-prisma-adapter";
import { readMigrations } from "@/lib/platform/db/migrate";

async function loadEngine() {
  const url = new URL("schema_engine_bg.wasm", import.meta.resolve("@prisma/schema-engine-wasm/schema_engine_bg"));
  const { instance } = await WebAssembly.instantiate(readFileSync(url), { "./schema_engine_bg.js": bindings });
  bindings.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
  return bindings.SchemaEngine;
}

async function missingSql() {
  const db = await PGlite.create();
  for (const { sql } of readMigrations()) await db.exec(sql);
  const files = readdirSync("prisma/schema")
    .filter((name) => name.endsWith(".prisma"))
    .map((path) => ({ path, content: readFileSync(`prisma/schema/${path}`, "utf8") }));
  const engine = await (await loadEngine()).new(
    { datamodels: files.map(({ path, content }) => [path, content]) },
    () => {},
    bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(db)),
  );
  const { exitCode, stdout } = await engine.diff({
    from: { tag: "schemaDatasource", files, configDir: "." },
    to: { tag: "schemaDatamodel", files },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode === 0 ? null : `${stdout.trim()}\n`;
}

const [name = ""] = process.argv.slice(2);
if (!/^(--check|\w[\w-]*)$/.test(name)) {
  console.error("Usage: npm run db:diff -- <name of the new migration> | --check");
  process.exit(2);
}
const sql = await missingSql();
if (sql === null) {
  console.log("The migrations match the schema.");
} else if (name === "--check") {
  console.error(`${sql}\nThe schema needs the migration above. Write it with: npm run db:diff -- <name>`);
  process.exit(1);
} else {
  const folder = `prisma/migrations/${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}_${name}`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/migration.sql`, sql);
  console.log(`Wrote ${folder}/migration.sql`);
}
process.exit(0);
