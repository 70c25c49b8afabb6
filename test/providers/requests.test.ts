// What each capability and compat flag puts in a request.

import { describe, expect, test } from "bun:test";
import { toolCallsOf } from "../../src/providers/messages.ts";
import { connect, targetNamed } from "./fakes/targets.ts";
import { KEY } from "./fakes/vendor.ts";
import { HELLO, PNG, result, Sandbox, sse, stored, user, WEATHER } from "./sandbox.ts";

/** Sends one request to a server that only records it. */
async function capture(
  provider: string,
  definition: object,
  { options = {}, context = {}, env = {}, answer = () => sse() } = {},
) {
  using sandbox = new Sandbox(env);
  let request;
  const baseUrl = sandbox.serve(async (incoming) => {
    request = {
      path: incoming.url.replace(baseUrl, ""),
      headers: incoming.headers.toJSON(),
      body: await incoming.json(),
    };
    return answer();
  });
  const own = provider === "mine" ? { api: "openai-completions" } : {};
  const runtime = sandbox.runtime({
    [provider]: { baseUrl, apiKey: "key", ...own, models: [{ id: "m", ...definition }] },
  });
  const model = runtime.find(provider, definition.id ?? "m")!;
  const { message } = await runtime.complete(model, { ...HELLO, ...context }, { sessionId: "session-1", ...options });
  return { ...request, message };
}

function answerFrom(provider: string, api: string, content: object[]) {
  return { role: "assistant", provider, api, model: "m", stopReason: "toolUse", content };
}

describe("thinking on Chat Completions", () => {
  const USUAL = ["model", "messages", "stream", "stream_options", "store", "max_completion_tokens"];
  const template = {
    on: { $var: "thinking.enabled" },
    effort: { $var: "thinking.effort", omitWhenOff: true },
    fixed: 1,
  };

  test.each([
    [{}, { reasoning_effort: "high" }, {}],
    [{ supportsReasoningEffort: false }, {}, {}],
    [{ thinkingFormat: "openrouter" }, { reasoning: { effort: "high" } }, { reasoning: { effort: "none" } }],
    [
      { thinkingFormat: "deepseek" },
      { thinking: { type: "enabled" }, reasoning_effort: "high" },
      { thinking: { type: "disabled" } },
    ],
    [
      { thinkingFormat: "zai", supportsReasoningEffort: false },
      { thinking: { type: "enabled", clear_thinking: false } },
      { thinking: { type: "disabled" } },
    ],
    [
      { thinkingFormat: "together", supportsReasoningEffort: false },
      { reasoning: { enabled: true } },
      { reasoning: { enabled: false } },
    ],
    [{ thinkingFormat: "qwen" }, { enable_thinking: true, reasoning_effort: "high" }, { enable_thinking: false }],
    [
      { thinkingFormat: "qwen-chat-template" },
      { chat_template_kwargs: { enable_thinking: true, preserve_thinking: true } },
      { chat_template_kwargs: { enable_thinking: false, preserve_thinking: true } },
    ],
    [
      { thinkingFormat: "chat-template", chatTemplateKwargs: template },
      { chat_template_kwargs: { on: true, effort: "high", fixed: 1 } },
      { chat_template_kwargs: { on: false, fixed: 1 } },
    ],
    [
      { thinkingFormat: "baseten", chatTemplateArgs: { n: { $var: "thinking.budget" } } },
      { chat_template_args: { n: 15_360 }, reasoning_effort: "high" },
      { chat_template_args: {} },
    ],
    [{ thinkingFormat: "string-thinking" }, { thinking: "high" }, { thinking: "none" }],
    [{ supportsThinkingTokenBudget: true }, { reasoning_effort: "high", thinking_token_budget: 15_360 }, {}],
  ])("%j", async (compat, on, off) => {
    for (const [reasoning, expected] of [
      ["high", on],
      ["off", off],
    ]) {
      const { body } = await capture("mine", { reasoning: true, compat }, { options: { reasoning } });
      expect(Object.fromEntries(Object.entries(body).filter(([key]) => !USUAL.includes(key)))).toEqual(expected);
    }
  });

  test.each([
    ["minimal", "LOW"],
    ["xhigh", "most"],
    ["off", "none"],
  ])("the level %s is sent in the model's own word for the nearest it has", async (reasoning, expected) => {
    const thinkingLevelMap = { off: "none", minimal: null, low: "LOW", max: "most" };
    expect(
      (await capture("mine", { reasoning: true, thinkingLevelMap }, { options: { reasoning } })).body.reasoning_effort,
    ).toBe(expected);
  });

  test.each([
    [[{ reasoning: "a", reasoning_content: "a" }, { reasoning_content: "b" }], { reasoning_content: "ab" }],
    [
      [{ reasoning_text: "a", reasoning_opaque: "old" }, { reasoning_opaque: "new" }],
      { reasoning_text: "a", reasoning_opaque: "new" },
    ],
    [
      [
        { reasoning: "a", reasoning_details: [{ type: "reasoning.text", index: 0, text: "a" }] },
        {
          reasoning_details: [
            { type: "reasoning.text", index: 0, text: "b", signature: "s" },
            { type: "reasoning.encrypted", index: 1, data: "x" },
          ],
        },
      ],
      {
        reasoning_details: [
          { type: "reasoning.text", index: 0, text: "ab", signature: "s" },
          { type: "reasoning.encrypted", index: 1, data: "x" },
        ],
      },
    ],
  ])("reasoning goes back in the form in which it came: %j", async (deltas, expected) => {
    const answer = () =>
      sse(...deltas.map((delta) => ({ choices: [{ delta }] })), {
        choices: [{ delta: { content: "hi" }, finish_reason: "stop" }],
      });
    const { message } = await capture("mine", {}, { answer });
    const { body } = await capture("mine", {}, { context: { messages: [user("a"), stored(message), user("b")] } });
    expect(body.messages[2]).toEqual({ role: "assistant", content: "hi", ...expected });
  });
});

test("the history flags of Chat Completions", async () => {
  const call = { type: "toolCall", id: "c", name: "weather", arguments: {} };
  const thinking = { type: "thinking", thinking: "Hm.", thinkingSignature: "reasoning" };
  const messages = [
    user("a"),
    answerFrom("mine", "openai-completions", [thinking, call]),
    result(call, "r"),
    user("b"),
  ];
  const compat = {
    requiresToolResultName: true,
    requiresAssistantAfterToolResult: true,
    requiresToolsWithToolHistory: true,
    requiresThinkingAsText: true,
    supportsDeveloperRole: true,
  };
  const { body } = await capture("mine", { reasoning: true, compat }, { context: { messages } });
  expect(body.tools).toEqual([]);
  expect(body.messages).toMatchObject([
    { role: "developer" },
    {},
    { content: "Hm." },
    { name: "weather" },
    { role: "assistant" },
    { content: "b" },
  ]);
});

test("samplingParams have the last word, and routing goes where each gateway reads it", async () => {
  const compat = {
    openRouterRouting: { only: ["a"] },
    vercelGatewayRouting: { order: ["b"] },
    supportsUsageInStreaming: false,
  };
  const { body } = await capture(
    "mine",
    { compat, samplingParams: { temperature: 0.1, top_k: 1 }, samplingParamsByThinkingLevel: { off: { top_k: 5 } } },
    { options: { temperature: 1 } },
  );
  expect(body).toMatchObject({
    temperature: 0.1,
    top_k: 5,
    provider: { only: ["a"] },
    providerOptions: { gateway: { order: ["b"] } },
  });
  expect(body).not.toHaveProperty("stream_options");
});

test("the output cap leaves room for the input", async () => {
  const context = { messages: [user("x".repeat(40_000))] };
  const { body } = await capture("mine", { contextWindow: 32_000, maxTokens: 32_000 }, { context });
  expect(body.max_completion_tokens).toBeWithin(8_000, 32_000 - 10_000 - 4_096);
});

test("a model whose output limit is its whole window is not asked for more than fits, however dense the text", async () => {
  const context = { messages: [user("x".repeat(200_000))] };
  const { body } = await capture("mine", { contextWindow: 1e6, maxTokens: 1e6 }, { context });
  expect(body.max_completion_tokens).toBeWithin(500_000, 1e6 - 150_000);
});

test("a choice of objects is offered as one object that takes any of them", async () => {
  const branch = (verb: string, own: string) => ({
    properties: { verb: { const: verb }, [own]: { type: "string" } },
    required: ["verb", own],
  });
  const tools = [{ ...WEATHER, parameters: { oneOf: [branch("get", "id"), branch("put", "text")] } }];
  expect((await capture("mine", {}, { context: { tools } })).body.tools[0].function.parameters).toEqual({
    type: "object",
    properties: {
      verb: { anyOf: [{ const: "get" }, { const: "put" }] },
      id: { type: "string" },
      text: { type: "string" },
    },
    required: ["verb"],
  });
});

test("a ChatGPT plan is given its tools as the first item", async () => {
  using sandbox = new Sandbox();
  const { vendor, runtime, model } = connect(sandbox, targetNamed("ChatGPT plan"));
  await runtime.complete({ ...model, reasoning: false }, { ...HELLO, tools: [WEATHER] });
  expect(vendor.rejections).toEqual([]);
  expect(vendor.last.body.input).toMatchObject([{ tools: [WEATHER] }, { role: "developer" }, { role: "user" }]);
});

test("Bedrock's other models get results in a turn of their own, with no image or status", async () => {
  using sandbox = new Sandbox();
  const { vendor, complete } = connect(sandbox, {
    ...targetNamed("Bedrock"),
    id: "us.mistral.pixtral-large-2502-v1:0",
  });
  const calls = ["a", "b"].map((id) => ({ type: "toolCall", id, name: "weather", arguments: {} }));
  const results = [result(calls[0], [PNG]), result(calls[1], "no", true)];
  await complete({ messages: [user("a"), answerFrom("other", "other", calls), ...results, user("b")] });
  expect(vendor.rejections).toEqual([]);
  expect(vendor.last.seen?.images).toBe(1);
});

test("a Claude that binds its thinking is sent none back while thinking is off, since it could be stale", async () => {
  const content = [
    { type: "thinking", thinking: "Hm.", thinkingSignature: "sig" },
    { type: "text", text: "a" },
  ];
  const id = "claude-haiku-5-5";
  const messages = [user("a"), { ...answerFrom("anthropic", "anthropic-messages", content), model: id }, user("b")];
  const { body } = await capture("anthropic", { id, reasoning: true }, { context: { messages } });
  expect(body.messages[1].content).toEqual([content[1]]);
});

test.each([
  ["anthropic", "claude-haiku-4-5", "medium", { thinking: { type: "enabled", budget_tokens: 8_192 } }],
  ["anthropic", "claude-sonnet-4-20250514", "off", { thinking: { type: "disabled" }, temperature: 0.5 }],
  [
    "anthropic",
    "claude-opus-4-6",
    "low",
    { thinking: { type: "adaptive", display: "summarized" }, output_config: { effort: "low" } },
  ],
  [
    "anthropic",
    "claude-opus-5",
    "high",
    { thinking: { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } } },
  ],
  [
    "amazon-bedrock",
    "us.anthropic.claude-haiku-4-5-v1:0",
    "low",
    {
      additionalModelRequestFields: {
        thinking: { budget_tokens: 2_048 },
        anthropic_beta: ["interleaved-thinking-2025-05-14"],
      },
    },
  ],
  ["anthropic", "claude-mythos-preview", "off", { thinking: { type: "adaptive" }, output_config: { effort: "low" } }],
  [
    "amazon-bedrock",
    "us.anthropic.claude-opus-5-5",
    "high",
    { additionalModelRequestFields: { anthropic_beta: ["thinking-binding-controls-2026-08-01"] } },
  ],
  ["google", "gemini-3.1-pro", "off", { generationConfig: { thinkingConfig: { thinkingLevel: "LOW" } } }],
  ["google", "gemini-3.5-flash", "off", { generationConfig: { thinkingConfig: { thinkingLevel: "MINIMAL" } } }],
  ["amazon-bedrock", "openai.gpt-oss-120b-1:0", "low", { additionalModelRequestFields: { reasoning_effort: "low" } }],
  ["amazon-bedrock", "us.openai.gpt-6", "low", { additionalModelRequestFields: { reasoning: { effort: "low" } } }],
  ["openai", "gpt-6", "off", { reasoning: { effort: "none" } }],
  [
    "google",
    "gemini-2.5-flash",
    "low",
    { generationConfig: { thinkingConfig: { includeThoughts: true, thinkingBudget: 2_048 } } },
  ],
  ["google", "gemini-2.5-flash", "off", { generationConfig: { thinkingConfig: { thinkingBudget: 0 } } }],
  ["google", "gemini-pro-latest", "medium", { generationConfig: { thinkingConfig: { thinkingLevel: "MEDIUM" } } }],
  ["mistral", "magistral", "low", { prompt_mode: "reasoning" }],
])("thinking on %s/%s at %s", async (provider, id, reasoning, expected) => {
  const { body } = await capture(provider, { id, reasoning: true }, { options: { reasoning, temperature: 0.5 } });
  expect(body).toMatchObject(expected);
  if (provider === "anthropic") expect(body.temperature).toBe(expected.temperature);
});

test("redacted thinking goes back in its place, and thinking without a signature never as signed", async () => {
  const content = [
    { type: "thinking", thinking: "", thinkingSignature: "c2VhbGVk", redacted: true },
    { type: "thinking", thinking: "", thinkingSignature: "sig" },
    { type: "thinking", thinking: "cut off" },
    { type: "text", text: "a" },
  ];
  const history = (provider, api) => ({
    context: { messages: [user("a"), answerFrom(provider, api, content), user("b")] },
  });
  expect((await capture("anthropic", {}, history("anthropic", "anthropic-messages"))).body.messages[1].content).toEqual(
    [
      { type: "redacted_thinking", data: "c2VhbGVk" },
      { type: "thinking", thinking: "", signature: "sig" },
      { type: "text", text: "cut off" },
      { type: "text", text: "a" },
    ],
  );
  const { body } = await capture(
    "amazon-bedrock",
    { name: "Claude" },
    history("amazon-bedrock", "bedrock-converse-stream"),
  );
  expect(body.messages[1].content.slice(0, 3)).toEqual([
    { reasoningContent: { redactedContent: "c2VhbGVk" } },
    { reasoningContent: { reasoningText: { text: "", signature: "sig" } } },
    { text: "cut off" },
  ]);
});

test.each([
  ["Anthropic Messages", "anthropic"],
  ["Responses", "openai"],
  ["Gemini", "gemini"],
])("%s: thinking that is refused, as after a change of account, is left out from then on", async (name, signer) => {
  using sandbox = new Sandbox();
  const { vendor, complete } = connect(sandbox, targetNamed(name));
  const reply = (thinking: string) => ({ thinking, calls: [{ name: "weather", json: "{}" }] });
  const answered = (message) => [message, result(toolCallsOf(message)[0], "cold")];
  vendor.replies = [reply("Old."), reply("New.")];
  const { message } = await complete(HELLO);
  const elsewhere = JSON.parse(JSON.stringify(message).replaceAll(btoa(signer), btoa("others")));
  const messages = [...HELLO.messages, ...answered({ ...elsewhere, timestamp: 1 })];
  expect((await complete({ messages })).failure?.kind).toBe("transient");

  messages.push(...answered((await complete({ messages })).message));
  expect((await complete({ messages })).failure).toBeUndefined();
  expect(vendor.last.seen?.thinking).toEqual(["New."]);
});

describe("prompt caching", () => {
  const context = { tools: [WEATHER, { ...WEATHER, name: "other" }], messages: [user("a"), user("b")] };
  const env = { PI_CACHE_RETENTION: "long" };
  const count = (body: object, text: string) => JSON.stringify(body).split(text).length - 1;

  test.each([
    ["anthropic", {}, '"cache_control":{"type":"ephemeral","ttl":"1h"}', 3],
    [
      "anthropic",
      { compat: { supportsLongCacheRetention: false, supportsCacheControlOnTools: false } },
      '"cache_control":{"type":"ephemeral"}',
      2,
    ],
    ["mine", { compat: { cacheControlFormat: "anthropic" } }, '"cache_control":{"type":"ephemeral","ttl":"1h"}', 3],
    ["amazon-bedrock", { id: "anthropic.claude-opus-5" }, '"ttl":"1h"', 2],
    ["openai", { id: "gpt-5.2" }, '"prompt_cache_retention":"24h"', 1],
    ["openai", { id: "gpt-6" }, '"prompt_cache_options":{"ttl":"30m"}', 1],
    ["openai", {}, '"prompt_cache_key":"session-1"', 1],
    ["mine", {}, "cache", 0],
  ])("long retention on %s %j sends %s %i times", async (provider, model, text, times) => {
    expect(count((await capture(provider, model, { context, env })).body, text)).toBe(times);
  });

  test.each(["anthropic", "openai"])("%s is sent no mark or key with caching off", async (provider) => {
    expect(count((await capture(provider, {}, { context, options: { cacheRetention: "none" } })).body, "cache")).toBe(
      0,
    );
  });
});

test.each([
  [
    "openrouter",
    "anthropic/claude-opus-5",
    "/v1/messages",
    { authorization: "Bearer key", "x-session-id": "session-1" },
  ],
  [
    "fireworks",
    "m",
    "/v1/messages",
    { "x-session-affinity": "session-1", "anthropic-beta": "fine-grained-tool-streaming-2025-05-14" },
  ],
  ["github-copilot", "gpt-6", "/responses", { "x-initiator": "user", "copilot-vision-request": "true" }],
  [
    "cloudflare-ai-gateway",
    "anthropic/claude-opus-5.5",
    "/anthropic/v1/messages",
    { "cf-aig-authorization": "Bearer key" },
  ],
  ["cloudflare-ai-gateway", "gpt-6", "/openai/responses", { "cf-aig-authorization": "Bearer key" }],
  ["opencode", "m", "/openai/v1/chat/completions", { "x-opencode-session": "session-1" }],
  ["nvidia", "m", "/chat/completions", { "nvcf-poll-seconds": "3600" }],
  ["azure", "deepseek", "/chat/completions", { "api-key": "key" }],
  ["mistral", "m", "/v1/chat/completions", { "x-affinity": "session-1" }],
])("%s sends %s to %s with its own headers, and the key once", async (provider, id, path, headers) => {
  const context = { messages: [user([PNG])], tools: [WEATHER] };
  const request = await capture(provider, { id, input: ["text", "image"] }, { context });
  expect(request).toMatchObject({ path, headers });
  expect(Object.values(request.headers).filter((value) => value.endsWith("key"))).toHaveLength(1);
});

test("Azure maps a model to its deployment", async () => {
  const env = { AZURE_OPENAI_DEPLOYMENT_NAME_MAP: "a=b, gpt-6 = mine", AZURE_OPENAI_API_VERSION: "preview" };
  expect(await capture("azure", { id: "gpt-6" }, { env })).toMatchObject({
    path: "/responses?api-version=preview",
    body: { model: "mine" },
  });
});

test("hooks see and change the headers, the body, the response and each event", async () => {
  const seen: unknown[] = [];
  const event = { choices: [{ delta: { content: "a" }, finish_reason: "stop" }] };
  const options = {
    onHeaders: async (headers) => void Object.assign(headers, { Authorization: null, "X-Added": "1" }),
    onPayload: (body) => ({ ...body, model: "changed" }),
    onResponse: ({ status }) => void seen.push(status),
    onProviderEvent: (data) => void seen.push(data),
  };
  const { headers, body } = await capture("mine", {}, { options, answer: () => sse(event) });
  expect([headers.authorization, headers["x-added"], body.model, ...seen]).toEqual([
    undefined,
    "1",
    "changed",
    200,
    event,
  ]);
});

describe("constrained tools", () => {
  const parameters = {
    type: "object",
    properties: { a: { const: "x" }, const: { type: "number" } },
    minProperties: 1,
    required: ["a"],
  };
  const strict = (need: string, schema: object = parameters) => ({
    context: {
      tools: [{ ...WEATHER, parameters: schema, constrainedSampling: { type: "json_schema", strict: need } }],
    },
  });
  const compat = { supportsStrictMode: true, supportsStrictTools: true };

  test("each wire asks for a strict schema in its own way", async () => {
    expect((await capture("openai", { compat }, strict("prefer"))).body.tools[0]).toMatchObject({
      strict: true,
      parameters: {
        additionalProperties: false,
        required: ["a", "const"],
        properties: { const: { anyOf: [{ type: "number" }, { type: "null" }] } },
      },
    });
    expect((await capture("anthropic", { compat }, strict("require"))).body.tools[0]).toMatchObject({
      strict: true,
      input_schema: { required: ["a"], additionalProperties: false },
    });
    expect(JSON.stringify((await capture("anthropic", { compat }, strict("prefer"))).body)).not.toContain(
      "minProperties",
    );
    const { tools, toolConfig } = (await capture("google", { id: "gemini-3" }, strict("prefer"))).body;
    expect(toolConfig.functionCallingConfig.mode).toBe("VALIDATED");
    expect(tools[0].functionDeclarations[0].parametersJsonSchema.properties).toEqual({
      a: { enum: ["x"] },
      const: { type: "number" },
    });
  });

  test("a preferred constraint degrades, and a required one fails before anything is sent", async () => {
    expect((await capture("mine", {}, strict("prefer"))).body.tools[0].function).toEqual({ ...WEATHER, parameters });
    expect(await capture("mine", {}, strict("require"))).toEqual({
      message: expect.objectContaining({ errorMessage: expect.stringContaining("requires strict sampling") }),
    });
    const open = { ...parameters, additionalProperties: true };
    expect((await capture("mine", { compat }, strict("require", open))).message.errorMessage).toContain("open objects");
  });

  test("after Claude fails to keep to a schema, the retry goes without it", async () => {
    using sandbox = new Sandbox();
    const sent: unknown[] = [];
    const baseUrl = sandbox.serve(async (request) => {
      sent.push((await request.json()).tools[0].strict);
      return sse({ type: "message_delta", delta: { stop_reason: "schema_enforcement_failed" } });
    });
    const runtime = sandbox.runtime({ anthropic: { baseUrl, apiKey: "k", compat } });
    const ask = () => runtime.complete(runtime.defaultModel()!, { ...HELLO, ...strict("prefer").context });
    expect((await ask()).failure?.kind).toBe("transient");
    await ask();
    expect(sent).toEqual([true, undefined]);
  });

  test("a grammar tool's text becomes its one argument, and goes back as text", async () => {
    const tools = [{ ...WEATHER, constrainedSampling: { type: "grammar", variants: { openai_regex: ".+" } } }];
    const item = { type: "custom_tool_call", id: "ctc_1", call_id: "c", name: "weather", input: 'O"slo\n' };
    const answer = () =>
      sse(
        { type: "response.output_item.added", output_index: 0, item: { ...item, input: "" } },
        { type: "response.custom_tool_call_input.delta", output_index: 0, delta: item.input },
        { type: "response.output_item.done", output_index: 0, item },
        { type: "response.completed", response: { status: "completed" } },
      );
    const { body, message } = await capture("openai", { id: "gpt-6" }, { context: { tools }, answer });
    expect(body.tools).toMatchObject([
      { type: "custom", format: { type: "grammar", syntax: "regex", definition: ".+" } },
    ]);
    const [call] = toolCallsOf(message);
    expect(call.arguments).toEqual({ city: item.input });

    const context = { tools, messages: [user("a"), message, result(call, "r")] };
    expect((await capture("openai", { id: "gpt-6" }, { context })).body.input.slice(2)).toMatchObject([
      { type: item.type, input: item.input },
      { type: "custom_tool_call_output" },
    ]);
    expect((await capture("openai", { id: "gpt-4o" }, { context })).body.tools[0].type).toBe("function");
  });
});

describe("WebSocket transport", () => {
  const CODEX = targetNamed("Codex over WebSocket");

  async function converse(connection, options = {}, between = (_messages) => {}) {
    connection.vendor.replies = [
      { thinking: "Hm.", text: "Looking.", calls: [{ name: "weather", json: '{ "city": "Oslo" }' }] },
    ];
    const { message } = await connection.complete(HELLO, options);
    const messages = [...HELLO.messages, stored(message), result(toolCallsOf(message)[0], "cold")];
    await between(messages);
    expect((await connection.complete({ ...HELLO, messages }, options)).failure).toBeUndefined();
    expect(connection.vendor.last.seen).toMatchObject({ thinking: ["Hm."], results: ["cold"] });
    return {
      sockets: connection.vendor.sockets.length,
      transport: connection.vendor.last.transport,
      items: connection.vendor.last.body.input.length,
    };
  }

  test.each([
    ["auto", { sockets: 1, transport: "socket", items: 1 }],
    ["websocket-cached", { sockets: 1, transport: "socket", items: 1 }],
    ["websocket", { sockets: 1, transport: "socket", items: 5 }],
    ["sse", { sockets: 0, transport: "http", items: 5 }],
  ])("%s: the second request is %j", async (transport, expected) => {
    using sandbox = new Sandbox();
    expect(await converse(connect(sandbox, CODEX), { transport })).toEqual(expected);
  });

  test.each([
    ["an earlier message was edited", (_, messages) => messages.splice(0, 1, user("changed")), 1],
    ["the answer was edited", (_, messages) => Object.assign(messages[1].content[1], { text: "changed" }), 1],
    ["the server forgot its response", (vendor) => delete vendor.sockets[0].data.last, 2],
    ["the server closed the socket", (vendor) => vendor.sockets[0].close(), 2],
  ])("everything is sent when %s", async (_, disturb, sockets) => {
    using sandbox = new Sandbox();
    const connection = connect(sandbox, CODEX);
    expect(await converse(connection, {}, (messages) => disturb(connection.vendor, messages))).toEqual({
      sockets,
      transport: "socket",
      items: 5,
    });
  });

  test("a server without sockets is reached over HTTP", async () => {
    using sandbox = new Sandbox();
    const connection = connect(sandbox, CODEX);
    connection.vendor.acceptsSockets = false;
    expect(await converse(connection)).toMatchObject({ sockets: 0, transport: "http" });
  });

  test("two requests of one session at once do not share a socket", async () => {
    using sandbox = new Sandbox();
    const { vendor, complete } = connect(sandbox, CODEX);
    await complete(HELLO);
    vendor.replies = [{ text: "the first answer" }, { text: "the second answer" }];
    const answers = await Promise.all([complete(HELLO), complete(HELLO)]);
    expect(answers.map(({ message }) => message.content[0].text).sort()).toEqual([
      "the first answer",
      "the second answer",
    ]);
  });
});

describe("an extension's stream", () => {
  function register(sandbox: Sandbox, streamSimple) {
    const runtime = sandbox.runtime();
    runtime.registerProvider("mine", { api: "mine", apiKey: "key", models: [{ id: "m" }], streamSimple });
    return (context, options = {}) => runtime.complete(runtime.find("mine", "m")!, context, options);
  }

  test("gets the key and a repaired history, and its message is the answer", async () => {
    using sandbox = new Sandbox();
    const ask = register(sandbox, async function* (_, { messages, systemPrompt }, { apiKey }) {
      const text = [apiKey, systemPrompt, ...messages.map(({ role }) => role)].join(" ");
      yield {
        type: "done",
        reason: "stop",
        message: { content: [{ type: "text", text }], usage: { input: 3, output: 4 } },
      };
    });
    const { message } = await ask({ ...HELLO, messages: [result({ id: "orphan", name: "x" }, "r"), user("a")] });
    expect(message).toMatchObject({
      provider: "mine",
      content: [{ text: "key Be brief. system user" }],
      usage: { totalTokens: 7 },
    });
  });

  test("has its failures classed, and cannot hang a turn", async () => {
    using sandbox = new Sandbox();
    const failing = register(sandbox, async function* () {
      yield { type: "error", reason: "error", error: { errorMessage: "prompt is too long" } };
    });
    expect((await failing(HELLO)).failure?.kind).toBe("overflow");
    const hanging = register(sandbox, () => ({
      [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }),
    }));
    expect((await hanging(HELLO, { idleTimeoutMs: 20 })).failure?.kind).toBe("transient");
  });
});

test("a model that the caller made needs no provider, only an address and a key", async () => {
  using sandbox = new Sandbox();
  const { vendor, runtime, model } = connect(sandbox, targetNamed("Anthropic Messages"));
  const own = { ...model, provider: "unknown", headers: { "X-Team": "a" } };
  expect((await runtime.complete(own, HELLO, { apiKey: KEY })).failure).toBeUndefined();
  expect(vendor.last.headers.get("x-team")).toBe("a");
});
