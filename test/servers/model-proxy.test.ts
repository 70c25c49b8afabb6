// The binary behind a company's proxy and certificate authority, all on loopback. Needs openssl.

import { expect, test } from "bun:test";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { sse } from "../providers/sandbox.ts";
import { Workspace } from "../support/workspace.ts";

const certificateOf = (w: Workspace) => join(w.root, "cert.pem");

/** Only the proxy knows where the host "models.test" is, so that name is never looked up. */
async function behindProxy(w: Workspace) {
  const [key, cert] = [join(w.root, "key.pem"), certificateOf(w)];
  const subject = ["-subj", "/CN=models.test", "-addext", "subjectAltName=DNS:models.test"];
  Bun.spawnSync(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject]);
  const model = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { cert: Bun.file(cert), key: Bun.file(key) },
    fetch: () => sse({ choices: [{ delta: { content: "through the tunnel" }, finish_reason: "stop" }] }),
  });
  const greetings: string[] = [];
  const proxy = createServer((client) => {
    client.on("error", () => client.destroy());
    client.once("data", (head) => {
      greetings.push(head.toString());
      const upstream = connect(model.port!, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
      client.pipe(upstream.on("error", () => client.destroy())).pipe(client);
    });
  });
  await new Promise<void>((listening) => proxy.listen(0, "127.0.0.1", listening));
  w.onDispose(() => void [model.stop(true), proxy.close()]);
  w.env.HTTPS_PROXY = w.env.HTTP_PROXY = `http://127.0.0.1:${proxy.address().port}`;
  return greetings;
}

function useRemoteModel(w: Workspace): void {
  const scripted = {
    baseUrl: "https://models.test/v1",
    api: "openai-completions",
    apiKey: "sk-proxied",
    models: [{ id: "scripted-1" }],
  };
  w.config("models.json", { providers: { scripted } });
}

test("a remote model is reached through the proxy, with the extra CA, and the proxy sees no key", async () => {
  using w = new Workspace();
  const greetings = await behindProxy(w);
  useRemoteModel(w);
  Object.assign(w.env, { NODE_EXTRA_CA_CERTS: certificateOf(w), NO_PROXY: "localhost" });
  expect(await w.run(["-p", "go"])).toMatchObject({ code: 0, stdout: "through the tunnel\n" });
  expect(greetings).toEqual([expect.stringMatching(/^CONNECT models\.test:443 /)]);
  expect(greetings[0]).not.toContain("sk-proxied");
});

test("without that CA the certificate is refused, once, with the remedy", async () => {
  using w = new Workspace();
  const greetings = await behindProxy(w);
  useRemoteModel(w);
  expect(await w.run(["-p", "go"])).toMatchObject({ code: 1, stderr: expect.stringContaining("NODE_EXTRA_CA_CERTS") });
  expect(greetings).toHaveLength(1);
});

test("a model on this machine is reached directly, even if NO_PROXY forgets it", async () => {
  using w = new Workspace();
  const greetings = await behindProxy(w);
  expect(await w.run(["-p", "go"], [{ text: "direct" }])).toMatchObject({ code: 0, stdout: "direct\n" });
  expect(greetings).toEqual([]);
});

test("the httpProxy setting stands in for the variables", async () => {
  using w = new Workspace();
  const greetings = await behindProxy(w);
  useRemoteModel(w);
  w.config("settings.json", { httpProxy: w.env.HTTPS_PROXY });
  delete w.env.HTTPS_PROXY;
  delete w.env.HTTP_PROXY;
  w.env.NODE_EXTRA_CA_CERTS = certificateOf(w);
  expect((await w.run(["-p", "go"])).code).toBe(0);
  expect(greetings).toHaveLength(1);
});
