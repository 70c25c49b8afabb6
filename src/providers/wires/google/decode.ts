import type { GenerateContentResponse, Part } from "@google/genai";
import { addUsage } from "../../cost.ts";
import type { Usage } from "../../messages.ts";
import type { FinishKind, MessageBuilder } from "../../request/message-builder.ts";
import type { Decoder } from "../wire.ts";

export type Chunk = Pick<
  GenerateContentResponse,
  "candidates" | "promptFeedback" | "usageMetadata" | "responseId" | "modelVersion"
>;

const FINISH_KINDS: Record<string, FinishKind> = {
  STOP: "stop",
  // Not Google's own, but servers that imitate Gemini end a call with it.
  FUNCTION_CALL: "stop",
  MAX_TOKENS: "length",
  CONTINUATION: "length",
  SAFETY: "refusal",
  RECITATION: "refusal",
  BLOCKLIST: "refusal",
  PROHIBITED_CONTENT: "refusal",
  SPII: "refusal",
  MODEL_ARMOR: "refusal",
  LANGUAGE: "refusal",
  ESCALATION: "refusal",
  PUP_LIMITED_DISABLED: "refusal",
  IMAGE_SAFETY: "refusal",
  IMAGE_PROHIBITED_CONTENT: "refusal",
  IMAGE_RECITATION: "refusal",
  MALFORMED_FUNCTION_CALL: "transient",
  MALFORMED_RESPONSE: "transient",
  UNEXPECTED_TOOL_CALL: "transient",
};

/** Gemini ends a long answer early, with a token that asks for the rest. */
export function continuationOf({ candidates }: Chunk): string | undefined {
  return candidates?.[0]?.finishReason === "CONTINUATION" ? candidates[0].continuationToken : undefined;
}

export function decodeContent(builder: MessageBuilder): Decoder<Chunk> {
  /** What the earlier requests of a continued answer used. */
  let earlier: Usage | undefined;
  return {
    accept({ candidates, promptFeedback, usageMetadata: usage, responseId, modelVersion }) {
      const candidate = candidates?.[0];
      // Until the next request has ended too, a stream that breaks off has given no whole answer.
      if (builder.message.rawStopReason === "CONTINUATION" && candidate) {
        earlier = builder.message.usage;
        builder.finish = builder.message.rawStopReason = undefined;
      }
      builder.setOrigin(responseId, modelVersion);
      for (const part of candidate?.content?.parts ?? []) acceptPart(builder, part);
      if (candidate?.finishReason)
        builder.stop(candidate.finishReason, FINISH_KINDS[candidate.finishReason], candidate.finishMessage);
      if (promptFeedback?.blockReason)
        builder.stop(promptFeedback.blockReason, "refusal", promptFeedback.blockReasonMessage);
      if (usage?.promptTokenCount === undefined) return;
      const { promptTokenCount, cachedContentTokenCount = 0, candidatesTokenCount = 0, thoughtsTokenCount } = usage;
      builder.setUsage({
        input: promptTokenCount - cachedContentTokenCount,
        output: candidatesTokenCount + (thoughtsTokenCount ?? 0),
        cacheRead: cachedContentTokenCount,
        cacheWrite: 0,
        reasoning: thoughtsTokenCount,
      });
      if (earlier) addEarlier(builder.message.usage, earlier);
    },
  };
}

/** Each request pays for the input again, but the input counts only once, since it also measures the context. */
function addEarlier(usage: Usage, earlier: Usage): void {
  addUsage(usage, { ...earlier, input: 0, cacheRead: 0 });
}

function acceptPart(builder: MessageBuilder, { functionCall, text, thought, thoughtSignature }: Part): void {
  if (functionCall) {
    const call = builder.startToolCall(functionCall.id, functionCall.name ?? "");
    if (thoughtSignature) call.thoughtSignature = thoughtSignature;
    builder.append(call, JSON.stringify(functionCall.args ?? {}));
    builder.end(call);
    return;
  }
  if (!text && !thoughtSignature) return;
  const block = builder.write(thought ? "thinking" : "text", text ?? "");
  if (!thoughtSignature) return;
  // A signature must go back on the part that it came with, so it ends the block.
  if (block.type === "text") block.textSignature = thoughtSignature;
  else block.thinkingSignature = thoughtSignature;
  builder.end(block);
}
