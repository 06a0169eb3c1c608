import { z } from "zod";
import { USER_AGENT } from "./download";
import { absolute, classed, find, findAll, named, parseHtml, type Tag, textOf, without } from "./tree";

export const SERVICE_NAMES = ["duckduckgo", "bing", "searxng", "tavily", "brave", "bocha"] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];
export type Hit = { title: string; url: string; snippet: string };
/** An empty list means that the service found nothing. The words name why it did not search. */
export type Answer = Hit[] | "challenge" | "unknown_format" | "engines_down";

type Service = {
  label: string;
  baseUrl: string | null;
  needsKey: boolean;
  seconds: number;
  request(query: string, key: string): { path: string; headers: Record<string, string>; body?: string };
  answer(body: string, url: string, signal: AbortSignal): Promise<Answer>;
};

export const MAX_HITS = 8;
const BROWSER = { "user-agent": USER_AGENT, accept: "text/html" };
const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

function post(path: string, key: string, body: object): ReturnType<Service["request"]> {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  return { path, headers, body: JSON.stringify(body) };
}

function parseJson<T>(schema: z.ZodType<T>, body: string): T | undefined {
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

/** A result page with no hit must say so itself; otherwise it is a challenge, or its layout has changed. */
function scraped(root: Tag, hits: Hit[], empty: RegExp, challenge: RegExp): Answer {
  const marked = (mark: RegExp): boolean =>
    Boolean(find(root, ({ attributes }) => mark.test(`${attributes.id} ${attributes.class}`)));
  if (hits.length > 0) return hits;
  if (marked(challenge)) return "challenge";
  return marked(empty) ? [] : "unknown_format";
}

function hitOf(anchor: Tag | undefined, snippet: string, base: string, unwrap: (url: URL) => string | null): Hit[] {
  const href = absolute(anchor?.attributes.href, base);
  return href ? [{ title: textOf(anchor), url: unwrap(new URL(href)) ?? href, snippet }] : [];
}

function unwrapBing({ pathname, searchParams }: URL): string | null {
  const target = searchParams.get("u");
  return pathname === "/ck/a" && target?.startsWith("a1") ? Buffer.from(target.slice(2), "base64url").toString() : null;
}

const Results = z.object({
  results: z.array(z.object({ title: Text, url: Text, content: Text })),
  unresponsive_engines: z.array(z.unknown()).default([]),
});

async function listed(body: string): Promise<Answer> {
  const reply = parseJson(Results, body);
  if (!reply) return "unknown_format";
  if (reply.results.length === 0 && reply.unresponsive_engines.length > 0) return "engines_down";
  return reply.results.map(({ title, url, content }) => ({ title, url, snippet: content }));
}

const Brave = z.object({
  type: z.literal("search"),
  web: z.object({ results: z.array(z.object({ title: Text, url: Text, description: Text })) }).nullish(),
});

const BochaPage = z.object({ name: Text, url: Text, snippet: Text, summary: Text });
const Bocha = z.object({
  code: z.coerce.number().pipe(z.literal(200)),
  data: z.object({ webPages: z.object({ value: z.array(BochaPage).nullish() }).nullish() }),
});

export const SERVICES: Record<ServiceName, Service> = {
  duckduckgo: {
    label: "DuckDuckGo",
    baseUrl: "https://html.duckduckgo.com",
    needsKey: false,
    // Where it is blocked, connections hang, and Bing is waiting.
    seconds: 4,
    request: (q) => ({
      path: "/html/",
      headers: { ...BROWSER, "content-type": "application/x-www-form-urlencoded" },
      body: String(new URLSearchParams({ q, b: "" })),
    }),
    async answer(body, url, signal) {
      const { root } = await parseHtml(body, signal);
      const hits = findAll(without(root, classed("result--ad")), classed("result")).flatMap((result) => {
        const snippet = textOf(find(result, classed("result__snippet")));
        return hitOf(find(result, classed("result__a")), snippet, url, (link) => link.searchParams.get("uddg"));
      });
      return scraped(root, hits, /no-results?\b/, /anomaly|challenge-form/);
    },
  },
  bing: {
    label: "Bing",
    baseUrl: "https://www.bing.com",
    needsKey: false,
    seconds: 10,
    request: (q) => ({ path: `/search?${new URLSearchParams({ q })}`, headers: BROWSER }),
    async answer(body, url, signal) {
      const { root } = await parseHtml(body, signal);
      const hits = findAll(without(root, classed("algoSlug_icon")), classed("b_algo")).flatMap((result) => {
        const anchor = find(find(result, named("h2")), named("a")) ?? find(result, named("a"));
        return hitOf(anchor, textOf(find(result, named("p"))), url, unwrapBing);
      });
      return scraped(root, hits, /\bb_no\b/, /captcha|turnstile/);
    },
  },
  searxng: {
    label: "SearXNG",
    baseUrl: null,
    needsKey: false,
    seconds: 15,
    request: (q) => ({ path: `/search?${new URLSearchParams({ q, format: "json" })}`, headers: BROWSER }),
    answer: listed,
  },
  tavily: {
    label: "Tavily",
    baseUrl: "https://api.tavily.com",
    needsKey: true,
    seconds: 15,
    request: (query, key) => post("/search", key, { query, max_results: MAX_HITS }),
    answer: listed,
  },
  brave: {
    label: "Brave",
    baseUrl: "https://api.search.brave.com",
    needsKey: true,
    seconds: 15,
    request: (q, key) => ({
      path: `/res/v1/web/search?${new URLSearchParams({ q, count: String(MAX_HITS), text_decorations: "false" })}`,
      headers: { accept: "application/json", "x-subscription-token": key },
    }),
    async answer(body, _url, signal) {
      const reply = parseJson(Brave, body);
      if (!reply) return "unknown_format";
      // Its texts are HTML, with entities even when decorations are off.
      const plain = async (html: string): Promise<string> => textOf((await parseHtml(html, signal)).root);
      const hits = (reply.web?.results ?? []).slice(0, MAX_HITS);
      return Promise.all(
        hits.map(async (hit) => ({
          title: await plain(hit.title),
          url: hit.url,
          snippet: await plain(hit.description),
        })),
      );
    },
  },
  bocha: {
    label: "Bocha",
    baseUrl: "https://api.bochaai.com",
    needsKey: true,
    seconds: 15,
    request: (query, key) => post("/v1/web-search", key, { query, count: MAX_HITS, summary: true }),
    async answer(body) {
      const reply = parseJson(Bocha, body);
      if (!reply) return "unknown_format";
      const pages = reply.data.webPages?.value ?? [];
      return pages.map(({ name, url, summary, snippet }) => ({ title: name, url, snippet: summary || snippet }));
    },
  },
};
