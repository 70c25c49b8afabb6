import type { GenerateContentResponse, Part } from "@google/genai";
import { addUsage } from "../../cost.ts";
import type { Usage } from "../../messages.ts";
import type { MessageBuilder } from "../../request/message-builder.ts";
import type { Decoder } from "../wire.ts";

export function decoder(builder: MessageBuilder): Decoder<GenerateContentResponse> {
  /** What the earlier requests of a continued answer used. */
  let earlier: Usage | undefined;
  const accept = (chunk: GenerateContentResponse): void => {
    const { candidates, promptFeedback: feedback, usageMetadata: usage } = chunk;
    const candidate = candidates?.[0];
    // Until the next request has ended too, a stream that breaks off has given no whole answer.
    if (builder.message.rawStopReason === "CONTINUATION" && candidate) {
      earlier = builder.message.usage;
      builder.finish = builder.message.rawStopReason = undefined;
    }
    builder.setOrigin(chunk.responseId, chunk.modelVersion);
    for (const part of candidate?.content?.parts ?? []) acceptPart(builder, part);
    if (candidate?.finishReason) builder.stop(candidate.finishReason, candidate.finishMessage);
    if (feedback?.blockReason) builder.stop(feedback.blockReason, feedback.blockReasonMessage, "refusal");
    if (usage?.promptTokenCount === undefined) return;
    const { cachedContentTokenCount: cacheRead = 0, candidatesTokenCount = 0, thoughtsTokenCount: reasoning } = usage;
    const output = candidatesTokenCount + (reasoning ?? 0);
    builder.setUsage({ input: usage.promptTokenCount - cacheRead, output, cacheRead, cacheWrite: 0, reasoning });
    // Each request pays for the input again, but the input counts only once, since it also measures the context.
    if (earlier) addUsage(builder.message.usage, { ...earlier, input: 0, cacheRead: 0 });
  };
  return { accept };
}

function acceptPart(builder: MessageBuilder, { functionCall: call, text, thought, thoughtSignature }: Part): void {
  if (!call && !text && !thoughtSignature) return;
  const type = thought ? "thinking" : "text";
  const block = call ? builder.startToolCall(call.id, call.name ?? "") : builder.write(type, text ?? "");
  if (call) builder.append(block, JSON.stringify(call.args ?? {}));
  builder.sign(block, thoughtSignature);
  // A signature must go back on the part that it came with, so it ends the block.
  if (call || thoughtSignature) builder.end(block);
}
