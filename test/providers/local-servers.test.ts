// Ollama and LM Studio as their documentation describes them. llama.cpp itself is run in test/servers.

import { expect, test } from "bun:test";
import { HELLO, Sandbox, sse, user } from "./sandbox.ts";

const REPLY = { choices: [{ delta: { content: "hi" }, finish_reason: "stop" }] };

function serveOllama(sandbox: Sandbox, servedWindow = 16_384) {
  const running = new Map([["coder:latest", 8_192]]);
  const paths: string[] = [];
  const details = {
    "coder:latest": { capabilities: ["completion", "tools"], model_info: { "qwen.context_length": 262_144 } },
    "seer:8b": { capabilities: ["tools", "vision", "thinking"], model_info: { "qwen.context_length": 262_144 } },
    "tuned:8b": { capabilities: ["tools"], parameters: 'stop "x"\nnum_ctx      65536' },
    "embed:latest": { capabilities: ["embedding"] },
  };
  const url = sandbox.serve(async (request) => {
    const { pathname } = new URL(request.url);
    paths.push(pathname);
    if (pathname === "/api/tags") return Response.json({ models: Object.keys(details).map((name) => ({ name })) });
    if (pathname === "/api/ps")
      return Response.json({ models: [...running].map(([name, context_length]) => ({ name, context_length })) });
    const { model } = await request.json();
    if (pathname === "/api/generate") running.set(model, servedWindow);
    return pathname === "/v1/chat/completions" ? sse(REPLY) : Response.json(details[model]);
  });
  process.env.OLLAMA_HOST = new URL(url).host;
  return paths;
}

test("Ollama's models that can call tools are listed with the window that is served, and remembered", async () => {
  using sandbox = new Sandbox();
  serveOllama(sandbox);
  expect(await sandbox.runtime().localServers.discover()).toMatchObject([{ name: "Ollama" }]);
  process.env.OLLAMA_HOST = process.env.LLAMA_BASE_URL;
  const later = sandbox.runtime();
  expect(await later.localServers.discover()).toEqual([]);
  expect(later.getAvailable()).toMatchObject([
    { id: "coder:latest", contextWindow: 8_192 },
    { id: "seer:8b", contextWindow: 4_096, reasoning: true, input: ["text", "image"] },
    { id: "tuned:8b", contextWindow: 65_536 },
  ]);
});

test("the first request measures the window of a model that was not loaded, and later ones do not ask", async () => {
  using sandbox = new Sandbox();
  const paths = serveOllama(sandbox);
  const runtime = sandbox.runtime();
  await runtime.localServers.discover();
  const model = runtime.find("ollama", "seer:8b")!;
  expect((await runtime.complete(model, HELLO)).failure).toBeUndefined();
  expect(model.contextWindow).toBe(16_384);
  expect(sandbox.runtime().find("ollama", "seer:8b")?.contextWindow).toBe(16_384);
  paths.length = 0;
  await runtime.complete(model, HELLO);
  expect(paths).toEqual(["/v1/chat/completions"]);
});

test.each([
  [100_000, 8_192],
  [2_000, 2_000],
])("a window of %i in models.json comes to %i", async (contextWindow, expected) => {
  using sandbox = new Sandbox();
  serveOllama(sandbox);
  const runtime = sandbox.runtime({ ollama: { models: [{ id: "coder", contextWindow }] } });
  const model = runtime.find("ollama", "coder")!;
  await runtime.complete(model, HELLO);
  expect(model.contextWindow).toBe(expected);
});

test("a prompt that Ollama would cut without a word is an overflow, and is not sent", async () => {
  using sandbox = new Sandbox();
  const paths = serveOllama(sandbox);
  const runtime = sandbox.runtime();
  const { failure } = await runtime.complete(runtime.resolve("ollama/coder").model, {
    messages: [user("word ".repeat(8_000))],
  });
  expect(failure?.kind).toBe("overflow");
  expect(paths).not.toContain("/v1/chat/completions");
});

test("LM Studio's language models are listed, at an address from models.json", async () => {
  using sandbox = new Sandbox();
  const data = [
    { id: "loaded", type: "vlm", state: "loaded", max_context_length: 131_072, loaded_context_length: 12_000 },
    { id: "embedder", type: "embeddings", state: "not-loaded" },
  ];
  const root = sandbox.serve((request) =>
    request.url.endsWith("/api/v0/models") ? Response.json({ data }) : new Response("", { status: 404 }),
  );
  const runtime = sandbox.runtime({ lmstudio: { baseUrl: `${root}/v1` } });
  await runtime.localServers.discover();
  expect(runtime.getAvailable()).toMatchObject([
    { provider: "lmstudio", id: "loaded", contextWindow: 12_000, input: ["text", "image"] },
  ]);
});

test("another program on a server's port is not taken for it", async () => {
  using sandbox = new Sandbox();
  process.env.LLAMA_BASE_URL = sandbox.serve(() => Response.json({ data: [{ id: "a-product" }] }));
  expect(await sandbox.runtime().localServers.discover()).toEqual([]);
});

test("a server is still found when what was remembered is broken, and that file is left alone", async () => {
  using sandbox = new Sandbox();
  serveOllama(sandbox);
  sandbox.write("discovered-models.json", "{broken");
  const runtime = sandbox.runtime();
  expect(await runtime.localServers.discover()).toHaveLength(1);
  expect(runtime.diagnostics).toMatchObject([{ message: expect.stringContaining("discovered-models.json") }]);
  expect(sandbox.read("discovered-models.json")).toBe("{broken");
});

test("nothing is looked for offline", async () => {
  using sandbox = new Sandbox({ ATOMIC_OFFLINE: "1" });
  const paths = serveOllama(sandbox);
  expect(await sandbox.runtime().localServers.discover()).toEqual([]);
  expect(paths).toEqual([]);
});

test("a server that will not say what it serves is asked only once", async () => {
  using sandbox = new Sandbox();
  let questions = 0;
  process.env.LLAMA_BASE_URL = sandbox.serve(({ method }) =>
    method === "POST" ? sse(REPLY) : new Response(String(++questions), { status: 404 }),
  );
  const runtime = sandbox.runtime();
  const model = runtime.findOrAssume("llama.cpp", "m")!;
  for (const _ of [1, 2]) expect((await runtime.complete(model, HELLO)).failure).toBeUndefined();
  expect(questions).toBe(1);
});
