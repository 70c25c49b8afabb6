import type { Environment } from "../environment.ts";

/**
 * The proxy that the environment names for a URL with a host name. `fetch` decides this itself, but too late for a
 * caller that replaces the name with an address that it has checked.
 */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const setting = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const proxy = setting(url.protocol === "https:" ? "https_proxy" : "http_proxy") || setting("all_proxy");
  if (!proxy || /^socks/i.test(proxy)) return undefined;
  const exemptions =
    setting("no_proxy")
      ?.toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  return exemptions.some((exemption) => exempts(exemption, url)) ? undefined : proxy;
}

/** For a host that cannot be reached. Only the variable is named, since its value may hold a password. */
export function socksAdvice(env: Environment): string | undefined {
  const names = ["https_proxy", "http_proxy", "all_proxy"].flatMap((name) => [name, name.toUpperCase()]);
  const name = names.find((candidate) => /^socks/i.test(env[candidate] ?? ""));
  return (
    name &&
    `${name} names a SOCKS proxy, which atomic cannot use. Set HTTPS_PROXY and HTTP_PROXY to an http:// proxy; most proxy programs offer one too.`
  );
}

function exempts(exemption: string, url: URL): boolean {
  if (exemption === "*") return true;
  const [domain, port] = exemption.replace(/^\*?\./, "").split(":");
  const portOfUrl = url.port || (url.protocol === "https:" ? "443" : "80");
  return `.${url.hostname}`.endsWith(`.${domain}`) && (port === undefined || port === portOfUrl);
}
