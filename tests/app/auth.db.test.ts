import { NextRequest } from "next/server";
import NextAuth from "next-auth";
import { afterEach, expect, test, vi } from "vitest";
import { authOptions } from "@/app/_server/auth-options";
import { userOfCookie } from "@/app/_server/session";
import { POST } from "@/app/api/auth/[...nextauth]/route";
import { shareCtx } from "@/lib/assembly/boot";
import type { Ctx } from "@/lib/platform/ctx";
import { addUser, PASSWORD } from "@/tests/core/accounts/support";
import { testCtx } from "@/tests/support/ctx";

afterEach(() => void vi.unstubAllEnvs());

/** Talks to next-auth as its client does. The Node form of its handler is used, as that runs outside Next. */
function visit(ctx: Ctx, host: string, cookies: Record<string, string> = {}, protocol = "http") {
  vi.stubEnv("AUTH_TRUST_HOST", "true");
  const headers = { "x-forwarded-host": host, "x-forwarded-proto": protocol, "x-forwarded-for": "192.0.2.1" };
  const set: string[] = [];
  async function send(method: string, nextauth: string[], body?: object) {
    const answer: Record<string, string> = {};
    const end = (json: object) => Object.assign(answer, json);
    const setHeader = (name: string, lines: string[]) => name === "Set-Cookie" && set.push(...lines);
    const response = { status: () => response, getHeader() {}, setHeader, send: end, json: end };
    const request = { method, headers, cookies, body, query: { nextauth } };
    await NextAuth(request as never, response as never, authOptions(ctx, new Headers(headers)));
    for (const [name = "", value = ""] of set.map((line) => line.split(/[=;]/))) {
      cookies[name] = decodeURIComponent(value);
    }
    return answer;
  }
  return {
    set,
    /** Gives the error that `signIn` would report. */
    async signIn(name: string, password?: string) {
      const { csrfToken } = await send("GET", ["csrf"]);
      const { url = "" } = await send("POST", ["callback", "credentials"], { name, password, csrfToken, json: "true" });
      expect(new URL(url).origin).toBe(`${protocol}://${host}`);
      return new URL(url).searchParams.get("error");
    },
    session: () => send("GET", ["session"]),
    signOut: async () => send("POST", ["signout"], { ...(await send("GET", ["csrf"])), json: "true" }),
    user() {
      const cookie = Object.entries(cookies).map((pair) => pair.join("="));
      return userOfCookie(ctx, new Headers({ ...headers, cookie: cookie.join("; ") }));
    },
  };
}

test("signing in and out on one port leaves the session of another alone", async () => {
  const ctx = await testCtx();
  const [ann, bob] = [await addUser(ctx, "ann"), await addUser(ctx, "bob")];
  const jar = {};
  const [first, second] = [visit(ctx, "nas.local:3000", jar), visit(ctx, "nas.local:3001", jar)];
  expect(await first.signIn("ann", PASSWORD)).toBeNull();
  expect(await second.signIn("bob", PASSWORD)).toBeNull();
  expect([await first.user(), await second.user()]).toEqual([ann, bob]);
  await second.signOut();
  expect([await first.user(), await second.user()]).toEqual([ann, null]);
});

test.each([
  ["http", /HttpOnly; SameSite=Lax$/],
  ["https", /HttpOnly; Secure; SameSite=Lax$/],
])("over %s the session is hidden from scripts", async (protocol, flags) => {
  const ctx = await testCtx();
  await addUser(ctx, "ann");
  const browser = visit(ctx, "errand.example", {}, protocol);
  await browser.signIn("ann", PASSWORD);
  expect(browser.set.find((line) => line.startsWith("errand.session="))).toMatch(flags);
  expect(JSON.stringify(await browser.session())).not.toContain("stamp");
});

test("wrong credentials and throttling are reported by name", async () => {
  const ctx = await testCtx();
  await addUser(ctx, "ann");
  const browser = visit(ctx, "localhost:3000");
  expect(await browser.signIn("ann")).toBe("CredentialsSignin");
  for (let i = 0; i < 10; i++) expect(await browser.signIn(i % 2 ? "ann" : "bob", "wrong")).toBe("CredentialsSignin");
  expect(await browser.signIn("ann", PASSWORD)).toBe("throttled");
  expect(await browser.user()).toBeNull();
});

test.each([
  ["malformed JSON", 400, "application/json", "{"],
  ["a huge form", 413, "application/x-www-form-urlencoded", "x".repeat(40_000)],
])("signing in with %s gets %i", async (_, status, type, body) => {
  shareCtx(await testCtx());
  const request = new NextRequest("http://localhost/", { method: "POST", headers: { "content-type": type }, body });
  const response = await POST(request, { params: Promise.resolve({ nextauth: ["callback", "credentials"] }) });
  expect(response.status).toBe(status);
});
