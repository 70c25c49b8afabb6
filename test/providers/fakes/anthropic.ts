import * as z from "zod";
import { type Dialect, KEY, must, Pairing, pieces, Seen, sign, toolSchema, USAGE } from "./vendor.ts";

const mark = {
  cache_control: z.strictObject({ type: z.literal("ephemeral"), ttl: z.literal("1h").optional() }).optional(),
};
const id = z.string().regex(/^[a-zA-Z0-9_-]+$/);
const text = z.strictObject({ type: z.literal("text"), text: z.string().regex(/\S/), ...mark });
const image = z.strictObject({
  type: z.literal("image"),
  source: z.strictObject({
    type: z.literal("base64"),
    media_type: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]),
    data: z.base64(),
  }),
  ...mark,
});
const result = z.strictObject({
  type: z.literal("tool_result"),
  tool_use_id: id,
  content: z.union([z.string(), z.array(z.union([text, image]))]),
  is_error: z.boolean().optional(),
  ...mark,
});
const output = z.discriminatedUnion("type", [
  text,
  z.strictObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() }),
  z.strictObject({ type: z.literal("redacted_thinking"), data: z.string() }),
  z.strictObject({ type: z.literal("tool_use"), id, name: id, input: z.record(z.string(), z.unknown()) }),
]);
const schema = z.strictObject({
  model: z.string(),
  max_tokens: z.int().positive(),
  stream: z.literal(true),
  system: z.array(text).optional(),
  temperature: z.number().optional(),
  thinking: z
    .discriminatedUnion("type", [
      z.strictObject({ type: z.literal("disabled") }),
      z.strictObject({ type: z.literal("enabled"), budget_tokens: z.int().min(1024) }),
      z.strictObject({
        type: z.literal("adaptive"),
        display: z.literal("summarized"),
        block_binding: z.object({}).optional(),
      }),
    ])
    .optional(),
  output_config: z.strictObject({ effort: z.enum(["low", "medium", "high", "xhigh", "max"]) }).optional(),
  tools: z
    .array(
      z.strictObject({
        name: id,
        description: z.string(),
        input_schema: toolSchema,
        strict: z.boolean().optional(),
        eager_input_streaming: z.boolean().optional(),
        ...mark,
      }),
    )
    .optional(),
  messages: z.array(
    z.discriminatedUnion("role", [
      z.strictObject({ role: z.literal("user"), content: z.array(z.union([text, image, result])).min(1) }),
      z.strictObject({ role: z.literal("assistant"), content: z.array(output).min(1) }),
    ]),
  ),
});

/** Which models take which kind of thinking, on any host. */
export function checkThinking({ model, thinking, temperature }): void {
  const isRecent = /-(4-[78]|[a-z]+-5)/.test(model) && !/-4-5/.test(model);
  must(!isRecent || thinking?.type !== "enabled", "thinking.type.enabled is not supported for this model");
  must(!isRecent || temperature === undefined, "temperature is not supported for this model");
  must(
    !/fable|mythos|(opus|sonnet)-5-5/.test(model) || thinking?.type !== "disabled",
    "thinking.type.disabled is not supported for this model",
  );
}

export const anthropic: Dialect = {
  isAuthorized: ({ headers }) =>
    (headers.get("x-api-key") ?? headers.get("authorization")?.slice("Bearer ".length)) === KEY,

  read({ url, headers, raw, body }) {
    const { thinking, max_tokens, temperature, system, messages } = schema.parse(body);
    must(url.pathname.endsWith("/v1/messages") && !url.pathname.includes("/v1/v1"), "wrong path");
    must(headers.get("anthropic-version"), "anthropic-version is required");
    must(raw.split('"cache_control"').length <= 5, "at most 4 blocks may have cache_control");
    must(temperature === undefined || (thinking?.type ?? "disabled") === "disabled", "no temperature with thinking");
    must(thinking?.type !== "enabled" || thinking.budget_tokens < max_tokens, "max_tokens must exceed the budget");
    must(
      !body.thinking?.block_binding || headers.get("anthropic-beta")?.includes("thinking-binding"),
      "block_binding needs its beta",
    );
    checkThinking(body);
    must(messages.at(-1)?.role === "user", "the conversation must end with the user");
    const seen = Object.assign(new Seen(), { system: system?.[0]?.text ?? "" });
    const pairing = new Pairing();
    for (const { role, content } of messages) {
      if (role === "assistant") pairing.settled();
      for (const block of content) {
        if (role === "user" && block.type !== "tool_result") pairing.settled();
        if (block.type === "text") seen.texts.push(block.text);
        if (block.type === "image") seen.images++;
        if (block.type === "thinking") {
          must(block.signature === sign("anthropic", block.thinking), "invalid signature in thinking block");
          seen.thinking.push(block.thinking);
        }
        if (block.type === "tool_use") {
          pairing.call(block.id);
          seen.calls.push(JSON.stringify(block.input));
        }
        if (block.type === "tool_result") {
          pairing.result(block.tool_use_id);
          const parts = typeof block.content === "string" ? [] : block.content;
          const images = parts.filter(({ type }) => type === "image").length;
          must(!block.is_error || images === 0, "an error result may hold only text");
          seen.images += images;
          seen.results.push(parts.map((part) => (part.type === "text" ? part.text : "")).join(""));
        }
      }
    }
    pairing.settled();
    return seen;
  },

  answer({ thinking, text, calls = [], ending }, nextId) {
    const blocks: [object, object[]][] = [];
    if (thinking) {
      const deltas = pieces(thinking).map((piece) => ({ type: "thinking_delta", thinking: piece }));
      blocks.push([
        { type: "thinking", thinking: "", signature: "" },
        [...deltas, { type: "signature_delta", signature: sign("anthropic", thinking) }],
      ]);
    }
    if (text)
      blocks.push([{ type: "text", text: "" }, pieces(text).map((piece) => ({ type: "text_delta", text: piece }))]);
    for (const { name, json } of calls) {
      blocks.push([
        { type: "tool_use", id: `toolu_${nextId()}`, name, input: {} },
        pieces(json).map((piece) => ({ type: "input_json_delta", partial_json: piece })),
      ]);
    }
    const usage = { input_tokens: USAGE.input, cache_read_input_tokens: USAGE.cacheRead, output_tokens: 1 };
    const stop_reason = ending === "length" ? "max_tokens" : (ending ?? (calls.length > 0 ? "tool_use" : "end_turn"));
    return {
      content: [
        { type: "message_start", message: { id: "msg_1", role: "assistant", content: [], usage } },
        ...blocks.flatMap(([content_block, deltas], index) => [
          { type: "content_block_start", index, content_block },
          ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ]),
      ],
      ending: [
        { type: "message_delta", delta: { stop_reason }, usage: { input_tokens: null, output_tokens: USAGE.output } },
        { type: "message_stop" },
      ],
    };
  },

  ping: { type: "ping" },
  overloaded: { type: "error", error: { type: "overloaded_error", message: "Overloaded" } },
  overflow: {
    type: "error",
    error: { type: "invalid_request_error", message: "prompt is too long: 210000 tokens > 100000 maximum" },
  },
  rateLimit: {
    type: "error",
    error: { type: "rate_limit_error", message: "This request would exceed your rate limit" },
  },
};

/** Azure serves Claude with a key header other than that of its own models. */
export const foundry: Dialect = { ...anthropic, isAuthorized: ({ headers }) => headers.get("x-api-key") === KEY };
