import { inputTokensOf } from "../cost.ts";
import { type AssistantMessage, textOf, toolCallsOf } from "../messages.ts";
import { RequestError } from "./errors.ts";
import type { WireRequest } from "./prepare.ts";
import { isUnparsedCall } from "./unparsed-call.ts";

const FULL_WINDOW = 0.99;

/** What a provider's stop reason comes to. `transient` is a fault on its side that another try may not meet. */
export interface Finish {
  kind: "stop" | "length" | "refusal" | "transient" | "unknown";
  detail?: string | null;
}

/** One table serves every wire, since a gateway may pass on the word of the vendor behind it. */
const REASONS: [Finish["kind"], RegExp][] = [
  ["stop", /^(stop|stop_sequence|end|end_turn|pause_turn|eos|tool_?use|tool_calls|function_call)$/i],
  ["length", /^(length|model_length|max_tokens|max_output_tokens|model_context_window_exceeded|continuation)$/i],
  ["refusal", /^(refusal|content_filter|content_filtered|guardrail_intervened|sensitive|model_armor|escalation)$/i],
  ["refusal", /^((image_)?(safety|recitation|prohibited_content)|blocklist|spii|language|pup_limited_disabled)$/i],
  ["transient", /^(error|network_error|server_timeout|insufficient_system_resource)$/i],
  ["transient", /^(malformed_\w+|unexpected_tool_call|schema_enforcement_failed)$/i],
];

export function finishKindOf(reason: string): Finish["kind"] {
  return REASONS.find(([, pattern]) => pattern.test(reason))?.[0] ?? "unknown";
}

/**
 * How a stream that reached its end went; throws if it did not give a usable answer. The content counts for more
 * than the stop reason, which local servers often get wrong.
 */
export function stopReasonOf(
  { message, finish }: { message: AssistantMessage; finish: Finish | undefined },
  { provider, model, messages, tools }: WireRequest,
): "stop" | "length" | "toolUse" {
  if (!finish) {
    throw new RequestError({ kind: "transient" }, "The stream ended before the reply was complete. Try again.");
  }
  const { kind, detail } = finish;
  const input = inputTokensOf(message.usage);
  const hasNoRoom = kind === "length" && message.usage.output === 0 && input >= model.contextWindow * FULL_WINDOW;
  if (hasNoRoom || (provider.builtIn?.truncatesSilently && input > model.contextWindow)) {
    throw new RequestError({ kind: "overflow" }, `The conversation is too long for ${model.id}. Run /compact.`);
  }
  if (kind === "length") return "length";
  if (kind !== "stop") {
    const reason = `${message.rawStopReason}${detail ? `: ${detail}` : ""}`;
    const wording = {
      refusal: `declined to answer (${reason}). Reword the request, or choose another model.`,
      transient: `stopped mid-reply (${reason}). Try again.`,
      unknown: `stopped for an unknown reason (${reason}). Try again, or choose another model.`,
    };
    throw new RequestError({ kind: kind === "unknown" ? "invalid" : kind }, `${model.id} ${wording[kind]}`);
  }
  if (toolCallsOf(message).length > 0) return "toolUse";
  const text = textOf(message.content);
  if (isUnparsedCall(text, tools)) {
    const problem = `${model.id} wrote a tool call as text, so nothing ran.`;
    const remedy = "Check that its server parses tool calls (llama.cpp needs --jinja), or choose another model.";
    throw new RequestError({ kind: "unparsed-call", text }, `${problem} ${remedy}`);
  }
  // After a tool's result, saying nothing is the model's choice, which the same request would only repeat.
  if (/\S/.test(text) || messages.findLast(({ role }) => role !== "user")?.role === "toolResult") return "stop";
  throw new RequestError({ kind: "transient" }, `${model.id} gave an empty reply. Try again, or choose another model.`);
}
