import { expect, test } from "vitest";
import { decideAddress, isAllowed, skipsProxy } from "@/lib/platform/http/address";

const PRIVATE = { pass: false, reason: "private" };

test.each(
  `0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.1 169.254.0.1 172.16.0.1 192.168.1.1 192.0.0.8 192.0.2.1 224.0.0.1 240.0.0.1
  255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::ffff:7f00:1 ::7f00:1
  64:ff9b::a00:1 2002:a00:1:: 2001::1 2001:db8::1 nonsense`.split(/\s+/),
)("%s is not public", (address) => {
  expect(decideAddress("site.test", [address], true)).toEqual(PRIVATE);
});

test.each(["93.184.216.34", "172.32.0.1", "198.20.0.1", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"])(
  "%s is public",
  (address) => {
    expect(decideAddress("site.test", [address], false)).toEqual({ pass: true, addresses: [address] });
  },
);

test.each([
  ["one private answer among public ones", "site.test", ["93.184.216.34", "10.0.0.1"], true, PRIVATE],
  ["no answer", "site.test", [], true, PRIVATE],
  ["a fake IP", "site.test", ["198.19.0.1"], false, { pass: false, reason: "fake_ip" }],
  ["an allowed fake IP", "site.test", ["198.18.0.1", "fc00::1"], true, { pass: true, addresses: ["198.18.0.1"] }],
  ["a fake IP as a literal", "198.18.0.1", ["198.18.0.1"], true, PRIVATE],
  ["a local name behind a fake IP", "nas.lan", ["198.18.0.1"], true, PRIVATE],
  ["a bare name behind a fake IP", "router", ["198.18.0.1"], true, PRIVATE],
])("decides on %s", (_, host, addresses, allowFakeIp, verdict) => {
  expect(decideAddress(host, addresses, allowFakeIp)).toEqual(verdict);
});

test.each([
  ["NAS.lan", "http://nas.lan.:8080/", true],
  ["nas.lan:80", "http://nas.lan/", true],
  ["nas.lan:80", "https://nas.lan/", false],
  ["nas.lan:8080", "http://nas.lan:8081/", false],
  ["nas.lan", "http://a.nas.lan/", false],
  ["::1", "http://[::1]:9/", true],
  ["[::1]:8", "http://[::1]:9/", false],
  ["", "http://nas.lan/", false],
])("allowing %j, %s passes: %s", (entry, url, allowed) => {
  expect(isAllowed(new URL(url), [entry])).toBe(allowed);
});

test.each([
  ["", "http://localhost:11434", true],
  ["", "http://127.8.0.1", true],
  ["", "http://[::1]", true],
  ["", "http://site.test", false],
  ["*", "http://site.test", true],
  ["a.test, .site.test", "http://www.site.test", true],
  ["*.site.test", "http://site.test", true],
  ["site.test", "http://website.test", false],
  ["site.test:8443", "https://site.test", false],
  ["10.0.0.0/8", "http://10.1.2.3", true],
  ["10.0.0.0/8", "http://[fc00::1]", false],
])("with NO_PROXY=%j, %s goes direct: %s", (noProxy, url, direct) => {
  expect(skipsProxy(new URL(url), noProxy)).toBe(direct);
});
