import { htmlPage, type Page, type Reply, type Site, startSite, type Visit } from "./site";

export type FakeHit = { title: string; url: string; snippet: string };
const NAMES = ["duckduckgo", "bing", "searxng", "tavily", "brave", "bocha"] as const;
type Name = (typeof NAMES)[number];
const KEYED: Name[] = ["tavily", "brave", "bocha"];
/** `blocked` is each service's own way to refuse work: a captcha, a spent quota, JSON turned off. */
type Fault = "blocked" | "hang" | Reply;

export const SEARCH_KEY = "fake-search-key";

export type FakeSearch = Site & {
  /** For `updateSearchSettings`: points every service at this fake. */
  services: Record<Name, { baseUrl: string; apiKey?: string }>;
  faults: Partial<Record<Name, Fault>>;
};

const escaped = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
const json = (body: unknown, status = 200): Reply => ({ status, type: "application/json", body: JSON.stringify(body) });

function duckDuckGoPage(hits: FakeHit[]): string {
  const result = ({ title, url, snippet }: FakeHit, kind = "web-result"): string => {
    const href = `//duckduckgo.com/l/?uddg=${encodeURIComponent(url)}&amp;rut=1f`;
    return `<div class="result results_links ${kind}"><div class="links_main result__body">
      <h2 class="result__title"><a rel="nofollow" class="result__a" href="${href}">${escaped(title)}</a></h2>
      <a class="result__snippet" href="${href}">${escaped(snippet)}</a></div></div>`;
  };
  const advert = result({ title: "Advert", url: "https://ads.example/", snippet: "Buy now" }, "result--ad");
  const none = '<div class="result result--no-result"><div class="no-results">No results.</div></div>';
  return htmlPage("DuckDuckGo", hits.length > 0 ? advert + hits.map((hit) => result(hit)).join("") : none);
}

function bingPage(hits: FakeHit[]): string {
  const results = hits.map(({ title, url, snippet }) => {
    const href = `https://www.bing.com/ck/a?!&amp;&amp;p=1f&amp;u=a1${Buffer.from(url).toString("base64url")}&amp;ntb=1`;
    return `<li class="b_algo"><div class="b_tpcn"><a class="tilk" href="${href}">site</a></div>
      <h2><a href="${href}">${escaped(title)}</a></h2>
      <div class="b_caption"><p><span class="algoSlug_icon">Web</span>${escaped(snippet)}</p></div></li>`;
  });
  return htmlPage(
    "Bing",
    `<ol id="b_results">${results.join("") || '<li class="b_no">There are no results</li>'}</ol>`,
  );
}

const BLOCKED: Record<Name, Reply> = {
  duckduckgo: { status: 202, body: '<form id="challenge-form"><div class="anomaly-modal__title">Bots</div></form>' },
  bing: { body: htmlPage("Bing", '<h1>One last step</h1><div class="captcha"></div>') },
  searxng: { status: 403, body: htmlPage("403 Forbidden", "Forbidden") },
  tavily: json({ detail: { error: "This request exceeds your plan's set usage limit." } }, 432),
  brave: json({ type: "ErrorResponse", error: { status: 429, code: "RATE_LIMITED" } }, 429),
  bocha: json({ code: "403", message: "You do not have enough money" }, 403),
};

/** All six search services on one loopback server, each under its own name and in its own format. */
export async function startSearch(find: (query: string) => FakeHit[]): Promise<FakeSearch> {
  const faults: FakeSearch["faults"] = {};
  const pages: Record<string, Page> = {};
  const serve = (name: Name, method: string, path: string, answer: (visit: Visit) => string | Reply): void => {
    pages[`/${name}${path}`] = (visit) => {
      const fault = faults[name];
      if (fault) return fault === "hang" ? undefined : fault === "blocked" ? BLOCKED[name] : fault;
      return visit.method === method ? answer(visit) : { status: 405 };
    };
  };
  const byUrl = ({ url }: Visit): FakeHit[] => find(url.searchParams.get("q") ?? "");
  const listed = (hits: FakeHit[]): object[] => hits.map(({ snippet, ...hit }) => ({ ...hit, content: snippet }));

  serve("duckduckgo", "POST", "/html/", ({ body }) => duckDuckGoPage(find(new URLSearchParams(body).get("q") ?? "")));
  serve("bing", "GET", "/search", (visit) => bingPage(byUrl(visit)));
  serve("searxng", "GET", "/search", (visit) =>
    visit.url.searchParams.get("format") === "json"
      ? json({ results: listed(byUrl(visit)), unresponsive_engines: [] })
      : htmlPage("SearXNG", "Results"),
  );
  serve("tavily", "POST", "/search", ({ headers: { authorization }, body }) =>
    authorization === `Bearer ${SEARCH_KEY}`
      ? json({ results: listed(find(JSON.parse(body).query)) })
      : json({ detail: { error: `Unauthorized: ${authorization}` } }, 401),
  );
  serve("brave", "GET", "/res/v1/web/search", (visit) => {
    if (visit.headers["x-subscription-token"] !== SEARCH_KEY) {
      return json({ type: "ErrorResponse", error: { status: 422, code: "SUBSCRIPTION_TOKEN_INVALID" } }, 422);
    }
    const results = byUrl(visit).map((hit) => ({ title: hit.title, url: hit.url, description: escaped(hit.snippet) }));
    return json({ type: "search", ...(results.length > 0 && { web: { type: "search", results } }) });
  });
  serve("bocha", "POST", "/v1/web-search", ({ headers: { authorization }, body }) => {
    if (authorization !== `Bearer ${SEARCH_KEY}`) return json({ code: "401", message: "Invalid API KEY" }, 401);
    const value = find(JSON.parse(body).query).map(({ title, ...hit }) => ({ name: title, ...hit, summary: null }));
    return json({ code: 200, msg: null, data: { _type: "SearchResponse", webPages: { value } } });
  });

  const site = await startSite(pages);
  const services = NAMES.map((name) => [
    name,
    { baseUrl: `${site.url}/${name}`, ...(KEYED.includes(name) && { apiKey: SEARCH_KEY }) },
  ]);
  return { ...site, faults, services: Object.fromEntries(services) };
}
