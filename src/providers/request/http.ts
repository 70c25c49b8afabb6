import { USER_AGENT } from "../../platform/product.ts";

export type HeaderMap = Record<string, string>;
export type Init = RequestInit & { headers?: HeaderMap };

export function isLoopback(url: string | URL): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/**
 * A fetch that may carry a credential. A redirect is returned and never followed, and this machine's own servers
 * are reached directly whatever proxy is set. Bun applies the proxy variables and extra CAs to everything else.
 */
export function fetchWithCredential(url: string | URL, init: Init = {}): Promise<Response> {
  return fetch(url, {
    ...init,
    headers: { "user-agent": USER_AGENT, ...init.headers },
    redirect: "manual",
    // Callers set their own limits, and a local model can take longer than Bun's to read a prompt.
    timeout: false,
    ...(isLoopback(url) && { proxy: false }),
  });
}

export function joinUrl(baseUrl: string, path: string): string {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, "") + path;
  return url.href;
}

/** Addresses are written both with and without their `/v1`. */
export function withoutVersion(baseUrl: string): string {
  return baseUrl.replace(/(\/v1)?\/*$/, "");
}
