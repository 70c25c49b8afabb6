// The Responses API as OpenAI, Azure and the Codex endpoint serve it.

import * as z from "zod";
import {
  type Dialect,
  type Incoming,
  isBearer,
  KEY,
  must,
  Pairing,
  pieces,
  Seen,
  sign,
  toolSchema,
  USAGE,
} from "./vendor.ts";

const callId = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);
const parts = z.array(
  z.discriminatedUnion("type", [
    z.strictObject({ type: z.literal("input_text"), text: z.string() }),
    z.strictObject({
      type: z.literal("input_image"),
      image_url: z.string().startsWith("data:image/"),
      detail: z.literal("auto"),
    }),
  ]),
);
const tools = z.array(
  z.object({ type: z.literal("function"), name: callId, parameters: toolSchema, strict: z.boolean() }),
);
const item = z.union([
  z.strictObject({ type: z.literal("additional_tools"), role: z.literal("developer"), tools }),
  z.strictObject({ role: z.enum(["system", "developer", "user"]), content: z.union([z.string(), parts]) }),
  z.strictObject({
    type: z.literal("message"),
    role: z.literal("assistant"),
    id: z.string().startsWith("msg_").optional(),
    status: z.literal("completed").optional(),
    phase: z.enum(["commentary", "final_answer"]).optional(),
    content: z.union([z.string(), z.array(z.object({ type: z.literal("output_text"), text: z.string() }))]),
  }),
  z.strictObject({
    type: z.literal("reasoning"),
    id: z.string().startsWith("rs_"),
    summary: z.array(z.object({ text: z.string() })),
    encrypted_content: z.string(),
  }),
  z.strictObject({
    type: z.literal("function_call"),
    id: z.string().startsWith("fc_").max(64).optional(),
    call_id: callId,
    name: callId,
    arguments: z.string(),
    status: z.literal("completed"),
  }),
  z.strictObject({ type: z.literal("function_call_output"), call_id: callId, output: z.union([z.string(), parts]) }),
]);
const shared = {
  model: z.string(),
  stream: z.literal(true),
  store: z.literal(false),
  input: z.array(item).min(1),
  tools: tools.optional(),
  reasoning: z.strictObject({ effort: z.string(), summary: z.literal("auto").optional() }).optional(),
  include: z.tuple([z.literal("reasoning.encrypted_content")]).optional(),
  prompt_cache_key: z.string().max(64).optional(),
};
const meteredSchema = z.strictObject({
  ...shared,
  max_output_tokens: z.int().min(16),
  temperature: z.number().optional(),
});
const codexSchema = z.strictObject({ ...shared, instructions: z.string() });

function readItems(vendor: string, input): Seen {
  const seen = new Seen();
  const pairing = new Pairing();
  const textOf = (content) => {
    if (typeof content === "string") return content;
    seen.images += content.filter(({ type }) => type === "input_image").length;
    return content.map(({ text = "" }) => text).join("");
  };
  let reasoned = false;
  for (const [index, { type, role, id, ...rest }] of input.entries()) {
    if (type === "additional_tools") continue;
    if (type === "reasoning") {
      must(
        rest.encrypted_content === sign(vendor, rest.summary[0].text),
        "the encrypted content could not be verified",
      );
      must(input[index + 1]?.id, "a reasoning item was given without its required following item");
      seen.thinking.push(rest.summary[0].text);
      reasoned = true;
    } else if (type === "function_call_output") {
      pairing.result(rest.call_id);
      seen.results.push(textOf(rest.output));
      reasoned = false;
    } else if (type === "function_call") {
      must(!id?.includes("reasoned") || reasoned, "an item was given without its required reasoning item");
      pairing.call(rest.call_id);
      seen.calls.push(JSON.stringify(JSON.parse(rest.arguments)));
    } else if (role === "developer" || role === "system") {
      seen.system = textOf(rest.content);
    } else {
      if (role === "user") pairing.settled();
      seen.texts.push(textOf(rest.content));
    }
  }
  pairing.settled();
  return seen;
}

function dialect(vendor: string, isAuthorized: Dialect["isAuthorized"], check: (request: Incoming) => void): Dialect {
  return {
    isAuthorized,

    read(request) {
      check(request);
      const seen = readItems(vendor, request.body.input);
      return Object.assign(seen, { system: request.body.instructions ?? seen.system });
    },

    answer({ thinking, text, calls = [], ending }, nextId) {
      const idFor = (prefix: string) => `${prefix}_${thinking ? "reasoned" : ""}${nextId()}`;
      const output: object[] = [];
      const content: object[] = [{ type: "response.created", response: { id: "resp_0" } }];
      const stream = (item, empty: object, type: string, whole: string, done = item) => {
        const place = { output_index: output.push(item) - 1, item_id: item.id };
        content.push({ type: "response.output_item.added", ...place, item: { ...item, ...empty } });
        content.push(...pieces(whole).map((delta) => ({ type, ...place, delta })));
        content.push({ type: "response.output_item.done", ...place, item: done });
      };
      if (thinking) {
        const bare = { type: "reasoning", id: idFor("rs"), summary: [{ type: "summary_text", text: thinking }] };
        const item = { ...bare, encrypted_content: sign(vendor, thinking) };
        stream(
          item,
          { summary: [], encrypted_content: null },
          "response.reasoning_summary_text.delta",
          thinking,
          vendor === "azure" ? bare : item,
        );
      }
      if (text) {
        const part = ending === "refusal" ? { type: "refusal", refusal: text } : { type: "output_text", text };
        const item = {
          type: "message",
          id: idFor("msg"),
          role: "assistant",
          phase: "commentary",
          status: "completed",
          content: [part],
        };
        stream(
          item,
          { content: [] },
          ending === "refusal" ? "response.refusal.delta" : "response.output_text.delta",
          text,
        );
      }
      for (const { name, json } of calls) {
        const item = {
          type: "function_call",
          id: idFor("fc"),
          call_id: `call_${nextId()}`,
          name,
          arguments: json,
          status: ending ? "incomplete" : "completed",
        };
        stream(item, { arguments: "" }, "response.function_call_arguments.delta", json);
      }
      const usage = {
        input_tokens: USAGE.input + USAGE.cacheRead,
        input_tokens_details: { cached_tokens: USAGE.cacheRead },
        output_tokens: USAGE.output,
      };
      const status = ending === "length" ? "incomplete" : "completed";
      const response = {
        id: `resp_${nextId()}`,
        status,
        output,
        usage,
        incomplete_details: ending === "length" ? { reason: "max_output_tokens" } : null,
      };
      return { content, ending: [{ type: `response.${status}`, response }] };
    },

    ping: { type: "keepalive" },
    overloaded: {
      type: "response.failed",
      response: { error: { code: "server_error", message: "The server is overloaded" } },
    },
    overflow: {
      error: { message: "Your input exceeds the context window of this model.", code: "context_length_exceeded" },
    },
    rateLimit: { error: { message: "Rate limit reached for requests", code: "rate_limit_exceeded" } },
  };
}

export const openAi = dialect("openai", isBearer, ({ url, body }) => {
  must(url.pathname === "/responses", "wrong path");
  meteredSchema.parse(body);
});

export const chatGptPlan = dialect("openai", isBearer, ({ url, body }) => {
  must(url.pathname === "/responses", "wrong path");
  z.strictObject(shared).parse(body);
  must(!body.tools, "function tools must be in a namespace or an additional_tools item");
  must(!body.input.some(({ role }) => role === "system"), "system messages are rejected");
});

export const azure = dialect(
  "azure",
  ({ headers }) => headers.get("api-key") === KEY && !headers.has("authorization"),
  ({ url, body }) => {
    must(url.pathname + url.search === "/responses?api-version=v1", "wrong path");
    meteredSchema.parse(body);
  },
);

export const codex = dialect("codex", isBearer, ({ url, headers, body }) => {
  must(url.pathname === "/codex/responses", "wrong path");
  must(
    headers.get("chatgpt-account-id") === "account-1" && headers.get("originator") === "atomic",
    "a header is missing",
  );
  must(
    headers.get("openai-beta")?.startsWith(headers.has("upgrade") ? "responses_websockets=" : "responses="),
    "wrong beta",
  );
  codexSchema.parse(body);
});
