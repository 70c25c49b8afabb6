import ipaddr from "ipaddr.js";

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");
/** Azure's host agent answers here, at an address that is otherwise public. */
const AZURE_WIRE_SERVER = "168.63.129.16";

type AddressScope = "public" | "loopback" | "private" | "link-local" | "reserved";

const SCOPE_OF_RANGE: Record<string, AddressScope> = {
  unicast: "public",
  loopback: "loopback",
  unspecified: "loopback",
  private: "private",
  uniqueLocal: "private",
  carrierGradeNat: "private",
  linkLocal: "link-local",
};

/** Who can be reached at an IP address. Whatever is not known to be public is not. */
export function scopeOfAddress(address: string): AddressScope {
  const parsed = ipaddr.process(address);
  if (parsed instanceof ipaddr.IPv6) {
    // On an IPv6-only network every IPv4 site arrives in this form, so the address inside decides.
    if (parsed.match(NAT64)) return scopeOfAddress(parsed.toByteArray().slice(-4).join("."));
    if (parsed.range() === "unicast" && !parsed.match(GLOBAL_UNICAST)) return "reserved";
  }
  if (parsed.toString() === AZURE_WIRE_SERVER) return "reserved";
  return SCOPE_OF_RANGE[parsed.range()] ?? "reserved";
}

/** The address that a URL spells out, if it has no name. `URL` has already rewritten octal, hex and short forms. */
export function literalAddress({ hostname }: URL): string | undefined {
  const host = hostname.replace(/^\[(.*)\]$/, "$1");
  return ipaddr.isValid(host) ? host : undefined;
}

/** Some names can only mean a machine on the asker's own network. Any other still has to be resolved. */
export function scopeOfName(hostname: string): AddressScope {
  if (/(^|\.)localhost\.?$/.test(hostname)) return "loopback";
  return /^[^.]*\.?$|\.(local|localdomain|internal|home\.arpa)\.?$/.test(hostname) ? "private" : "public";
}
