import { describe, expect, test } from "bun:test";
import { createServer } from "node:net";
import { classify } from "../../src/providers/request/classify.ts";
import { ProviderError } from "../../src/providers/request/errors.ts";
import { retryDelay } from "../../src/providers/retry-delay.ts";
import { HELLO, Sandbox, sse, WEATHER } from "./sandbox.ts";

function ask(sandbox: Sandbox, answer: () => Response, { provider = "mine", options = {}, model = {} } = {}) {
  const config = { baseUrl: sandbox.serve(answer), api: "openai-completions", apiKey: "sk-secret-0123456789" };
  const runtime = sandbox.runtime({
    [provider]: { ...config, models: [{ id: "m", contextWindow: 10_000, ...model }] },
  });
  return runtime.complete(runtime.find(provider, "m")!, { ...HELLO, tools: [WEATHER] }, options);
}

const chunk = (delta: object, finish_reason: string | null = null, usage?: object) => ({
  choices: [{ delta, finish_reason }],
  usage,
});
const calling = (...tool_calls: object[]) => chunk({ tool_calls });

test.each([
  [429, '{"error":{"code":"insufficient_quota"}}', { kind: "quota" }],
  [429, '{"error":{"type":"usage_limit_reached","resets_in_seconds":9000}}', { kind: "quota" }],
  [429, '{"error":{"code":"1308","message":"Limit hit"}}', { kind: "quota" }],
  [429, "Your quota will reset after 17h3m.", { kind: "quota" }],
  [429, "Limit exceeded, try again in 2 days", { kind: "quota" }],
  [429, "Rate limit exceeded: free-models-per-day", { kind: "quota" }],
  [429, "Your limit resets at 2031-01-01 00:00", { kind: "quota" }],
  [400, "Your credit balance is too low to access the API", { kind: "quota" }],
  [413, "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 70000", { kind: "quota" }],
  [undefined, '{"code":"subscription_sharing_unsupported_capability"}', { kind: "invalid" }],
  [402, "", { kind: "quota" }],
  [
    429,
    "Rate limit reached. Please try again in 1m2.5s. Add a payment method at /billing",
    { kind: "transient", retryAfterMs: 62_500 },
  ],
  [429, "Please try again in 250ms.", { kind: "transient", retryAfterMs: 250 }],
  [
    429,
    '{"message":"check your plan and billing details","retryDelay": "23s"}',
    { kind: "transient", retryAfterMs: 23_000 },
  ],
  [429, "Too many tokens, please wait before trying again.", { kind: "transient" }],
  [529, "Overloaded", { kind: "transient" }],
  [408, "", { kind: "transient" }],
  [409, "", { kind: "transient" }],
  [413, "", { kind: "overflow" }],
  [
    400,
    "request (9000 tokens) exceeds the available context size (4096 tokens)",
    { kind: "overflow", servedWindow: 4_096 },
  ],
  [400, "the model is loaded with context length of only 8192 tokens", { kind: "overflow", servedWindow: 8_192 }],
  [500, "the input length exceeds the context length", { kind: "overflow" }],
  [400, "prompt too long; exceeded max context length by 12 tokens", { kind: "overflow" }],
  [400, "Range of input length should be [1, 30720]", { kind: "overflow" }],
  [400, "API key not valid. Please pass a valid API key.", { kind: "auth" }],
  [403, "Forbidden", { kind: "auth" }],
  [400, '{"error":{"code":"content_filter"}}', { kind: "refusal" }],
  [undefined, '{"code":"bio_policy","message":"Blocked."}', { kind: "refusal" }],
  [400, '{"error":{"code":"cyber_policy"}}', { kind: "refusal" }],
  [403, '{"error":{"type":"invalid_request_error","code":"misalignment_policy_violation"}}', { kind: "refusal" }],
  [400, "Invalid prompt: your prompt was flagged as potentially violating our usage policy.", { kind: "refusal" }],
  [403, 'This model requires moderation. Your input was flagged for "violence"', { kind: "refusal" }],
  [403, "Content violates usage guidelines. Failed check: SAFETY_CHECK_TYPE_BIO", { kind: "refusal" }],
  [undefined, "Output blocked by content filtering policy", { kind: "refusal" }],
  [500, "input new_sensitive (1026)", { kind: "refusal" }],
  [400, "Request payload size exceeds the limit: 20971520 bytes.", { kind: "overflow" }],
  [400, "Exceeded limit on max bytes to request body : 6291456", { kind: "overflow" }],
  [400, "too many total text bytes: 9437184 > 9000000", { kind: "overflow" }],
  [500, "Request Entity Too Large", { kind: "overflow" }],
  [400, "Too much media: 0 document pages + 101 images > 100", { kind: "overflow" }],
  [400, "[{'msg': 'Field required', 'input': {'content': 'fix the rate limit and billing'}}]", { kind: "invalid" }],
  [400, "Unknown parameter: 'store'", { kind: "invalid" }],
])("%p %p is %j", (status, body, expected) => {
  expect(classify(new ProviderError(body, status))).toEqual(expected);
});

test.each([
  [
    { "retry-after-ms": "1500", "retry-after": "2" },
    { kind: "transient", retryAfterMs: 1_500 },
  ],
  [{ "retry-after": "Thu, 01 Jan 1970 00:00:00 GMT" }, { kind: "transient", retryAfterMs: 0 }],
  [{ "retry-after": "soon" }, { kind: "transient" }],
  [{ "retry-after": "86400" }, { kind: "quota" }],
])("a 429 with %j is %j", (headers, expected) => {
  expect(classify(new ProviderError("", 429, new Headers(headers)))).toEqual(expected);
});

test("the delay doubles to its cap, obeys the server, and gives up on a long wait or a lasting failure", () => {
  const policy = {
    enabled: true,
    maxRetries: 3,
    baseDelayMs: 2_000,
    maxAgentDelayMs: 5_000,
    provider: { maxRetryDelayMs: 60_000 },
  };
  expect([1, 2, 3, 4].map((attempt) => retryDelay(policy, { kind: "transient" }, attempt))).toEqual([
    2_000,
    4_000,
    5_000,
    undefined,
  ]);
  expect(retryDelay(policy, { kind: "transient", retryAfterMs: 60_000 }, 1)).toBe(60_000);
  expect(retryDelay(policy, { kind: "transient", retryAfterMs: 60_001 }, 1)).toBeUndefined();
  expect(retryDelay(policy, { kind: "quota" }, 1)).toBeUndefined();
});

describe("what the user is told", () => {
  const json =
    (status: number, message: string, headers = {}) =>
    () =>
      Response.json({ error: { message } }, { status, headers });
  const page = (status: number) => () =>
    new Response("<!DOCTYPE html><h1>Oops</h1>", { status, headers: { "content-type": "text/html" } });

  test.each([
    [
      json(401, "Bad key sk-secret-0123456789"),
      "mine refused the credential from models.json (401): Bad key [hidden]. Correct it, or run /login.",
    ],
    [
      json(429, "Slow down", { "retry-after": "18000" }),
      "Your quota at mine is used up (429): Slow down. Add credit, try again in 5 hours, or choose another model.",
    ],
    [
      json(429, "Slow down", { "retry-after": "300" }),
      "mine is limiting the rate (429): Slow down. Try again in 5 minutes.",
    ],
    [json(429, "Request too large for m on tokens per min (TPM): Limit 30000"), "Lower the model's maxTokens"],
    [page(502), "mine is busy or failing (502). Try again later."],
    [
      json(404, "no\n\u001b[31msuch"),
      'mine has no model "m" at this address (404): no [31msuch. Check the id with --list-models, and any baseUrl.',
    ],
    [json(200, "Insufficient balance"), "Your quota at mine is used up: Insufficient balance."],
    [page(200), "answered with a web page. Check baseUrl"],
    [() => Response.json({ choices: [] }), "answered without a stream"],
    [() => new Response("data: {broken\n\n"), "malformed"],
    [() => sse(chunk({ content: "a" }, "novel")), "m stopped for an unknown reason (novel)"],
    [() => sse(chunk({ refusal: "I will not." }, "stop")), "m declined to answer (refusal: I will not.)"],
  ])("%#: %p", async (answer, expected) => {
    using sandbox = new Sandbox();
    expect((await ask(sandbox, answer)).message.errorMessage).toContain(expected);
  });

  test("an unreachable host is named", async () => {
    using sandbox = new Sandbox();
    const closed = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
    const { origin, host } = closed.url;
    await closed.stop(true);
    const { message, failure } = await ask(sandbox, () => sse(), { model: { baseUrl: origin } });
    expect(failure).toEqual({ kind: "transient" });
    expect(message.errorMessage).toMatch(new RegExp(`^Cannot reach ${host} .*Check that the server is running`));
  });

  test("a missing key, setting or wire is named before anything is sent", async () => {
    using sandbox = new Sandbox({ CLOUDFLARE_API_KEY: "k" });
    const runtime = sandbox.runtime({
      mine: { baseUrl: "http://127.0.0.1:1", api: "openai", apiKey: "k", models: [{ id: "m" }] },
    });
    const told = async (provider: string) =>
      (await runtime.complete(runtime.defaultModel(provider)!, HELLO)).message.errorMessage;
    expect(await told("groq")).toContain("Set GROQ_API_KEY");
    expect(await told("cloudflare-workers-ai")).toContain("also needs CLOUDFLARE_ACCOUNT_ID");
    expect(await told("mine")).toContain('unknown api "openai". Use one of openai-completions');
  });

  test("a hook that throws is not retried as if the network had failed", async () => {
    using sandbox = new Sandbox();
    const onPayload = () => Promise.reject(new TypeError("a bug"));
    expect((await ask(sandbox, () => sse(), { options: { onPayload } })).failure).toEqual({ kind: "invalid" });
  });
});

describe("overflow that is not reported as such", () => {
  test.each([
    ["cerebras", () => new Response(null, { status: 400 })],
    ["zai", () => sse(chunk({ content: "a" }, "stop", { prompt_tokens: 10_001, completion_tokens: 1 }))],
    ["xiaomi", () => sse(chunk({}, "length", { prompt_tokens: 9_950, completion_tokens: 0 }))],
  ])("%s", async (provider, answer) => {
    using sandbox = new Sandbox();
    expect((await ask(sandbox, answer, { provider })).failure?.kind).toBe("overflow");
  });

  test.each(["m", "unlisted"])("a window that the server reports for %s is used from then on", async (id) => {
    using sandbox = new Sandbox();
    const baseUrl = sandbox.serve(() =>
      Response.json(
        { error: { type: "exceed_context_size_error", message: "exceeds the available context size", n_ctx: 2048 } },
        { status: 400 },
      ),
    );
    const runtime = sandbox.runtime({
      mine: { baseUrl, api: "openai-completions", apiKey: "k", models: [{ id: "m" }] },
    });
    await runtime.complete(runtime.findOrAssume("mine", id)!, HELLO);
    expect(runtime.findOrAssume("mine", id)?.contextWindow).toBe(2_048);
    await runtime.refresh({ allowNetwork: false });
    expect(runtime.findOrAssume("mine", id)?.contextWindow).toBe(2_048);
  });
});

describe("servers that bend Chat Completions", () => {
  const whole = (city: string, extra = {}) => ({
    function: { name: "weather", arguments: JSON.stringify({ city }) },
    ...extra,
  });

  test.each([
    [
      "end calls with stop",
      [calling(whole("a", { index: 0, id: "1" }), whole("b", { index: 1, id: "2" })), chunk({}, "stop")],
    ],
    [
      "number every call 0",
      [calling(whole("a", { index: 0, id: "1" })), calling(whole("b", { index: 0, id: "2" })), chunk({}, "tool_calls")],
    ],
    ["give no ids", [calling(whole("a", { index: 0 })), calling(whole("b", { index: 1 })), chunk({}, "tool_calls")]],
    [
      "give no ids and number every call 0",
      [calling(whole("a", { index: 0 })), calling(whole("b", { index: 0 })), chunk({}, "tool_calls")],
    ],
    [
      "give no ids and repeat the name",
      [
        ...['{"city":', '"a"}', "", '{"city":"b"}'].map((piece) =>
          calling({ index: 0, function: { name: "weather", arguments: piece } }),
        ),
        chunk({}, "tool_calls"),
      ],
    ],
    ["give no ids and no indexes", [calling(whole("a")), calling(whole("b")), chunk({}, "tool_calls")]],
    [
      "give every call one id",
      [calling(whole("a", { index: 0, id: "1" })), calling(whole("b", { index: 1, id: "1" })), chunk({}, "stop")],
    ],
    [
      "send arguments as an object",
      [
        calling({ index: 0, function: { name: "weather", arguments: { city: "a" } } }, whole("b", { index: 1 })),
        chunk({}, "stop"),
      ],
    ],
    [
      "join by id alone",
      [
        calling({ id: "1", function: { name: "weather", arguments: '{"city":' } }, whole("b", { id: "2" })),
        calling({ id: "1", function: { arguments: '"a"}' } }),
        chunk({}, "tool_calls"),
      ],
    ],
  ])("those that %s still give two calls with ids of their own", async (_, chunks) => {
    using sandbox = new Sandbox();
    const { message } = await ask(sandbox, () => sse(...chunks));
    expect(message).toMatchObject({
      stopReason: "toolUse",
      content: [{ arguments: { city: "a" } }, { arguments: { city: "b" } }],
    });
    expect(new Set(message.content.map(({ id }) => id)).size).toBe(2);
  });

  test("a stream with no finish reason is whole only where the model says so", async () => {
    using sandbox = new Sandbox();
    const answer = () => sse(chunk({ content: "a" }));
    expect((await ask(sandbox, answer)).failure?.kind).toBe("transient");
    expect(
      (await ask(sandbox, answer, { model: { compat: { supportsFinishReason: false } } })).message.stopReason,
    ).toBe("stop");
  });

  test.each(["", "\n", "\r\n\r\n", "\n\ndata: [DONE]"])("a last event that ends in %j is read", async (ending) => {
    using sandbox = new Sandbox();
    const text = `: hello\n\ndata:\n\ndata: ${JSON.stringify(chunk({ content: "a" }, "stop"))}${ending}`;
    for (const type of ["text/event-stream", "application/json"]) {
      const { message } = await ask(sandbox, () => new Response(text, { headers: { "content-type": type } }));
      expect(message).toMatchObject({ stopReason: "stop", content: [{ text: "a" }] });
    }
  });

  test.each([
    ["end_turn", "stop"],
    ["MAX_TOKENS", "length"],
  ])("another vendor's stop reason %s, which a gateway passed on, means %s", async (reason, expected) => {
    using sandbox = new Sandbox();
    expect((await ask(sandbox, () => sse(chunk({ content: "a" }, reason)))).message.stopReason).toBe(expected);
  });

  test("a reported cost beats the price list", async () => {
    using sandbox = new Sandbox();
    const usage = {
      prompt_tokens: 10,
      completion_tokens: 1,
      cost: 0.5,
      prompt_tokens_details: { cached_tokens: 3, cache_write_tokens: 2 },
    };
    const { message } = await ask(sandbox, () => sse(chunk({ content: "a" }, "stop", usage)));
    expect(message.usage).toMatchObject({ input: 5, cacheRead: 3, cacheWrite: 2, cost: { total: 0.5 } });
  });
});

test.each([
  ["a kept connection is replaced unseen", "answer close answer", [undefined, undefined]],
  ["its replacement is a failure", "answer close close", [undefined, "transient"]],
  ["a first connection is a failure", "close answer", ["transient", undefined]],
])("when the server closes on a request, %s", async (_, script, expected) => {
  using sandbox = new Sandbox();
  const body = await sse(chunk({ content: "a" }, "stop")).text();
  const steps = script.split(" ");
  const server = createServer((socket) => {
    socket
      .on("error", () => {})
      .on("data", (data) => {
        if (!data.toString().endsWith("}")) return;
        if (steps.shift() === "close") socket.end();
        else socket.write(`HTTP/1.1 200 OK\r\ncontent-length: ${body.length}\r\n\r\n${body}`);
      });
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  sandbox.onDispose(() => server.close());
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const runtime = sandbox.runtime({ mine: { baseUrl, api: "openai-completions", apiKey: "k", models: [{ id: "m" }] } });
  const failureKind = async () => (await runtime.complete(runtime.find("mine", "m")!, HELLO)).failure?.kind;
  expect([await failureKind(), await failureKind()]).toEqual(expected);
  expect(steps).toEqual([]);
});

test("time that the caller spends on an event does not count as idle", async () => {
  using sandbox = new Sandbox();
  async function* streamSimple() {
    yield { type: "text_start", contentIndex: 0 };
    yield { type: "text_delta", contentIndex: 0, delta: "a" };
    yield { type: "done", reason: "stop" };
  }
  const runtime = sandbox.runtime();
  runtime.registerProvider("mine", { api: "mine", apiKey: "k", models: [{ id: "m" }], streamSimple });
  const model = runtime.find("mine", "m")!;
  await runtime.complete(model, HELLO);
  let last;
  for await (last of runtime.stream(model, HELLO, { idleTimeoutMs: 500 }))
    if (last.type === "text_start") await Bun.sleep(550);
  expect(last.type).toBe("done");
});
