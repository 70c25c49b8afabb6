// The guarded fetcher over real TLS and a real proxy connection. Needs openssl. The connector dials only loopback.

import { expect, test } from "bun:test";
import { join } from "node:path";
import { Workspace } from "../support/workspace.ts";

const CLIENT = `
import { fetchGuarded } from ${JSON.stringify(join(import.meta.dir, "../../src/platform/fetch/guarded-fetch.ts"))};
const network = {
  env: process.env,
  resolve: async () => ["93.184.216.34"],
  request(url, init) {
    if (init.proxy) return fetch(url, { ...init, proxy: { url: process.env.HTTP_PROXY, respectNoProxy: false } });
    return fetch(Object.assign(new URL(url), { hostname: "127.0.0.1" }), { ...init, proxy: false });
  },
};
console.log(await fetchGuarded(process.argv[1], {}, network).then(({ body }) => Buffer.from(body).toString(), String));`;

async function fetchWith(url, env) {
  return (await Bun.spawn([process.execPath, "-e", CLIENT, url], { env }).stdout.text()).trim();
}

test("a company's CA is honoured, and a certificate is checked against the name and not the address", async () => {
  using w = new Workspace();
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(w.root, name));
  const subject = ["-subj", "/CN=site.example", "-addext", "subjectAltName=DNS:site.example"];
  Bun.spawnSync(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject]);
  const tls = { key: Bun.file(key), cert: Bun.file(cert) };
  using site = Bun.serve({ hostname: "127.0.0.1", port: 0, tls, fetch: () => new Response("secure") });

  expect(await fetchWith(`https://site.example:${site.port}/`, { NODE_EXTRA_CA_CERTS: cert })).toBe("secure");
  expect(await fetchWith(`https://site.example:${site.port}/`, {})).toMatch(/self.signed/i);
  expect(await fetchWith(`https://other.example:${site.port}/`, { NODE_EXTRA_CA_CERTS: cert })).toMatch(/altname/i);
});

test("a proxy is sent the name, and NO_PROXY goes direct", async () => {
  using proxy = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ headers }) => new Response(`proxied ${headers.get("host")}`),
  });
  using site = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("direct") });
  const env = { HTTP_PROXY: proxy.url.origin, NO_PROXY: "localhost,near.example" };
  expect(await fetchWith("http://far.example/", env)).toBe("proxied far.example");
  expect(await fetchWith(`http://near.example:${site.port}/`, env)).toBe("direct");
});
