// Every request here goes through a connector that can dial only this file's own server, whatever the guard decides.

import { afterAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import { literalAddress, scopeOfAddress } from "../../src/platform/fetch/address.ts";
import { fetchGuarded } from "../../src/platform/fetch/guarded-fetch.ts";
import { proxyFor } from "../../src/platform/fetch/proxy.ts";

const PUBLIC = "93.184.216.34";
const bomb = Bun.gzipSync(new Uint8Array(40 * 1024 * 1024));

const site = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch(request) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === "/redirect")
      return new Response(null, { status: 302, headers: { location: searchParams.get("to")! } });
    if (pathname === "/loop") return new Response(null, { status: 301, headers: { location: "/loop" } });
    if (pathname === "/bomb") return new Response(bomb, { headers: { "content-encoding": "gzip" } });
    if (pathname === "/stall") return new Response(new ReadableStream({ start: (body) => body.enqueue("start") }));
    return new Response(`${request.headers.get("host")}${pathname}`);
  },
});
afterAll(() => site.stop(true));

function fakeNetwork(names = {}, env = {}, unreachable = []) {
  const dialled = [];
  return {
    env,
    dialled,
    resolve: async (name) => names[name] ?? Promise.reject(new Error("ENOTFOUND")),
    async request(url, init) {
      dialled.push({ host: url.hostname, proxy: init.proxy, tls: init.tls });
      if (unreachable.includes(url.hostname)) throw new Error("connection refused");
      const { headers, signal } = init;
      return fetch(`${site.url.origin}${url.pathname}${url.search}`, {
        headers,
        signal,
        redirect: "manual",
        proxy: false,
      });
    },
  };
}

test.each([
  "127.0.0.1",
  "127.1",
  "2130706433",
  "0x7f000001",
  "0177.0.0.1",
  "①②⑦.0.0.1",
  "%31%32%37.0.0.1",
  "0",
  "10.0.0.1",
  "172.16.0.1",
  "192.168.1.1.",
  "100.100.100.200",
  "169.254.169.254",
  "168.63.129.16",
  "224.0.0.1",
  "[::]",
  "[::1]",
  "[::ffff:10.0.0.1]",
  "[::10.0.0.1]",
  "[64:ff9b::a9fe:a9fe]",
  "[2002:a00:1::]",
  "[fe80::1]",
  "[fd00:ec2::254]",
  "LOCALHOST.",
  "app.localhost",
  "metadata.google.internal",
  "intranet",
  "site.example@10.0.0.1",
  "inside.example",
  "mixed.example",
])("%s is refused without a connection, as the target and as a redirect", async (host) => {
  const names = { "site.example": [PUBLIC], "inside.example": ["10.1.2.3"], "mixed.example": [PUBLIC, "::1"] };
  const network = fakeNetwork(names);
  await expect(fetchGuarded(`http://${host}/`, {}, network)).rejects.toThrow(/only public ones are fetched/);
  expect(network.dialled).toEqual([]);

  const location = `http://${host.replace(/[^\0-\x7f]/g, encodeURIComponent)}/`;
  const redirect = `http://site.example/redirect?to=${encodeURIComponent(location)}`;
  await expect(fetchGuarded(redirect, {}, network)).rejects.toThrow(/only public ones are fetched/);
  expect(network.dialled.map(({ host }) => host)).toEqual([PUBLIC]);
});

test("an IPv4 address has one scope however it is spelled", () => {
  const property = fc.property(fc.uint8Array({ minLength: 4, maxLength: 4 }), (bytes) => {
    const dotted = bytes.join(".");
    const number = Buffer.from(bytes).readUInt32BE();
    const octal = [...bytes].map((byte) => `0${byte.toString(8)}`).join(".");
    for (const host of [`${number}`, `0x${number.toString(16)}`, octal, `[::ffff:${dotted}]`, `[64:ff9b::${dotted}]`]) {
      expect(scopeOfAddress(literalAddress(new URL(`http://${host}/`))!)).toBe(scopeOfAddress(dotted));
    }
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test("the checked address is dialled under the site's own name, and the next one if it fails", async () => {
  const network = fakeNetwork({ "site.example": ["2606:2800::1", PUBLIC] }, {}, [PUBLIC]);
  const { url, body } = await fetchGuarded("https://site.example:8443/redirect?to=/page", {}, network);
  expect([url.href, Buffer.from(body).toString()]).toEqual([
    "https://site.example:8443/page",
    "site.example:8443/page",
  ]);
  expect(network.dialled.slice(0, 2)).toEqual([
    { host: PUBLIC, proxy: false, tls: { serverName: "site.example" } },
    { host: "[2606:2800::1]", proxy: false, tls: { serverName: "site.example" } },
  ]);
});

test("by default a proxy gets only names that are known to be public", async () => {
  const network = fakeNetwork({ "site.example": [PUBLIC] }, { HTTP_PROXY: site.url.origin });
  for (const url of ["http://wiki.corp.example/", "http://site.example/redirect?to=http://wiki.corp.example/"]) {
    await expect(fetchGuarded(url, {}, network)).rejects.toThrow("ATOMIC_ALLOW_PRIVATE_URL_READS=proxy");
  }
  expect(network.dialled.map(({ host, proxy }) => [host, proxy])).toEqual([["site.example", site.url.origin]]);
});

test("a trusted proxy gets names that resolve only there, but not names that resolve privately or are exempt", async () => {
  const env = {
    HTTPS_PROXY: "http://proxy.example:3128",
    NO_PROXY: "localhost, .direct.example",
    ATOMIC_ALLOW_PRIVATE_URL_READS: "proxy",
  };
  const network = fakeNetwork({ "inside.example": ["10.0.0.1"], "www.direct.example": [PUBLIC] }, env);
  await fetchGuarded("https://outside.example/", {}, network);
  await fetchGuarded("https://www.direct.example/", {}, network);
  await expect(fetchGuarded("https://inside.example/", {}, network)).rejects.toThrow(/private/);
  expect(network.dialled.map(({ host, proxy }) => [host, proxy])).toEqual([
    ["outside.example", env.HTTPS_PROXY],
    [PUBLIC, false],
  ]);
});

test.each([
  ["*", false],
  ["A.EXAMPLE", false],
  ["*.a.example", false],
  ["a.example:443", false],
  ["a.example:8443", true],
  ["ww.a.example", true],
])("no_proxy=%s leaves www.a.example proxied: %p", (no_proxy, proxied) => {
  expect(proxyFor(new URL("https://www.a.example"), { all_proxy: "http://p", no_proxy }) !== undefined).toBe(proxied);
});

test.each([
  ["file:///etc/passwd", /not an http/],
  ["http://site.example/redirect?to=file:///etc/passwd", /redirects to file:/],
  ["http://site.example/loop", /more than 5 times/],
  ["http://site.example/bomb", /over the limit of 10 MiB/],
  ["http://missing.example/", /was not found/],
])("%s fails with its cause", async (url, cause) => {
  await expect(fetchGuarded(url, {}, fakeNetwork({ "site.example": [PUBLIC] }))).rejects.toThrow(cause);
});

test("the deadline covers a body that stalls and a lookup that hangs", async () => {
  const network = fakeNetwork({ "site.example": [PUBLIC], "hangs.example": new Promise(() => {}) });
  for (const url of ["http://site.example/stall", "http://hangs.example/"]) {
    await expect(fetchGuarded(url, { timeoutMs: 50 }, network)).rejects.toThrow(/did not answer within/);
  }
});
