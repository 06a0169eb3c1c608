import { afterEach, expect, test, vi } from "vitest";
import { cookieName, peerOf } from "@/app/_server/session";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["a remote client, whatever it claims", { "x-errand-peer": "192.0.2.1", "x-forwarded-for": "192.0.2.9" }],
  ["the one that a local proxy saw", { "x-errand-peer": "::1", "x-forwarded-for": "192.0.2.9, 192.0.2.1" }],
])("the peer is %s", (_, headers) => {
  vi.stubEnv("ERRAND_LAUNCHED", "true");
  expect(peerOf(new Headers(headers))).toBe("192.0.2.1");
});

test("with no launcher, the peer is the one that the host saw, whatever it claims", () => {
  expect(peerOf(new Headers({ "x-errand-peer": "192.0.2.9", "x-forwarded-for": "192.0.2.1" }))).toBe("192.0.2.1");
});

test.each([
  [{ host: "localhost:3000" }, "errand.session.3000"],
  [{ host: "[::1]:3001" }, "errand.session.3001"],
  [{ host: "[::1]" }, "errand.session"],
  [{ host: "127.0.0.1:3000", "x-forwarded-host": "errand.example" }, "errand.session"],
])("the cookie for %j is %s", (headers, name) => {
  expect(cookieName(new Headers(headers), "session")).toBe(name);
});
