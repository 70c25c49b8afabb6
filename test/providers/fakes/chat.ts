// Chat Completions as DeepSeek and as Mistral serve it.

import * as z from "zod";
import { type Dialect, isBearer, must, Pairing, pieces, type Reply, Seen, toolSchema, USAGE } from "./vendor.ts";

const text = z.strictObject({ type: z.literal("text"), text: z.string() });
const image = z.strictObject({
  type: z.literal("image_url"),
  image_url: z.strictObject({ url: z.string().startsWith("data:image/") }),
});
const thought = z.strictObject({ type: z.literal("thinking"), thinking: z.array(text) });
const input = z.union([z.string().min(1), z.array(z.union([text, image])).min(1)]);
const name = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);

function schemaFor(id: z.ZodString, own: { request: object; assistant: object; tool: object }) {
  const call = z.strictObject({
    id,
    type: z.literal("function"),
    function: z.strictObject({ name, arguments: z.string() }),
  });
  return z.strictObject({
    model: z.string(),
    stream: z.literal(true),
    max_tokens: z.int().positive(),
    temperature: z.number().optional(),
    reasoning_effort: z.string().optional(),
    tools: z
      .array(z.strictObject({ type: z.literal("function"), function: z.object({ name, parameters: toolSchema }) }))
      .min(1)
      .optional(),
    messages: z.array(
      z.discriminatedUnion("role", [
        z.strictObject({ role: z.literal("system"), content: z.string() }),
        z.strictObject({ role: z.literal("user"), content: input }),
        z.strictObject({ role: z.literal("assistant"), tool_calls: z.array(call).min(1).optional(), ...own.assistant }),
        z.strictObject({ role: z.literal("tool"), tool_call_id: id, ...own.tool }),
      ]),
    ),
    ...own.request,
  });
}

function readMessages(messages): Seen {
  const seen = new Seen();
  const pairing = new Pairing();
  for (const { role, content, tool_calls = [], tool_call_id, reasoning_content } of messages) {
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
    const texts = parts.filter(({ type }) => type === "text").map((part) => part.text);
    seen.images += parts.filter(({ type }) => type === "image_url").length;
    seen.thinking.push(...[reasoning_content, parts[0]?.thinking?.[0].text].filter(Boolean));
    if (role === "tool") {
      pairing.result(tool_call_id);
      seen.results.push(texts.join(""));
      continue;
    }
    pairing.settled();
    must(content || tool_calls.length > 0, "a message needs content or tool calls");
    if (role === "system") seen.system = content;
    else seen.texts.push(...texts);
    for (const call of tool_calls) {
      pairing.call(call.id);
      seen.calls.push(JSON.stringify(JSON.parse(call.function.arguments)));
    }
  }
  pairing.settled();
  return seen;
}

const chunk = (delta: object, finish_reason: string | null = null) => ({
  id: "chat_1",
  choices: [{ index: 0, delta, finish_reason }],
});

function finishOf({ ending, calls = [] }: Reply): string {
  return ending === "refusal" ? "content_filter" : (ending ?? (calls.length > 0 ? "tool_calls" : "stop"));
}

const counts = { prompt_tokens: USAGE.input + USAGE.cacheRead, completion_tokens: USAGE.output };
const common = {
  isAuthorized: isBearer,
  ping: `: keep-alive\n\ndata: ${JSON.stringify(chunk({ content: "" }))}\n\n`,
  overloaded: { error: { message: "The server is overloaded", type: "server_error" } },
  rateLimit: { error: { message: "Rate limit reached for requests", code: "rate_limit_exceeded" } },
};

const deepSeekSchema = schemaFor(z.string().min(1).max(40), {
  request: {
    stream_options: z.object({ include_usage: z.literal(true) }),
    thinking: z.object({ type: z.enum(["enabled", "disabled"]) }),
  },
  assistant: { content: z.string().nullable(), reasoning_content: z.string() },
  tool: { content: z.string() },
});

export const deepSeek: Dialect = {
  ...common,
  read({ url, body }) {
    must(url.pathname === "/chat/completions", "wrong path");
    return readMessages(deepSeekSchema.parse(body).messages);
  },
  answer(reply, nextId) {
    const calls = reply.calls ?? [];
    // The calls' arguments arrive interleaved, which the format allows.
    const argumentPieces = calls
      .flatMap(({ json }, index) =>
        pieces(json).map((piece, order) => ({ order, delta: { index, function: { arguments: piece } } })),
      )
      .sort((a, b) => a.order - b.order);
    return {
      content: [
        ...pieces(reply.thinking).map((piece) => chunk({ reasoning_content: piece, content: null })),
        ...pieces(reply.text).map((content) => chunk({ content })),
        ...calls.map(({ name }, index) =>
          chunk({ tool_calls: [{ index, id: `call_${nextId()}`, function: { name, arguments: "" } }] }),
        ),
        ...argumentPieces.map(({ delta }) => chunk({ tool_calls: [delta] })),
      ],
      ending: [
        chunk({}, finishOf(reply)),
        { choices: [], usage: { ...counts, prompt_cache_hit_tokens: USAGE.cacheRead } },
        "data: [DONE]\n\n",
      ],
    };
  },
  overflow: {
    error: { message: "This model's maximum context length is 100000 tokens. However, you requested 210000 tokens." },
  },
};

const mistralSchema = schemaFor(z.string().regex(/^[a-zA-Z0-9]{9}$/), {
  request: { prompt_mode: z.literal("reasoning").optional(), prompt_cache_key: z.string().optional() },
  assistant: { content: z.union([z.string(), z.array(z.union([text, thought]))]).nullable() },
  tool: { content: input, name },
});

export const mistral: Dialect = {
  ...common,
  read({ url, body }) {
    const { messages } = mistralSchema.parse(body);
    must(url.pathname === "/v1/chat/completions", "wrong path");
    must(
      !messages
        .map(({ role }) => role)
        .join()
        .includes("tool,user"),
      "Unexpected role 'user' after role 'tool'",
    );
    return readMessages(messages);
  },
  answer: (reply, nextId) => ({
    content: [
      ...pieces(reply.thinking).map((piece) =>
        chunk({ content: [{ type: "thinking", thinking: [{ type: "text", text: piece }] }] }),
      ),
      chunk({ content: "" }),
      ...pieces(reply.text).map((content) => chunk({ content })),
      ...(reply.calls ?? []).map(({ name, json }) =>
        chunk({ tool_calls: [{ index: 0, id: `Mist${nextId()}`, function: { name, arguments: json } }] }),
      ),
    ],
    ending: [
      { ...chunk({}, finishOf(reply)), usage: { ...counts, num_cached_tokens: USAGE.cacheRead } },
      "data: [DONE]\n\n",
    ],
  }),
  overflow: {
    object: "error",
    message: "Prompt contains 210000 tokens, too large for model with 100000 maximum context length",
  },
};
