import * as z from "zod";
import { type Dialect, isBearer, must, Pairing, pieces, Seen, sign, USAGE } from "./vendor.ts";

const schema = z.strictObject({
  model: z.string(),
  context: z.strictObject({
    messages: z.array(z.object({ role: z.enum(["system", "user", "assistant", "toolResult"]) })),
  }),
  options: z.strictObject({
    maxTokens: z.int().positive(),
    reasoning: z.string().optional(),
    sessionId: z.string().optional(),
  }),
});

export const radius: Dialect = {
  isAuthorized: isBearer,

  read({ url, body }) {
    schema.parse(body);
    must(url.pathname === "/messages", "wrong path");
    const [system, ...messages] = body.context.messages;
    const seen = Object.assign(new Seen(), { system: system.content });
    const pairing = new Pairing();
    for (const { role, content, toolCallId, details } of messages) {
      must(details === undefined, "a tool's details are not for the model");
      if (role === "toolResult") pairing.result(toolCallId);
      else pairing.settled();
      for (const block of content) {
        if (block.type === "text") (role === "toolResult" ? seen.results : seen.texts).push(block.text);
        if (block.type === "image") seen.images++;
        if (block.type === "thinking") {
          must(block.thinkingSignature === sign("radius", block.thinking), "invalid signature");
          seen.thinking.push(block.thinking);
        }
        if (block.type === "toolCall") {
          pairing.call(block.id);
          seen.calls.push(JSON.stringify(block.arguments));
        }
      }
    }
    pairing.settled();
    return seen;
  },

  answer({ thinking, text, calls = [], ending }, nextId) {
    const blocks = [
      ...(thinking ? [{ kind: "thinking", whole: thinking, end: { contentSignature: sign("radius", thinking) } }] : []),
      ...(text ? [{ kind: "text", whole: text }] : []),
      ...calls.map(({ name, json }) => ({
        kind: "toolcall",
        whole: json,
        start: { id: `call_${nextId()}`, toolName: name },
      })),
    ];
    const done = {
      type: "done",
      reason: ending ?? (calls.length > 0 ? "toolUse" : "stop"),
      usage: { ...USAGE, cacheWrite: 0 },
    };
    return {
      content: blocks.flatMap(({ kind, whole, start, end }, contentIndex) => [
        { type: `${kind}_start`, contentIndex, ...start },
        ...pieces(whole).map((delta) => ({ type: `${kind}_delta`, contentIndex, delta })),
        { type: `${kind}_end`, contentIndex, ...end },
      ]),
      ending: [
        ending === "refusal"
          ? { type: "error", reason: "error", errorMessage: "Provider finish_reason: content_filter" }
          : done,
      ],
    };
  },

  ping: ": ping\n\n",
  overloaded: { type: "error", reason: "error", errorMessage: "Overloaded" },
  overflow: { error: { message: "prompt is too long: 210000 tokens > 100000 maximum" } },
  rateLimit: { error: { message: "Too many requests" } },
};
