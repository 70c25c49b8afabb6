import { createHash, createHmac } from "node:crypto";
import * as z from "zod";
import { checkThinking } from "./anthropic.ts";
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

const id = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);
const text = z.strictObject({ text: z.string().regex(/\S/) });
const image = z.strictObject({
  image: z.strictObject({
    format: z.enum(["png", "jpeg", "gif", "webp"]),
    source: z.strictObject({ bytes: z.base64() }),
  }),
});
const cachePoint = z.strictObject({ cachePoint: z.object({ type: z.literal("default") }) });
const block = z.union([
  text,
  image,
  cachePoint,
  z.strictObject({ toolUse: z.strictObject({ toolUseId: id, name: id, input: z.object({}).loose() }) }),
  z.strictObject({
    toolResult: z.strictObject({
      toolUseId: id,
      content: z.array(z.union([text, image])).min(1),
      status: z.literal("error").optional(),
    }),
  }),
  z.strictObject({
    reasoningContent: z.strictObject({ reasoningText: z.strictObject({ text: z.string(), signature: z.string() }) }),
  }),
]);
const schema = z.strictObject({
  messages: z.array(z.strictObject({ role: z.enum(["user", "assistant"]), content: z.array(block).min(1) })).min(1),
  system: z.array(z.union([text, cachePoint])).optional(),
  inferenceConfig: z.strictObject({ maxTokens: z.int().positive(), temperature: z.number().optional() }),
  toolConfig: z
    .strictObject({
      tools: z
        .array(
          z.object({
            toolSpec: z.object({
              name: id,
              description: z.string().min(1).optional(),
              inputSchema: z.object({ json: toolSchema }),
            }),
          }),
        )
        .min(1),
    })
    .optional(),
  additionalModelRequestFields: z.object({}).optional(),
});

/** One message of AWS's binary event stream. */
function frame(type: string, payload: object, kind = "event"): Uint8Array {
  const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  const headers = Buffer.concat(
    Object.entries({ ":message-type": kind, [`:${kind}-type`]: type, ":content-type": "application/json" }).flatMap(
      ([name, value]) => [Buffer.of(name.length), Buffer.from(name), Buffer.of(7, 0, value.length), Buffer.from(value)],
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const lengths = Buffer.concat([u32(16 + headers.length + body.length), u32(headers.length)]);
  const message = Buffer.concat([lengths, u32(Bun.hash.crc32(lengths)), headers, body]);
  return Buffer.concat([message, u32(Bun.hash.crc32(message))]);
}

/** Checks a Signature Version 4 that was made with KEY as the secret. */
function isSigned({ url, headers, raw }: Incoming): boolean {
  const [, scope, names, signature] =
    /Credential=\w+\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(headers.get("authorization") ?? "") ?? [];
  if (!scope) return false;
  const sha = (data: string) => createHash("sha256").update(data).digest("hex");
  const signed = names.split(";").map((name) => `${name}:${headers.get(name)}\n`);
  const canonical = [
    "POST",
    url.pathname.split("/").map(encodeURIComponent).join("/"),
    "",
    signed.join(""),
    names,
    sha(raw),
  ];
  const steps = [
    ...scope.split("/"),
    ["AWS4-HMAC-SHA256", headers.get("x-amz-date"), scope, sha(canonical.join("\n"))].join("\n"),
  ];
  return (
    steps
      .reduce((key, data) => createHmac("sha256", key).update(data).digest(), Buffer.from(`AWS4${KEY}`))
      .toString("hex") === signature
  );
}

export const bedrock: Dialect = {
  contentType: "application/vnd.amazon.eventstream",
  isAuthorized: (request) => isBearer(request) || isSigned(request),

  read({ url, body }) {
    schema.parse(body);
    must(/^\/model\/[^/]+\/converse-stream$/.test(url.pathname), "wrong path");
    const { thinking } = body.additionalModelRequestFields ?? {};
    const isRich = /claude|nova/.test(url.pathname);
    if (url.pathname.includes("claude")) checkThinking({ model: url.pathname, thinking, ...body.inferenceConfig });
    must(!thinking?.block_binding || /-5-[1-9]/.test(url.pathname), "block_binding: Extra inputs are not permitted");
    const seen = Object.assign(new Seen(), { system: body.system?.[0].text ?? "" });
    const pairing = new Pairing();
    for (const [index, { role, content }] of body.messages.entries()) {
      must(role === (index % 2 ? "assistant" : "user"), "A conversation must start with the user and alternate");
      for (const { text, image, toolUse, toolResult, reasoningContent } of content) {
        must(body.toolConfig || !(toolUse || toolResult), "The toolConfig field must be defined");
        if (text) seen.texts.push(text);
        if (image) seen.images++;
        if (reasoningContent) {
          must(
            reasoningContent.reasoningText.signature === sign("bedrock", reasoningContent.reasoningText.text),
            "invalid signature",
          );
          seen.thinking.push(reasoningContent.reasoningText.text);
        }
        if (toolUse) {
          pairing.call(toolUse.toolUseId);
          seen.calls.push(JSON.stringify(toolUse.input));
        }
        if (toolResult) {
          const images = toolResult.content.filter((part) => part.image).length;
          must(isRich || (!toolResult.status && images === 0), "this model takes no status or image in a result");
          must(
            isRich || content.every((other) => other.toolResult),
            "Conversation blocks and tool result blocks cannot be provided in the same turn",
          );
          must(!toolResult.status || images === 0, "an error result may hold only text");
          pairing.result(toolResult.toolUseId);
          seen.images += images;
          seen.results.push(toolResult.content.map((part) => part.text ?? "").join(""));
        } else if (role === "user") pairing.settled();
      }
    }
    pairing.settled();
    return seen;
  },

  answer({ thinking, text, calls = [], ending }, nextId) {
    const blocks: { start?: object; deltas: object[] }[] = [];
    if (thinking)
      blocks.push({
        deltas: [...pieces(thinking).map((piece) => ({ text: piece })), { signature: sign("bedrock", thinking) }].map(
          (reasoningContent) => ({ reasoningContent }),
        ),
      });
    if (text) blocks.push({ deltas: pieces(text).map((piece) => ({ text: piece })) });
    for (const { name, json } of calls) {
      blocks.push({
        start: { toolUse: { toolUseId: `tooluse_${nextId()}`, name } },
        deltas: pieces(json).map((input) => ({ toolUse: { input } })),
      });
    }
    const stopReason = ending
      ? { length: "max_tokens", refusal: "guardrail_intervened" }[ending]
      : calls.length > 0
        ? "tool_use"
        : "end_turn";
    return {
      content: [
        frame("messageStart", { role: "assistant" }),
        ...blocks.flatMap(({ start, deltas }, contentBlockIndex) => [
          ...(start ? [frame("contentBlockStart", { contentBlockIndex, start })] : []),
          ...deltas.map((delta) => frame("contentBlockDelta", { contentBlockIndex, delta })),
          frame("contentBlockStop", { contentBlockIndex }),
        ]),
      ],
      ending: [
        frame("messageStop", { stopReason }),
        frame("metadata", {
          usage: { inputTokens: USAGE.input, cacheReadInputTokens: USAGE.cacheRead, outputTokens: USAGE.output },
        }),
      ],
    };
  },

  ping: frame("messageStart", { role: "assistant" }),
  overloaded: frame(
    "throttlingException",
    { message: "Too many tokens, please wait before trying again." },
    "exception",
  ),
  overflow: { message: "Input is too long for requested model." },
  rateLimit: { message: "Too many tokens, please wait before trying again." },
};
