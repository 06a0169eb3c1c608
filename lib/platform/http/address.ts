import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { isRefusal, Refusal } from "../errors";

type AddressClass = "public" | "fake_ip" | "loopback" | "private";
type Verdict = { pass: true; addresses: string[] } | { pass: false; reason: "private" | "fake_ip" };

const FAKE_IP = ipaddr.IPv4.parseCIDR("198.18.0.0/15");
const GLOBAL_V6 = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");
/** Azure's host agent, which has a public address but answers only from inside. */
const AZURE_HOST = "168.63.129.16";
const LOCAL_NAME = /^[^.]*$|\.(localhost|local|localdomain|internal|lan|home|home\.arpa|corp)$/;

function classify(address: string): AddressClass {
  if (!isIP(address) || !ipaddr.isValid(address)) return "private";
  const ip = ipaddr.process(address);
  const range = ip.range();
  if (range === "loopback" || range === "unspecified") return "loopback";
  if (ip instanceof ipaddr.IPv4) {
    if (ip.match(FAKE_IP)) return "fake_ip";
    return range === "unicast" && ip.toString() !== AZURE_HOST ? "public" : "private";
  }
  if (ip.match(NAT64)) return classify(ip.toByteArray().slice(12).join(".")) === "public" ? "public" : "private";
  return range === "unicast" && ip.match(GLOBAL_V6) ? "public" : "private";
}

/** Without brackets or a final dot. URL has already brought every spelling of an IP address to one. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.$/g, "");
}

function isLoopback(host: string): boolean {
  return isIP(host) ? classify(host) === "loopback" : /(^|\.)localhost$/.test(host);
}

export function isFakeIp(address: string): boolean {
  return classify(address) === "fake_ip";
}

/** Whether a host may be reached, and at which addresses. For an IP literal, `addresses` is the literal. */
export function decideAddress(host: string, addresses: string[], allowFakeIp: boolean): Verdict {
  const fake = addresses.filter(isFakeIp);
  if (fake.length > 0 && !isIP(host) && !LOCAL_NAME.test(host)) {
    return allowFakeIp ? { pass: true, addresses: fake } : { pass: false, reason: "fake_ip" };
  }
  const open = addresses.length > 0 && addresses.every((address) => classify(address) === "public");
  return open ? { pass: true, addresses } : { pass: false, reason: "private" };
}

/** Reads `host`, `host:port`, `[v6]:port` or a bare IPv6 address, and tests a URL's port against it. */
function entryHost(entry: string, url: URL): string | null {
  const [, name, port] = /^(.*?)(?::(\d+))?$/.exec(isIP(entry) === 6 ? `[${entry}]` : entry) ?? [];
  const actual = url.port || (url.protocol === "https:" ? 443 : 80);
  if (!URL.canParse(`http://${name}`) || (port && Number(port) !== Number(actual))) return null;
  return hostOf(new URL(`http://${name}`));
}

export function isAllowed(url: URL, allowHosts: readonly string[]): boolean {
  return allowHosts.some((entry) => entryHost(entry.trim(), url) === hostOf(url));
}

/** NO_PROXY holds `*`, domains (with their subdomains), addresses and CIDR ranges, each with an optional port. */
export function skipsProxy(url: URL, noProxy: string): boolean {
  const host = hostOf(url);
  const matches = (entry: string): boolean => {
    if (ipaddr.isValidCIDR(entry)) {
      const [base, bits] = ipaddr.parseCIDR(entry);
      const ip = isIP(host) ? ipaddr.process(host) : null;
      return ip?.kind() === base.kind() && ip.match(base, bits);
    }
    const domain = entryHost(entry.replace(/^\*?\./, ""), url);
    return entry === "*" || (domain !== null && (host === domain || host.endsWith(`.${domain}`)));
  };
  return isLoopback(host) || noProxy.split(/[\s,]+/).some(matches);
}

export function addressRefusal(host: string, reason: "private" | "fake_ip"): Refusal {
  if (reason === "private") {
    return new Refusal(
      "forbidden",
      `${host} is not a public address, so it was not contacted. The owner can allow it in ERRAND_ALLOW_HOSTS.`,
      `${host} 不是公网地址，因此没有访问。所有者可以在 ERRAND_ALLOW_HOSTS 中放行。`,
    );
  }
  const refusal = new Refusal(
    "forbidden",
    `${host} resolves into 198.18.0.0/15, as every name does behind a fake-IP proxy. The owner can turn on "Fake-IP proxy" in the network settings.`,
    `${host} 被解析到 198.18.0.0/15，这通常是代理软件的 Fake-IP 模式。所有者可以在网络设置中打开“Fake-IP 代理”。`,
  );
  return Object.assign(refusal, { fakeIp: true });
}

export function isFakeIpRefusal(error: unknown): error is Refusal {
  return isRefusal(error) && "fakeIp" in error;
}
