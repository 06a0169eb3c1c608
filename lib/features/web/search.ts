import { z } from "zod";
import { fetchFor } from "@/lib/core/accounts/network";
import { decodeText } from "@/lib/platform/charset";
import type { Ctx } from "@/lib/platform/ctx";
import { isRefusal, type Refusal } from "@/lib/platform/errors";
import type { Actor } from "@/lib/platform/operation";
import { clip, oneLine, storable } from "@/lib/platform/text";
import { failure, failureFrom, readBody, visit } from "./download";
import { type Hit, MAX_HITS, SERVICE_NAMES, SERVICES, type ServiceName } from "./services";

/** `auto` is DuckDuckGo, then Bing. */
export const Engine = z.enum(["auto", ...SERVICE_NAMES]);
const Endpoint = z.object({ baseUrl: z.string().nullable(), sealedKey: z.string().nullable() });
export const SearchSetup = z.object({ engine: Engine, services: z.partialRecord(z.enum(SERVICE_NAMES), Endpoint) });
export type SearchSetup = z.infer<typeof SearchSetup>;
export type Found = { service: ServiceName; hits: Hit[] };

const REASONS = {
  no_url: ["It has no base URL in the search settings.", "搜索设置中没有填写它的地址。"],
  no_key: ["It has no API key in the search settings.", "搜索设置中没有填写它的 API 密钥。"],
  bad_key: ["It refused the API key.", "它拒绝了这个 API 密钥。"],
  quota: ["Its balance or quota is used up.", "它的余额或额度已用完。"],
  rate: ["It is limiting requests; try again later.", "请求过于频繁，请稍后再试。"],
  no_json: [
    "It refused JSON: add json to search.formats in its settings.yml.",
    "它拒绝返回 JSON：请在其 settings.yml 的 search.formats 中加入 json。",
  ],
  challenge: ["It asked for a captcha.", "它要求人机验证。"],
  unknown_format: ["Its answer held no search results; check the base URL.", "它返回的不是搜索结果，请检查地址。"],
  engines_down: ["The engines behind it did not answer.", "它背后的搜索引擎没有响应。"],
} as const;

function because(reason: keyof typeof REASONS): Refusal {
  return failure(REASONS[reason][0], REASONS[reason][1]);
}

/** The body is never quoted: it may echo the key. */
function httpFailure(name: ServiceName, status: number, body: string): Refusal {
  if (status === 429) return because("rate");
  if (name === "searxng" && status === 403) return because("no_json");
  if (SERVICES[name].needsKey) {
    if ([402, 432, 433].includes(status) || (name === "bocha" && status === 403)) return because("quota");
    if (status === 401 || body.includes("SUBSCRIPTION_TOKEN_INVALID")) return because("bad_key");
  }
  return failure(`It answered HTTP ${status}.`, `它返回了 HTTP ${status}。`);
}

function tidy(hits: Hit[]): Hit[] {
  const usable = hits.slice(0, 100).filter(({ url }) => /^https?:\/\/\S{1,2000}$/i.test(url));
  const line = (text: string, length: number): string => storable(clip(oneLine(text), length));
  return usable
    .filter((hit, at) => usable.findIndex(({ url }) => url === hit.url) === at)
    .slice(0, MAX_HITS)
    .map(({ title, url, snippet }) => ({ title: line(title, 200), url: storable(url), snippet: line(snippet, 400) }));
}

export function baseUrlOf(setup: SearchSetup, name: ServiceName): string | null {
  return setup.services[name]?.baseUrl ?? SERVICES[name].baseUrl;
}

type Search = { ctx: Ctx; user: Actor; setup: SearchSetup; query: string; signal?: AbortSignal };

async function ask({ ctx, user, setup, query, signal: stop }: Search, name: ServiceName): Promise<Hit[]> {
  const service = SERVICES[name];
  const baseUrl = baseUrlOf(setup, name);
  const sealedKey = setup.services[name]?.sealedKey;
  if (!baseUrl) throw because("no_url");
  if (service.needsKey && !sealedKey) throw because("no_key");
  const { path, headers, body } = service.request(query, sealedKey ? ctx.secrets.open(sealedKey) : "");
  const fetch = await fetchFor(ctx, user);
  const limit = { clock: ctx.clock, host: new URL(baseUrl).host, seconds: service.seconds, signal: stop };
  return visit(limit, async (signal) => {
    const response = await fetch(baseUrl + path, {
      method: body ? "POST" : "GET",
      headers: {
        ...headers,
        "accept-language": user.locale === "zh-CN" ? "zh-CN,zh;q=0.9,en;q=0.8" : "en-US,en;q=0.9",
      },
      body,
      signal,
    });
    const text = decodeText(await readBody(response), { declared: response.headers.get("content-type") });
    if (!response.ok) throw httpFailure(name, response.status, text);
    const answer = await service.answer(text, response.url, signal);
    if (typeof answer === "string") throw because(answer);
    return tidy(answer);
  });
}

/** No hits means that a service searched and found nothing. If none could search, the refusal names each cause. */
export async function searchWeb(search: Search): Promise<Found> {
  const { engine } = search.setup;
  const failures: { label: string; refusal: Refusal }[] = [];
  let found: Found | undefined;
  for (const service of engine === "auto" ? (["duckduckgo", "bing"] as const) : [engine]) {
    try {
      found = { service, hits: await ask(search, service) };
      if (found.hits.length > 0) break;
    } catch (error) {
      if (!isRefusal(error) || search.signal?.aborted) throw error;
      failures.push({ label: SERVICES[service].label, refusal: error });
    }
  }
  if (found) return found;
  throw failureFrom(
    failures.map(({ refusal }) => refusal),
    `Search failed. ${failures.map(({ label, refusal }) => `${label}: ${refusal.words.en}`).join(" ")}`,
    `搜索失败。${failures.map(({ label, refusal }) => `${label}：${refusal.words["zh-CN"]}`).join("")}`,
  );
}
