// Rules from the vendors' own documentation, with the models of the embedded catalogue.

import { describe, expect, test } from "bun:test";
import { Workspace } from "../support/workspace.ts";
import { HELLO, PNG, Sandbox, sse, user } from "./sandbox.ts";

const GIF = { type: "image", mimeType: "image/gif", data: "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7" };
const WEBP = {
  type: "image",
  mimeType: "image/webp",
  data: await new Bun.Image(Buffer.from(PNG.data, "base64")).webp().toBase64(),
};
const SAID = { choices: [{ delta: { content: "ok" }, finish_reason: "stop" }] };

/** The model `provider/id`, sent to a server that records each body. */
function connect(sandbox: Sandbox, key: string, config = {}, answer = (_body) => sse()) {
  const bodies = [];
  const baseUrl = sandbox.serve(async (request) => {
    bodies.push(await request.json());
    return answer(bodies.at(-1));
  });
  const runtime = sandbox.runtime({ [key.split("/")[0]!]: { baseUrl, apiKey: "made-up-key", ...config } });
  const { model } = runtime.resolve(key);
  return { bodies, ask: (context = HELLO, options = {}) => runtime.complete(model, context, options) };
}

const adaptive = { type: "adaptive", display: "summarized" };
const budget = { type: "enabled", budget_tokens: 16_384 };
const high = { effort: "high" };

test.each([
  ["openrouter/~anthropic/claude-opus-latest", expect.objectContaining(adaptive), high],
  ["anthropic/claude-opus-4-6", adaptive, high],
  ["anthropic/claude-opus-4-1", budget, undefined],
  ["vercel-ai-gateway/anthropic/claude-opus-4.5", budget, undefined],
  ["minimax/MiniMax-M3", { type: "adaptive" }, undefined],
  ["minimax/MiniMax-M3.1-Flash", { type: "adaptive" }, high],
  ["fireworks/accounts/fireworks/models/kimi-k3", budget, high],
])("%s is asked to think in its own way", async (key, thinking, effort) => {
  using sandbox = new Sandbox();
  const { ask, bodies } = connect(sandbox, key);
  await ask(HELLO, { reasoning: "high" });
  expect([bodies[0].thinking, bodies[0].output_config]).toEqual([thinking, effort]);
});

test.each([
  ["gemini-helium", { thinkingLevel: "LOW" }],
  ["gemini-flash-lite-latest", { thinkingLevel: "MINIMAL" }],
  ["gemini-2.5-flash", { thinkingBudget: 0 }],
])("%s thinks least with %j", async (id, config) => {
  using sandbox = new Sandbox();
  const { ask, bodies } = connect(sandbox, `google/${id}`);
  await ask();
  expect(bodies[0].generationConfig.thinkingConfig).toMatchObject(config);
});

describe("routing settings", () => {
  const compat = { openRouterRouting: { zdr: true }, vercelGatewayRouting: { only: ["a"] } };

  test.each(["anthropic-messages", "openai-completions", "openai-responses"])("are sent by %s", async (api) => {
    using sandbox = new Sandbox();
    const models = [{ id: "m", compat: { openRouterRouting: { order: ["b"] } } }];
    const { ask, bodies } = connect(sandbox, "mine/m", { api, compat, models });
    await ask();
    expect(bodies[0]).toMatchObject({
      provider: { zdr: true, order: ["b"] },
      providerOptions: { gateway: { only: ["a"] } },
    });
  });

  test.each(["google-generative-ai", "bedrock-converse-stream", "pi-messages"])("are refused by %s", async (api) => {
    using sandbox = new Sandbox();
    const { ask, bodies } = connect(sandbox, "mine/m", { api, compat, models: [{ id: "m" }] });
    expect((await ask()).message.errorMessage).toContain("openRouterRouting cannot be sent");
    expect(bodies).toEqual([]);
  });
});

describe("images", () => {
  test.each([
    ["anthropic/claude-opus-5-5", ["gif", "webp"]],
    ["google/gemini-4-argon", ["png", "webp"]],
    ["xai/grok-4.7", ["png", "png"]],
  ])("%s gets a GIF and a WebP as %j", async (key, formats) => {
    using sandbox = new Sandbox();
    const { ask, bodies } = connect(sandbox, key);
    await ask({ messages: [user([GIF, WEBP])] });
    expect(JSON.stringify(bodies[0]).match(/(?<=image\/)\w+/g)).toEqual(formats);
  });

  test("the newest go first after an image error, and the rest only if it comes again", async () => {
    using sandbox = new Sandbox();
    const config = { api: "openai-completions", models: [{ id: "claude", input: ["text", "image"] }] };
    const refuse = () => Response.json({ error: { code: "invalid_image_format" } }, { status: 400 });
    const { ask, bodies } = connect(sandbox, "mine/claude", config, refuse);
    const answer = { role: "assistant", content: [{ type: "text", text: "Seen." }], stopReason: "stop" };
    const context = { messages: [user([PNG]), answer, user([GIF])] };
    const kinds = [await ask(context), await ask(context), await ask(context)].map(({ failure }) => failure.kind);
    expect(kinds).toEqual(["transient", "transient", "invalid"]);
    expect(bodies.map((body) => JSON.stringify(body).match(/(?<=image\/)\w+/g))).toEqual([
      ["png", "gif"],
      ["png"],
      null,
    ]);
  });

  test.each([
    [400, "Could not process image"],
    [413, "Request Entity Too Large"],
  ])("a run goes on with a note after %p %p", async (status, message) => {
    using w = new Workspace({ settings: { retry: { baseDelayMs: 1 } } });
    w.config("models.json", w.text(`${w.agentDir}/models.json`).replace('"id"', '"input":["text","image"],"id"'));
    w.write("a.png", Buffer.from(PNG.data, "base64"));
    const script = ({ raw }) => (raw.includes(PNG.data) ? { error: { status, message } } : { text: "ok" });
    expect(await w.run(["-p", "@a.png", "look"], script)).toMatchObject({ code: 0, stdout: "ok\n" });
    expect(w.model.last.raw).toContain("the provider refused it");
  });
});

test("keepalives that the SDK hides still hold a stream open, until the longer limit", async () => {
  using sandbox = new Sandbox();
  async function* comments() {
    for (;;) yield await Bun.sleep(5).then(() => ": thinking\n\n");
  }
  const config = { api: "openai-completions", models: [{ id: "m" }] };
  const { ask } = connect(sandbox, "mine/m", config, (body) => (body.temperature ? sse(SAID) : new Response(comments)));
  // The first request loads the SDK, which would count as silence.
  await ask(HELLO, { temperature: 1 });
  expect((await ask(HELLO, { idleTimeoutMs: 250 })).message.errorMessage).toContain("nothing but keepalives for 1.5 s");
});

test("Gemini's continuation token is followed, and the parts make one answer", async () => {
  using sandbox = new Sandbox();
  const part = (text: string, rest: object) => ({
    candidates: [{ content: { parts: [{ text }] }, ...rest }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5 },
  });
  const { ask, bodies } = connect(sandbox, "google/gemini-4-argon", {}, ({ continuationToken }) =>
    sse(
      continuationToken
        ? part("two", { finishReason: "STOP" })
        : part("one ", { finishReason: "CONTINUATION", continuationToken: "eA==" }),
    ),
  );
  expect((await ask()).message).toMatchObject({
    stopReason: "stop",
    content: [{ text: "one two" }],
    usage: { input: 10, output: 10 },
  });
  expect(bodies[1]).toEqual({ ...bodies[0], continuationToken: "eA==" });
});

test("a SOCKS proxy is named as the cause, without its password", async () => {
  using w = new Workspace();
  w.env.http_proxy = w.model.url.replace("http://", "socks5h://ann:made-up@");
  w.config("models.json", w.text(`${w.agentDir}/models.json`).replace("127.0.0.1", "model.test"));
  const { code, stderr } = await w.run(["-p", "go"]);
  expect([code, stderr.includes("made-up"), stderr.includes("Retry")]).toEqual([1, false, false]);
  expect(stderr).toContain("http_proxy names a SOCKS proxy");
});

test.each([
  [["--model", "deepseek/deepseek-v99"], {}, false],
  [["--model", "v99"], {}, false],
  [[], { defaultProvider: "deepseek", defaultModel: "deepseek-v99" }, false],
  [["--model", "deepseek/deepseek-v99"], {}, true],
])("an unknown id refreshes the catalogue in print mode: %j %j, offline %p", async (args, settings, isOffline) => {
  using w = new Workspace();
  const limit = { context: 500_000, output: 777 };
  const model = {
    id: "deepseek-v99",
    name: "V99",
    tool_call: true,
    modalities: { input: ["text"], output: ["text"] },
    limit,
  };
  using mirror = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => Response.json({ deepseek: { models: { model } } }),
  });
  w.env.ATOMIC_CATALOG_URL = mirror.url.href;
  if (!isOffline) for (const name of ["ATOMIC_OFFLINE", "PI_OFFLINE"]) delete w.env[name];
  w.config("models.json", { providers: { deepseek: { baseUrl: `${w.model.url}/v1`, apiKey: "made-up-key" } } });
  w.config("settings.json", settings);
  expect((await w.run([...args, "-p", "go"])).code).toBe(0);
  expect(JSON.parse(w.model.last.raw).max_tokens === limit.output).toBe(!isOffline);
});

test("a price is unknown until something lists it, and a local server is free", () => {
  using sandbox = new Sandbox();
  const models = [{ id: "plain" }, { id: "free", cost: { input: 0, output: 0 } }];
  const runtime = sandbox.runtime({ mine: { baseUrl: "http://127.0.0.1:1", api: "openai-completions", models } });
  const keys = ["mine/plain", "anthropic/claude-opus-99", "mine/free", "ollama/any", "anthropic/claude-opus-5-5"];
  expect(keys.filter((key) => runtime.resolve(key).model.cost.unknown)).toEqual(keys.slice(0, 2));
});
