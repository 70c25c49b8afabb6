import type { ContentBlockDelta, ConverseStreamOutput, TokenUsage } from "@aws-sdk/client-bedrock-runtime";
import type { AssistantContent } from "../../messages.ts";
import type { Answer, Ending } from "../../request/answer.ts";
import type { Decoder } from "../wire.ts";

const ENDINGS: Record<string, Ending> = {
  end_turn: "stop",
  stop_sequence: "stop",
  tool_use: "stop",
  max_tokens: "length",
  model_context_window_exceeded: "length",
  content_filtered: "refusal",
  guardrail_intervened: "refusal",
  malformed_model_output: "glitch",
  malformed_tool_use: "glitch",
};

export function decodeConverse(answer: Answer): Decoder<ConverseStreamOutput> {
  const blocks = new Map<number | undefined, AssistantContent>();
  return {
    accept({ contentBlockStart: start, contentBlockDelta: change, contentBlockStop: stop, messageStop, metadata }) {
      const toolUse = start?.start?.toolUse;
      if (toolUse) blocks.set(start.contentBlockIndex, answer.startToolCall(toolUse.toolUseId, toolUse.name ?? ""));
      if (change?.delta) {
        // Text and reasoning have no start event.
        const index = change.contentBlockIndex;
        const block =
          blocks.get(index) ?? (change.delta.reasoningContent ? answer.startThinking() : answer.startText());
        blocks.set(index, block);
        applyDelta(answer, block, change.delta);
      }
      if (stop) {
        answer.end(blocks.get(stop.contentBlockIndex));
        blocks.delete(stop.contentBlockIndex);
      }
      if (messageStop?.stopReason) answer.stop(messageStop.stopReason, ENDINGS[messageStop.stopReason]);
      if (metadata?.usage) acceptUsage(answer, metadata.usage);
    },
  };
}

function applyDelta(
  answer: Answer,
  block: AssistantContent,
  { text, toolUse, reasoningContent }: ContentBlockDelta,
): void {
  answer.append(block, text ?? toolUse?.input ?? reasoningContent?.text);
  if (block.type !== "thinking") return;
  const known = block.thinkingSignature ?? "";
  if (reasoningContent?.signature) block.thinkingSignature = known + reasoningContent.signature;
  if (reasoningContent?.redactedContent) {
    block.redacted = true;
    block.thinkingSignature = Buffer.concat([
      Uint8Array.fromBase64(known),
      reasoningContent.redactedContent,
    ]).toBase64();
  }
}

function acceptUsage(answer: Answer, usage: TokenUsage): void {
  answer.setUsage({
    input: usage.inputTokens ?? 0,
    output: usage.outputTokens ?? 0,
    cacheRead: usage.cacheReadInputTokens ?? 0,
    cacheWrite: usage.cacheWriteInputTokens ?? 0,
    cacheWrite1h: usage.cacheDetails?.find(({ ttl }) => ttl === "1h")?.inputTokens,
  });
}
