// The binary behind a company's proxy and certificate authority, all on loopback.

import { expect, test } from "bun:test";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { Workspace } from "../support/workspace.ts";
import { sse } from "./sandbox.ts";

const CERTIFICATE = join(import.meta.dir, "../fixtures/providers/tls/certificate.pem");
const PRIVATE_KEY = join(import.meta.dir, "../fixtures/providers/tls/test-only.key");

/** Only the proxy knows where the host "models.test" is, so that name is never looked up. */
async function behindProxy(w: Workspace) {
  const model = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { cert: Bun.file(CERTIFICATE), key: Bun.file(PRIVATE_KEY) },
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
  Object.assign(w.env, { NODE_EXTRA_CA_CERTS: CERTIFICATE, NO_PROXY: "localhost" });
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
  w.env.NODE_EXTRA_CA_CERTS = CERTIFICATE;
  expect((await w.run(["-p", "go"])).code).toBe(0);
  expect(greetings).toHaveLength(1);
});
