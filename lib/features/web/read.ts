import { STATUS_CODES } from "node:http";
import { decodeText } from "@/lib/platform/charset";
import type { Clock } from "@/lib/platform/clock";
import type { Refusal } from "@/lib/platform/errors";
import type { Fetch } from "@/lib/platform/http/port";
import { breathe } from "@/lib/platform/slices";
import { clip, storable } from "@/lib/platform/text";
import { articleOf, contentOf } from "./article";
import { failure, readBody, USER_AGENT, visit } from "./download";
import { toMarkdown } from "./markdown";
import { absolute, find, findAll, named, parseHtml, type Tag, textOf } from "./tree";
import { isPartlyGated, type Wall, wallOf, wallRefusal } from "./walls";

type Page = { title?: string; text: string; notes: string[]; wall?: Wall | null };

const SECONDS = 20;
const MAX_TEXT_BYTES = 512 * 1024;
const HEADERS = {
  "user-agent": USER_AGENT,
  accept: "text/html,application/xhtml+xml,application/json;q=0.9,text/*;q=0.8,*/*;q=0.5",
};
const TEXT = /^text\/|[/+-](json|ndjson|jsonl|xml|yaml|toml|csv|javascript)$/;
const UNTYPED = /^$|octet-stream$/;

/** Models drop the scheme, and people paste addresses inside brackets or type them full-width. */
function urlOf(typed: string): URL {
  const text = typed.trim().replace(/^<(.*)>$/, "$1");
  const plain = text.replace(/^[^?#]{0,5}：[/／]{2}/, (scheme) => scheme.normalize("NFKC"));
  const url = /^[a-z][a-z\d+.-]*:(?!\d)/i.test(plain) ? plain : `https://${plain.replace(/^\/\//, "")}`;
  if (/^\/[^/]/.test(plain) || !URL.canParse(url)) {
    throw failure(
      "That is not a URL. Give a whole address, starting with https://.",
      "这不是网址。请给出以 https:// 开头的完整地址。",
    );
  }
  return new URL(url);
}

function unsupported(type: string): Refusal {
  return failure(
    `Unsupported content type: ${type}. Only HTML, JSON and text can be read.`,
    `不支持的内容类型：${type}。只能读取 HTML、JSON 和文本。`,
  );
}

function httpFailure(status: number): Refusal {
  const name = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  return failure(`The site answered ${name}, so the page was not read.`, `网站返回了 ${name}，因此没有读取页面。`);
}

function refreshTarget(root: Tag, base: string): string | null {
  const refresh = find(root, (tag) => tag.attributes["http-equiv"]?.toLowerCase() === "refresh");
  return absolute(/url ?= ?['"]?([^'"]+)/i.exec(refresh?.attributes.content ?? "")?.[1], base);
}

async function readHtml(html: string, url: string, signal: AbortSignal): Promise<Page> {
  const { root, cut } = await parseHtml(html, signal);
  const base = absolute(find(root, named("base"))?.attributes.href, url) ?? url;
  const social = findAll(root, named("meta")).find((tag) => tag.attributes.property === "og:title");
  const title = clip(
    textOf(find(root, named("title"))) || textOf(social?.attributes.content ?? find(root, named("h1"))),
    300,
  );
  await breathe(signal);
  const content = contentOf(root);
  await breathe(signal);
  const target = refreshTarget(root, base);
  const notes = [
    target && `The page forwards to ${target}`,
    cut && "The page is too long or too deeply nested; only its first part was read.",
    isPartlyGated(content) && "Part of this page may be behind a login wall.",
  ].filter((note) => typeof note === "string");
  const wall = wallOf(root, content, title);
  await breathe(signal);
  const text = await toMarkdown((await articleOf(content, signal)) ?? content, base, MAX_TEXT_BYTES, signal);
  return { title, text, notes, wall: wall === "script" && (target || cut) ? null : wall };
}

/** Many APIs write Chinese as \u escapes, which a model reads badly. Parsing the JSON would round its long numbers. */
function unescaped(json: string): string {
  const reachable = json.slice(0, (MAX_TEXT_BYTES + 1) * "\\u0000".length);
  return reachable.replace(/\\\\|\\u(?!00[0-9])([\da-f]{4})/gi, (match, hex?: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : match,
  );
}

async function readResponse(response: Response, signal: AbortSignal): Promise<Page> {
  const declared = response.headers.get("content-type") ?? "";
  const type = /^[\w.+-]{1,30}\/[\w.+-]{1,80}/.exec(declared.toLowerCase())?.[0] ?? "";
  if (!TEXT.test(type) && !UNTYPED.test(type)) throw unsupported(type);
  const bytes = await readBody(response);
  const start = decodeText(bytes.subarray(0, 1_024), { declared }).trimStart();
  if (start.startsWith("%PDF-")) throw unsupported("application/pdf");
  if (UNTYPED.test(type) && /[^\P{Cc}\s\x7f-\x9f]/u.test(start)) throw unsupported(type || "binary data");
  // Many servers call their JSON text/html.
  const json = /^(\{\s*"|\[\s*[{["\d])/.test(start) && !/<(html|body)[\s>]/i.test(start);
  const html = type.includes("html") ? !json : UNTYPED.test(type) && /^<(?!\?xml)/.test(start);
  const text = decodeText(bytes, { declared, html: html || type.endsWith("xml") });
  if (html) return readHtml(text, response.url, signal);
  return { text: json || type.endsWith("json") ? unescaped(text) : text, notes: [] };
}

function render({ title, text, notes }: Page, url: string): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_TEXT_BYTES));
  const all = read < text.length ? [...notes, "The text was cut at the limit of 512 KB."] : notes;
  const head = [...(title ? [`# ${title}`] : []), `Source: ${url}`, ...all.map((note) => `Note: ${note}`)];
  return storable(`${head.join("\n")}\n\n${text.slice(0, read).trimEnd() || "(The page has no text.)"}`);
}

/** A page as Markdown under its title and source. Refusals never quote the page, since they are not marked as data. */
export async function readPage(fetch: Fetch, clock: Clock, typed: string, stop: AbortSignal): Promise<string> {
  const url = urlOf(typed);
  return visit({ clock, host: url.host, seconds: SECONDS, signal: stop }, async (signal) => {
    const response = await fetch(url, { headers: HEADERS, signal });
    const { status } = response;
    if (status === 401) throw wallRefusal("login");
    if (response.headers.get("cf-mitigated") === "challenge") throw wallRefusal("captcha");
    if (!response.ok) {
      const page = [403, 429, 503].includes(status) ? await readResponse(response, signal).catch(() => null) : null;
      throw page?.wall && page.wall !== "script" ? wallRefusal(page.wall) : httpFailure(status);
    }
    const page = await readResponse(response, signal);
    if (page.wall) throw wallRefusal(page.wall);
    return render(page, response.url);
  });
}
