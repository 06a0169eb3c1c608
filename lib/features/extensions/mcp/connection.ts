// How a server is reached: as people type or paste it, as it is stored, and as much of it as may be shown.
import { jsonrepair } from "jsonrepair";
import { z } from "zod";
import { plain } from "@/lib/core/accounts/fields";
import { Refusal } from "@/lib/platform/errors";
import { parseInput } from "@/lib/platform/operation";

const Pairs = z.record(z.string(), z.string());
const Remote = z.object({
  url: z.string(),
  token: z.string().optional(),
  headers: Pairs,
  clientId: z.string().optional(),
  clientSecret: z.string().optional(),
});
const Local = z.object({ command: z.string(), args: z.array(z.string()), env: Pairs });

export const Connection = z.union([Remote, Local]);
export type Connection = z.infer<typeof Connection>;

const RESERVED =
  /^(host|content-.*|transfer-encoding|connection|upgrade|expect|te|trailer|keep-alive|proxy-.*|mcp-.*|accept)$/i;
const SECRET_NAME = /key|token|secret|pass|auth|cred|cookie|session|signature|^ak$/i;

const invalid = (en: string, zh: string): Refusal => new Refusal("invalid_input", en, zh);
const unquoted = (text: string): string => text.replace(/^(["'])(.*)\1$/s, "$2");

/** An object, or a `NAME=value` or `Name: value` on each line. */
function pairs(name: RegExp, value: RegExp, example: string): z.ZodType<Record<string, string>> {
  const entries = (given: unknown): unknown => {
    if (typeof given !== "string") return given && typeof given === "object" ? Object.entries(given) : given;
    const lines = given.split("\n").map((line) => line.trim().replace(/^export /, ""));
    return lines
      .filter((line) => line && !line.startsWith("#"))
      .map(
        (line) =>
          /^([^=:＝：]*)[=:＝：](.*)$/
            .exec(line)
            ?.slice(1)
            .map((part) => unquoted(part.trim())) ?? ["", ""],
      );
  };
  const Value = z.union([z.string(), z.number(), z.boolean()]).transform(String);
  const Pair = z.tuple([
    z.string().regex(name, `expected ${example}`),
    Value.pipe(z.string().max(10_000).regex(value, "holds a character that it cannot")),
  ]);
  return z.preprocess(entries, z.array(Pair).max(50)).transform((list) => Object.fromEntries(list));
}

const Key = z
  .string()
  .max(10_000)
  .transform(plain)
  .pipe(z.string().regex(/^[\x20-\x7e]*$/, "holds a character that a key cannot"));

/** An empty value removes what is stored, and an absent one keeps it. */
export const Given = z.object({
  url: z.string().max(4_000).optional(),
  token: Key.transform((text) => text.replace(/^bearer\s+/i, "")).optional(),
  headers: pairs(/^[\w-]{1,100}$/, /^[\x20-\x7e]*$/, "Name: value").optional(),
  clientId: Key.optional(),
  clientSecret: Key.optional(),
  /** A whole command line, unless `args` is given. */
  command: z.string().max(8_000).optional(),
  args: z.array(z.string().max(4_000)).max(100).optional(),
  env: pairs(/^[A-Za-z_]\w{0,99}$/, /^/, "NAME=value").optional(),
  /** One server, in the JSON that other programs keep under `mcpServers`. */
  config: z.string().max(50_000).optional(),
});
export type Given = z.infer<typeof Given>;

/** As a shell would split it, with nothing expanded. A backslash stays, as Windows paths need. */
function wordsOf(line: string): string[] {
  const text = line.replace(/[“”]/g, '"').replace(/\\\r?\n/g, " ");
  if (/["']/.test(text.replace(/"[^"]*"|'[^']*'/g, "")))
    throw invalid("command: a quotation mark is not closed.", "命令里有一个引号没有闭合。");
  const words = text.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

function urlOf(typed: string): string {
  const text = plain(typed);
  const local = /^(localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?(\/|$)/i.test(text);
  const url = URL.parse(text.includes("://") ? text : `${local ? "http" : "https"}://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || /\s/.test(text))
    throw invalid(
      "url: expected an address such as https://example.com/mcp.",
      "地址格式不对，应类似 https://example.com/mcp。",
    );
  if (url.username || url.password)
    throw invalid(
      "url: it may not hold a user name or password. Use a token or a header.",
      "地址中不能包含用户名或密码，请改用令牌或请求头。",
    );
  url.hash = "";
  return url.href;
}

/** What a pasted configuration says, and the name that it has there. */
export function pasted(config: string): Given & { name?: string } {
  let found: Record<string, unknown>;
  try {
    const text = config.trim().replace(/,$/, "");
    found = Object(JSON.parse(jsonrepair(text.startsWith("{") ? text : `{${text}}`)));
  } catch {
    throw invalid("config: it is not JSON.", "配置不是有效的 JSON。");
  }
  const isServer = (value: unknown): boolean =>
    ["url", "serverUrl", "httpUrl", "command"].some((key) => key in Object(value));
  const servers: [string | undefined, unknown][] = isServer(found)
    ? [[undefined, found]]
    : Object.entries(Object(found.mcpServers ?? found.servers ?? found)).filter(([, value]) => isServer(value));
  const [[name, server] = [], other] = servers;
  if (!server)
    throw invalid("config: it names no server with a url or a command.", "配置里没有带 url 或 command 的服务器。");
  if (other)
    throw invalid("config: it holds several servers. Add one at a time.", "配置里有多个服务器，请一次添加一个。");
  const { url, serverUrl, httpUrl, command, args, env, headers } = Object(server);
  return { ...parseInput(Given, { url: url ?? serverUrl ?? httpUrl, command, args, env, headers }), name };
}

/** What to store. A new address or command keeps none of the keys of the old. */
export function connectionOf(given: Given, before?: Connection): Connection {
  const [url, line] = [given.url?.trim(), given.command?.trim()];
  if (url && line) throw invalid("Give either url or command, not both.", "地址和命令只能填一个。");
  if (line || (!url && before && "command" in before)) {
    if (given.token || Object.keys(given.headers ?? {}).length > 0)
      throw invalid(
        "A command takes its keys in env, not as a token or headers.",
        "命令的密钥请填在环境变量里，而不是令牌或请求头。",
      );
    const old = before && "command" in before ? before : undefined;
    const words =
      line && !given.args ? wordsOf(line) : [line || (old?.command ?? ""), ...(given.args ?? old?.args ?? [])];
    const [command = "", ...args] = words;
    if (!command || /^-|^\w+=/.test(command))
      throw invalid(
        "command: it must start with a program. Variables go in env.",
        "命令必须以程序开头，变量请填在环境变量里。",
      );
    const same = old && JSON.stringify([old.command, ...old.args]) === JSON.stringify(words);
    return { command, args, env: given.env ?? (same ? old.env : {}) };
  }
  const old = before && "url" in before && (!url || urlOf(url) === before.url) ? before : undefined;
  if (!url && !old) throw invalid("Give a url, a command or a config.", "请填写地址、命令或配置。");
  const { token = old?.token, headers = old?.headers ?? {}, clientId = old?.clientId } = given;
  const { clientSecret = clientId === old?.clientId ? old?.clientSecret : undefined } = given;
  const reserved = Object.keys(headers).find((name) => RESERVED.test(name));
  if (reserved) throw invalid(`headers: ${reserved} cannot be set.`, `不能设置请求头 ${reserved}。`);
  return {
    url: old?.url ?? urlOf(url ?? ""),
    token: token || undefined,
    headers,
    clientId: clientId || undefined,
    clientSecret: clientSecret || undefined,
  };
}

/** Both reach the same server. */
export function samePlace(a: Connection, b: Connection): boolean {
  const place = (each: Connection): string => ("url" in each ? each.url : JSON.stringify([each.command, each.args]));
  return place(a) === place(b);
}

const looksLikeKey = (text: string): boolean => /^(?=.*\d)(?=.*[a-z])[\w+=.-]{20,}$/i.test(text);

function keysInUrl(text: string): string[] {
  const url = text.includes("://") ? URL.parse(text) : null;
  if (!url) return [];
  const query = url.search
    .slice(1)
    .split("&")
    .map((pair) => pair.split(/=(.*)/));
  return [
    url.password,
    ...url.pathname.split("/").filter(looksLikeKey),
    ...query.flatMap(([name = "", value = ""]) => (SECRET_NAME.test(name) || looksLikeKey(value) ? value : [])),
  ];
}

const keysInPair = ([name, value]: [string, string]): string[] =>
  (SECRET_NAME.test(name) && !/^[/~]/.test(value)) || looksLikeKey(value)
    ? [value.replace(/^(bearer|basic)\s+/i, "")]
    : keysInUrl(value);

/** The values that may be keys. Not every variable is one: hiding a folder's path would spoil each result. */
export function keysIn(connection: Connection): string[] {
  const found =
    "url" in connection
      ? [
          connection.token,
          connection.clientSecret,
          ...keysInUrl(connection.url),
          ...Object.entries(connection.headers).flatMap(keysInPair),
        ]
      : [
          ...Object.entries(connection.env).flatMap(keysInPair),
          ...connection.args.flatMap((arg, index, all) => {
            const [, name, value] = /^([\w-]+)(?:=|: ?(?!\/\/))(.*)$/s.exec(arg) ?? [];
            const flag = all[index - 1]?.startsWith("-") && !arg.startsWith("-") ? all[index - 1] : "";
            return keysInPair([name ?? flag ?? "", value ?? arg]);
          }),
        ];
  return found.filter((value): value is string => value !== undefined && value.length >= 6);
}

/** Its address or command line, without the keys. */
export function whereOf(connection: Connection): string {
  const whole =
    "url" in connection
      ? connection.url
      : [connection.command, ...connection.args].map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(" ");
  return keysIn(connection).reduce((rest, key) => rest.replaceAll(key, "…"), whole);
}
