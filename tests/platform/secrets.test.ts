import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createSecrets, loadSecret } from "@/lib/platform/secrets";

const secrets = createSecrets("the first secret");
const others = createSecrets("another secret");

function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), "errand-secret-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test.each(["", "sk-密钥"])("%j opens after a restart, and is never sealed the same way twice", (text) => {
  expect(createSecrets("the first secret").open(secrets.seal(text))).toBe(text);
  expect(secrets.seal(text)).not.toBe(secrets.seal(text));
});

test("a wrong secret is told apart from damage", () => {
  const cipher = secrets.seal("a provider's key");
  expect(() => others.open(cipher)).toThrow("another ERRAND_SECRET");
  expect(() => secrets.open(cipher.slice(0, -4))).toThrow("damaged");
  expect(() => secrets.open("plain text")).toThrow("damaged");
});

test("a derived key depends on the secret and the purpose alone", () => {
  expect(createSecrets("the first secret").derive("session")).toBe(secrets.derive("session"));
  expect(new Set([secrets.derive("session"), secrets.derive("claim"), others.derive("session")]).size).toBe(3);
});

test("the secret is generated once, for this user's eyes only", () => {
  const config = { secret: null, lastingDisk: true, dataDir: join(emptyFolder(), "new") };
  const secret = loadSecret(config);
  expect(secret).toHaveLength(43);
  expect(loadSecret(config)).toBe(secret);
  expect(readdirSync(config.dataDir)).toEqual(["secret"]);
  expect(statSync(join(config.dataDir, "secret")).mode & 0o777).toBe(0o600);
});

test("a secret that is set is not written down", () => {
  const dataDir = emptyFolder();
  expect(loadSecret({ secret: "from the settings", dataDir })).toBe("from the settings");
  expect(readdirSync(dataDir)).toEqual([]);
});

test("an emptied file is reported, not replaced", () => {
  const dataDir = emptyFolder();
  writeFileSync(join(dataDir, "secret"), "");
  expect(() => loadSecret({ secret: null, dataDir, lastingDisk: true })).toThrow("is empty");
});
