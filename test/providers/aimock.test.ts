// Our reading of each stream, against a mock server that nobody here wrote. It checks nothing about requests.

import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { LLMock } from "@copilotkit/aimock";
import { textOf, toolCallsOf } from "../../src/providers/messages.ts";
import { connectTo, targetNamed } from "./fakes/targets.ts";
import { PNG, result, Sandbox, stored, user, WEATHER } from "./sandbox.ts";

const mock = new LLMock({ port: 0, host: "127.0.0.1" });
const toolCalls = ["Oslo", "Lima"].map((city) => ({ name: "weather", arguments: JSON.stringify({ city }) }));
const counts = {
  prompt_tokens: 11,
  completion_tokens: 7,
  input_tokens: 11,
  output_tokens: 7,
  promptTokenCount: 11,
  candidatesTokenCount: 7,
};
const LONG = "word ".repeat(200);

beforeAll(async () => {
  mock.on({ hasToolResult: true }, { content: "Cold and warm." });
  mock.onMessage("think", { reasoning: "Let me see.", content: "Hello there, world.", usage: counts });
  mock.onMessage("call", { reasoning: "Two cities.", toolCalls });
  mock.onMessage("cut", { content: LONG }, { truncateAfterChunks: 6, latency: 2 });
  mock.onMessage("slow", { content: LONG }, { latency: 5 });
  mock.onMessage("overflow", {
    status: 400,
    error: { message: "prompt is too long", code: "context_length_exceeded" },
  });
  mock.onMessage("limit", { status: 429, error: { message: "Rate limit reached", type: "rate_limit_error" } });
  await mock.start();
});
afterAll(() => mock.stop());

const WIRES = [
  { ...targetNamed("Anthropic Messages"), path: "" },
  { ...targetNamed("Chat Completions"), path: "/v1" },
  { ...targetNamed("Responses"), path: "/v1" },
  { ...targetNamed("Responses"), name: "Responses over WebSocket", path: "/v1", transport: "websocket" },
  { ...targetNamed("Azure"), path: "/openai/v1" },
  { ...targetNamed("Gemini"), path: "/v1beta" },
  { ...targetNamed("Vertex"), path: "/v1/projects/p/locations/l" },
  { ...targetNamed("Bedrock"), path: "" },
  // Mistral reports usage unasked and rejects the option that asks for it; the mock waits to be asked.
  { ...targetNamed("Mistral"), path: "", usage: { input: 0, output: 0 } },
];

describe.each(WIRES)("$name", (target) => {
  const ask = (sandbox: Sandbox, messages, options = {}) =>
    connectTo(sandbox, target, mock.url + target.path).complete({ messages, tools: [WEATHER] }, options);

  test("reads thinking, text and usage", async () => {
    using sandbox = new Sandbox();
    const { message } = await ask(sandbox, [user([{ type: "text", text: "think" }, PNG])]);
    expect(message.errorMessage).toBeUndefined();
    expect(message.content).toMatchObject([{ thinking: "Let me see." }, { text: "Hello there, world." }]);
    expect(message.usage).toMatchObject(target.usage ?? { input: 11, output: 7 });
  });

  test("makes a round trip with parallel calls", async () => {
    using sandbox = new Sandbox();
    const { message } = await ask(sandbox, [user("call")]);
    expect(message.stopReason).toBe("toolUse");
    expect(toolCallsOf(message).map((call) => call.arguments)).toEqual([{ city: "Oslo" }, { city: "Lima" }]);
    const next = await ask(sandbox, [
      user("call"),
      stored(message),
      ...toolCallsOf(message).map((call) => result(call, "ok")),
    ]);
    expect(textOf(next.message.content)).toBe("Cold and warm.");
  });

  test.each([
    ["cut", "transient"],
    ["overflow", "overflow"],
    ["limit", "transient"],
  ])("%s fails as %s", async (prompt, kind) => {
    using sandbox = new Sandbox();
    expect((await ask(sandbox, [user(prompt)])).failure?.kind).toBe(kind);
  });

  test("stops on an abort", async () => {
    using sandbox = new Sandbox();
    const controller = new AbortController();
    const { message } = await ask(sandbox, [user("slow")], {
      signal: controller.signal,
      onProviderEvent: () => controller.abort(),
    });
    expect(message.stopReason).toBe("aborted");
  });
});
