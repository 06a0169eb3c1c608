import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { loadConfig, secretsIn } from "@/lib/platform/config";

test("with nothing set, it serves this machine alone from the home folder", () => {
  expect(loadConfig({})).toMatchObject({
    port: 3000,
    host: "127.0.0.1",
    dataDir: join(homedir(), ".errand"),
    databaseUrl: null,
    defaultModel: null,
    inngest: null,
    longLived: true,
    demo: false,
  });
});

test("an empty value is no value", () => {
  expect(loadConfig({ PORT: "", DATABASE_URL: " ", ERRAND_SECRET: '""', https_proxy: "" })).toEqual(loadConfig({}));
});

test.each([
  [{ PORT: " ８０８０\r" }, { port: 8080 }],
  [{ PORT: '"8080"' }, { port: 8080 }],
  [{ ERRAND_SANDBOX: "Just-Bash" }, { sandbox: "just-bash" }],
  [{ ERRAND_BROWSER_URL: "127.0.0.1:9222" }, { browser: { url: "http://127.0.0.1:9222" } }],
  [{ VERCEL: "1" }, { longLived: false }],
  [{ AWS_LAMBDA_FUNCTION_NAME: "errand" }, { longLived: false }],
  [{ HOST: "[::1]" }, { host: "::1" }],
  [{ ERRAND_DATA_DIR: "~/我的 数据" }, { dataDir: join(homedir(), "我的 数据") }],
  [{ ERRAND_DATA_DIR: "data" }, { dataDir: resolve("data") }],
  [{ ERRAND_PUBLIC_URL: "Errand.Example.com/" }, { publicUrl: "https://errand.example.com" }],
  [{ ERRAND_PUBLIC_URL: "192.168.1.5:3000" }, { publicUrl: "http://192.168.1.5:3000" }],
  [
    { ERRAND_ALLOW_HOSTS: "NAS.local，127.0.0.1：8080; http://wiki:80/ ::1," },
    { allowHosts: ["nas.local", "127.0.0.1:8080", "wiki:80", "[::1]"] },
  ],
  [{ https_proxy: "127.0.0.1:7890" }, { proxy: { httpsProxy: "http://127.0.0.1:7890" } }],
  [{ HTTPS_PROXY: "socks5://127.0.0.1:1080" }, { proxy: { httpsProxy: "socks5://127.0.0.1:1080" } }],
  [{ no_proxy: ".cn", NO_PROXY: ".com" }, { proxy: { noProxy: ".cn" } }],
  [{ OPENAI_API_KEY: "for-another-program" }, { defaultModel: null }],
  [{ OPENAI_MODEL: "m" }, { defaultModel: { baseUrl: "https://api.openai.com/v1", apiKey: null, price: null } }],
  [
    { OPENAI_MODEL: "m", OPENAI_BASE_URL: "localhost:11434/v1/", ERRAND_MODEL_PRICE: "$0.27， $1.10" },
    { defaultModel: { baseUrl: "http://localhost:11434/v1", price: { input: 0.27, output: 1.1 } } },
  ],
  [{ OPENAI_MODEL: "m", ERRAND_MODEL_PRICE: "0,0" }, { defaultModel: { price: { input: 0, output: 0 } } }],
  [
    { ERRAND_DEMO: "Yes", ERRAND_LOG_LEVEL: "DEBUG" },
    { demo: true, logLevel: "debug" },
  ],
])("%j is read as meant", (env, config) => {
  expect(loadConfig(env)).toMatchObject(config);
});

test.each([
  ["PORT", "70000"],
  ["PORT", "80a"],
  ["HOST", "localhost:3000"],
  ["DATABASE_URL", "mysql://root:hunter2@db/errand"],
  ["ERRAND_PUBLIC_URL", "ftp://files.test"],
  ["ERRAND_ADMIN_TOKEN", "two words"],
  ["ERRAND_SECRET", "hunter2"],
  ["ERRAND_ALLOW_HOSTS", "*.local"],
  ["ERRAND_ALLOW_HOSTS", "nas:99999"],
  ["ERRAND_MODEL_PRICE", "1.5"],
  ["ERRAND_MODEL_PRICE", "-1,2"],
  ["ERRAND_MODEL_PRICE", "0,5 2"],
  ["HTTPS_PROXY", "http://me:hunter2@"],
  ["INNGEST_SIGNING_KEY", "signkey-alone"],
  ["ERRAND_INNGEST_CONCURRENCY", "2"],
  ["ERRAND_LOG_LEVEL", "loud"],
  ["ERRAND_FILES", "ftp"],
  ["ERRAND_SANDBOX", "none"],
  ["ERRAND_BROWSER_URL", "ftp://browser.test/?token=hunter2"],
  ["ERRAND_TIME_LIMIT", "5m"],
  ["ERRAND_TIME_LIMIT", "9"],
  ["ERRAND_LOST_SECRET", "true"],
])("%s=%s is refused in one line that names it and does not echo it", (name, value) => {
  const load = () => loadConfig({ [name]: value });
  expect(load).toThrow(new RegExp(`^.*${name}.*$`));
  expect(load).not.toThrow(value);
});

test("a hosted browser's address keeps its key, and is a secret", () => {
  const url = "wss://browser.test/chromium?token=hunter2";
  const config = loadConfig({ ERRAND_BROWSER_URL: url });
  expect(config.browser.url).toBe(url);
  expect(secretsIn(config)).toContain(url);
});

test("the time limit is the route's, unless it is set to one that the host can grant", () => {
  expect(loadConfig({ VERCEL: "1" }).timeLimitMs).toBe(300_000);
  expect(loadConfig({ ERRAND_DATA_DIR: tmpdir() }).timeLimitMs).toBe(7_200_000);
  expect(loadConfig({ ERRAND_TIME_LIMIT: "900" }).timeLimitMs).toBe(900_000);
  expect(() => loadConfig({ ERRAND_TIME_LIMIT: "900", VERCEL: "1" })).toThrow("300 at most on Vercel");
});
