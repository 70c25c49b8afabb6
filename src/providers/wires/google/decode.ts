import type { GenerateContentResponse, Part } from "@google/genai";
import type { Answer, Ending } from "../../request/answer.ts";
import type { Decoder } from "../wire.ts";

export type Chunk = Pick<
  GenerateContentResponse,
  "candidates" | "promptFeedback" | "usageMetadata" | "responseId" | "modelVersion"
>;

const ENDINGS: Record<string, Ending> = {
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
  MALFORMED_FUNCTION_CALL: "glitch",
  MALFORMED_RESPONSE: "glitch",
  UNEXPECTED_TOOL_CALL: "glitch",
};

export function decodeContent(answer: Answer): Decoder<Chunk> {
  return {
    accept({ candidates, promptFeedback, usageMetadata: usage, responseId, modelVersion }) {
      const candidate = candidates?.[0];
      answer.setOrigin(responseId, modelVersion);
      for (const part of candidate?.content?.parts ?? []) acceptPart(answer, part);
      if (candidate?.finishReason)
        answer.stop(candidate.finishReason, ENDINGS[candidate.finishReason], candidate.finishMessage);
      if (promptFeedback?.blockReason)
        answer.stop(promptFeedback.blockReason, "refusal", promptFeedback.blockReasonMessage);
      if (usage?.promptTokenCount === undefined) return;
      const { promptTokenCount, cachedContentTokenCount = 0, candidatesTokenCount = 0, thoughtsTokenCount } = usage;
      answer.setUsage({
        input: promptTokenCount - cachedContentTokenCount,
        output: candidatesTokenCount + (thoughtsTokenCount ?? 0),
        cacheRead: cachedContentTokenCount,
        cacheWrite: 0,
        reasoning: thoughtsTokenCount,
      });
    },
  };
}

function acceptPart(answer: Answer, { functionCall, text, thought, thoughtSignature }: Part): void {
  if (functionCall) {
    const call = answer.startToolCall(functionCall.id, functionCall.name ?? "");
    if (thoughtSignature) call.thoughtSignature = thoughtSignature;
    answer.append(call, JSON.stringify(functionCall.args ?? {}));
    answer.end(call);
    return;
  }
  if (!text && !thoughtSignature) return;
  const block = answer.write(thought ? "thinking" : "text", text ?? "");
  if (!thoughtSignature) return;
  // A signature must go back on the part that it came with, so it ends the block.
  if (block.type === "text") block.textSignature = thoughtSignature;
  else block.thinkingSignature = thoughtSignature;
  answer.end(block);
}
