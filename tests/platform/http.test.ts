import OpenAI from "openai";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { isFakeIpRefusal } from "@/lib/platform/http/address";
import { createHttp } from "@/lib/platform/http/http";
import { startProxy } from "../fakes/proxy";
import { redirect, type Site, startSite } from "../fakes/site";

const PUBLIC = "93.184.216.34";
const REFUSED = { name: "Refusal", code: "forbidden", message: expect.stringContaining("ERRAND_ALLOW_HOSTS") };
let site: Site;
let other: Site;

beforeEach(async () => {
  [site, other] = await Promise.all([startSite({ "/": "home" }), startSite({ "/": "other" })]);
});
afterEach(() => Promise.all([site.close(), other.close()]));

/** Names are never really resolved. A lookup gives an outside address only where the fake proxy takes the request. */
function open({ allowHosts = [], proxy = {}, lookup = async () => ["127.0.0.1"], allowFakeIp = false } = {}) {
  const config = { allowHosts, proxy: { httpsProxy: null, httpProxy: null, noProxy: null, ...proxy } };
  const http = createHttp(config, lookup);
  onTestFinished(() => http.close());
  return { ...http, guarded: http.guarded({ allowFakeIp }) };
}

describe("the guard", () => {
  test.each([
    "127.0.0.1",
    "127.1",
    "2130706433",
    "0x7f000001",
    "0177.0.0.1",
    "１２７。０。０。１",
    "[::ffff:127.0.0.1]",
    "localhost",
    "site.test",
  ])("refuses loopback written as %s, also after a redirect", async (host) => {
    const url = `http://${host}:${other.port}/`;
    site.pages["/hop"] = redirect(encodeURI(url).replace("%5B", "[").replace("%5D", "]"));
    const { guarded } = open({ allowHosts: [site.host] });
    await expect(guarded(url)).rejects.toMatchObject(REFUSED);
    await expect(guarded(`${site.url}/hop`)).rejects.toMatchObject(REFUSED);
    expect([site.visits.length, other.visits.length]).toEqual([1, 0]);
  });

  test("judges the one answer that the socket would use", async () => {
    const lookup = vi.fn(async () => ["127.0.0.1"]);
    await expect(open({ lookup }).guarded(`http://site.test:${site.port}`)).rejects.toMatchObject(REFUSED);
    expect(lookup).toHaveBeenCalledTimes(1);
  });

  test("does not borrow a connection that was opened as trusted", async () => {
    const { trusted, guarded } = open();
    expect(await (await trusted(`http://site.test:${site.port}`)).text()).toBe("home");
    await expect(guarded(`http://site.test:${site.port}`)).rejects.toMatchObject(REFUSED);
  });

  test.each(["data:text/plain,hi", "ftp://site.test/", "nonsense"])(
    "takes only http and https, not %s",
    async (url) => {
      await expect(open().guarded(url)).rejects.toThrow("Not an http or https URL");
    },
  );

  test("a stop does not wait for a lookup", async () => {
    const stop = new AbortController();
    const lookup = () => new Promise(() => setImmediate(() => stop.abort(new Error("stopped"))));
    await expect(open({ lookup }).guarded("http://site.test", { signal: stop.signal })).rejects.toThrow("stopped");
  });
});

describe("redirects", () => {
  const secret = { authorization: "Bearer a", cookie: "b", "x-subscription-token": "c" };

  test("keep credentials within an origin and drop them beyond it", async () => {
    Object.assign(site.pages, { "/a": redirect("/b", 307), "/b": redirect(other.url, 307) });
    const { guarded } = open({ allowHosts: [site.host, other.host] });
    const response = await guarded(`${site.url}/a`, { method: "POST", headers: secret, body: "hi" });
    expect(response).toMatchObject({ url: `${other.url}/`, redirected: true });
    expect(site.visits[1]).toMatchObject({ headers: secret, body: "hi" });
    expect(Object.keys(secret).filter((name) => name in other.visits[0].headers)).toEqual([]);
  });

  test("turn a POST into a GET, follow raw UTF-8, and end", async () => {
    const raw = Buffer.from("/价格").toString("latin1");
    Object.assign(site.pages, { "/a": redirect(raw), [encodeURI("/价格")]: "prices", "/loop": redirect("/loop") });
    const { trusted } = open();
    expect(await (await trusted(`${site.url}/a`, { method: "POST", body: "hi" })).text()).toBe("prices");
    expect(site.visits[1]).toMatchObject({ method: "GET", body: "" });
    expect((await trusted(`${site.url}/a`, { redirect: "manual" })).status).toBe(302);
    await expect(trusted(`${site.url}/loop`)).rejects.toThrow("more than 10 times");
  });

  test("from a trusted endpoint to another host are guarded", async () => {
    site.pages["/hop"] = redirect(`http://other.test:${other.port}/`);
    await expect(open().trusted(`${site.url}/hop`)).rejects.toMatchObject(REFUSED);
  });
});

describe("trusted", () => {
  test("serves the openai SDK, uploads included, without the global fetch", async () => {
    vi.stubGlobal("fetch", () => Promise.reject(new Error("patched")));
    onTestFinished(() => vi.unstubAllGlobals());
    site.pages["/chat/completions"] = { type: "text/event-stream", body: 'data: {"id":"a"}\n\ndata: [DONE]\n\n' };
    site.pages["/files"] = { type: "application/json", body: '{"id":"f"}' };
    const client = new OpenAI({ baseURL: site.url, apiKey: "k", fetch: open().trusted, maxRetries: 0 });
    const chunks = [];
    for await (const chunk of await client.chat.completions.create({ model: "m", messages: [], stream: true })) {
      chunks.push(chunk);
    }
    expect(chunks).toEqual([{ id: "a" }]);
    await client.files.create({ file: new File(["content"], "a.txt"), purpose: "assistants" });
    expect(site.visits[1].body).toMatch(/filename="a.txt".*content/s);
  });

  test("takes a Request and gives a Response, of any status", async () => {
    Object.assign(site.pages, { "/odd": { status: 999 }, "/empty": { status: 204 } });
    const { trusted } = open();
    const response = await trusted(new Request(`${site.url}/odd`, { method: "PUT", body: "hi", headers: { a: "b" } }));
    expect(response).toBeInstanceOf(Response);
    expect(response).toMatchObject({ status: 999, ok: false });
    expect(site.visits[0]).toMatchObject({ method: "PUT", body: "hi", headers: { a: "b" } });
    expect((await trusted(`${site.url}/empty`)).status).toBe(204);
  });
});

describe("with a proxy", () => {
  async function proxied({ noProxy = null, ...options }) {
    const proxy = await startProxy(site.port, "me:p@ss");
    onTestFinished(() => proxy.close());
    const url = proxy.url.replace("//", "//me:p%40ss@");
    return { asked: proxy.asked, ...open({ ...options, proxy: { httpProxy: url, httpsProxy: url, noProxy } }) };
  }

  test("trusted uses it, except for loopback and NO_PROXY", async () => {
    const { trusted, asked } = await proxied({ noProxy: "direct.test" });
    for (const url of [
      "http://site.test/",
      site.url,
      `http://localhost:${site.port}`,
      `http://direct.test:${site.port}`,
    ]) {
      expect(await (await trusted(url)).text()).toBe("home");
    }
    expect(asked).toEqual(["GET http://site.test/"]);
  });

  test("https is tunnelled by name", async () => {
    const { trusted, guarded, asked } = await proxied({ lookup: async () => [PUBLIC] });
    // The fake site speaks no TLS.
    await expect(trusted("https://a.test/")).rejects.toThrow("fetch failed");
    await expect(guarded("https://b.test/")).rejects.toThrow("fetch failed");
    expect(asked).toEqual(["CONNECT a.test:443", "CONNECT b.test:443"]);
  });

  test("the proxy is given the checked address, and DNS that changes its answer is refused", async () => {
    const answers = [[PUBLIC], ["127.0.0.1"]];
    const { guarded, asked } = await proxied({ lookup: async () => answers.shift() });
    site.pages["/hop"] = redirect("/");
    await expect(guarded("http://site.test/hop")).rejects.toMatchObject(REFUSED);
    expect(asked).toEqual([`CONNECT ${PUBLIC}:80`]);
    expect(site.visits.map(({ url }) => url.href)).toEqual(["http://site.test/hop"]);
  });

  test("a private or unknown name never reaches it", async () => {
    const lookup = async (name) => (name === "inner.test" ? ["127.0.0.1"] : Promise.reject(new Error("no such name")));
    const { guarded, asked } = await proxied({ lookup });
    await expect(guarded("https://inner.test/")).rejects.toMatchObject(REFUSED);
    await expect(guarded("https://unknown.test/")).rejects.toThrow("no such name");
    expect(asked).toEqual([]);
  });

  test("a fake IP names the setting, and passes once that is on", async () => {
    const lookup = async () => ["198.18.0.7"];
    const error = await (await proxied({ lookup })).guarded("http://site.test/").catch((caught) => caught);
    expect(isFakeIpRefusal(error)).toBe(true);
    expect(error.message).toContain('"Fake-IP proxy"');
    const { guarded, asked } = await proxied({ lookup, allowFakeIp: true });
    expect(await (await guarded("http://site.test/")).text()).toBe("home");
    expect(asked).toEqual(["CONNECT site.test:80"]);
  });
});
