import { inputTokensOf } from "../cost.ts";
import { textOf, toolCallsOf } from "../messages.ts";
import type { WireRequest } from "../wires/wire.ts";
import { RequestError } from "./errors.ts";
import type { MessageBuilder } from "./message-builder.ts";
import { isUnparsedCall } from "./unparsed-call.ts";

const FULL_WINDOW = 0.99;

/**
 * How a stream that reached its end went; throws if it did not give a usable answer. The content counts for more
 * than the stop reason, which local servers often get wrong.
 */
export function stopReasonOf(
  { message, finish }: MessageBuilder,
  { model, messages, tools }: WireRequest,
  truncatesSilently = false,
): "stop" | "length" | "toolUse" {
  if (!finish)
    throw new RequestError({ kind: "transient" }, "The stream ended before the reply was complete. Try again.");
  const reason = `${message.rawStopReason}${finish.detail ? `: ${finish.detail}` : ""}`;
  const input = inputTokensOf(message.usage);
  const hasNoRoom =
    finish.kind === "length" && message.usage.output === 0 && input >= model.contextWindow * FULL_WINDOW;
  if (hasNoRoom || (truncatesSilently && input > model.contextWindow)) {
    throw new RequestError({ kind: "overflow" }, `The conversation is too long for ${model.id}. Run /compact.`);
  }
  switch (finish.kind) {
    case "length":
      return "length";
    case "refusal":
      throw new RequestError(
        { kind: "refusal" },
        `${model.id} declined to answer (${reason}). Reword the request, or choose another model.`,
      );
    case "transient":
      throw new RequestError({ kind: "transient" }, `${model.id} stopped mid-reply (${reason}). Try again.`);
    case "unknown":
      throw new RequestError(
        { kind: "invalid" },
        `${model.id} stopped for an unknown reason (${reason}). Try again, or choose another model.`,
      );
    case "stop": {
      if (toolCallsOf(message).length > 0) return "toolUse";
      const text = textOf(message.content);
      if (isUnparsedCall(text, tools)) {
        const remedy = "Check that its server parses tool calls (llama.cpp needs --jinja), or choose another model.";
        const problem = `${model.id} wrote a tool call as text, so nothing ran.`;
        throw new RequestError({ kind: "unparsed-call", text }, `${problem} ${remedy}`);
      }
      // After a tool's result, saying nothing is the model's choice, which the same request would only repeat.
      if (/\S/.test(text) || messages.findLast(({ role }) => role !== "user")?.role === "toolResult") return "stop";
      throw new RequestError(
        { kind: "transient" },
        `${model.id} gave an empty reply. Try again, or choose another model.`,
      );
    }
  }
}
