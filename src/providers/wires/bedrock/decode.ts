import type { ContentBlockDelta, ConverseStreamOutput, TokenUsage } from "@aws-sdk/client-bedrock-runtime";
import type { AssistantContent } from "../../messages.ts";
import type { FinishKind, MessageBuilder } from "../../request/message-builder.ts";
import type { Decoder } from "../wire.ts";

const FINISH_KINDS: Record<string, FinishKind> = {
  end_turn: "stop",
  stop_sequence: "stop",
  tool_use: "stop",
  max_tokens: "length",
  model_context_window_exceeded: "length",
  content_filtered: "refusal",
  guardrail_intervened: "refusal",
  malformed_model_output: "transient",
  malformed_tool_use: "transient",
};

export function decodeConverse(builder: MessageBuilder): Decoder<ConverseStreamOutput> {
  const blocks = new Map<number | undefined, AssistantContent>();
  return {
    accept({ contentBlockStart: start, contentBlockDelta: change, contentBlockStop: stop, messageStop, metadata }) {
      const toolUse = start?.start?.toolUse;
      if (toolUse) blocks.set(start.contentBlockIndex, builder.startToolCall(toolUse.toolUseId, toolUse.name ?? ""));
      if (change?.delta) {
        // Text and reasoning have no start event.
        const index = change.contentBlockIndex;
        const block =
          blocks.get(index) ?? (change.delta.reasoningContent ? builder.startThinking() : builder.startText());
        blocks.set(index, block);
        applyDelta(builder, block, change.delta);
      }
      if (stop) {
        builder.end(blocks.get(stop.contentBlockIndex));
        blocks.delete(stop.contentBlockIndex);
      }
      if (messageStop?.stopReason) builder.stop(messageStop.stopReason, FINISH_KINDS[messageStop.stopReason]);
      if (metadata?.usage) acceptUsage(builder, metadata.usage);
    },
  };
}

function applyDelta(
  builder: MessageBuilder,
  block: AssistantContent,
  { text, toolUse, reasoningContent }: ContentBlockDelta,
): void {
  builder.append(block, text ?? toolUse?.input ?? reasoningContent?.text);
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

function acceptUsage(builder: MessageBuilder, usage: TokenUsage): void {
  builder.setUsage({
    input: usage.inputTokens ?? 0,
    output: usage.outputTokens ?? 0,
    cacheRead: usage.cacheReadInputTokens ?? 0,
    cacheWrite: usage.cacheWriteInputTokens ?? 0,
    cacheWrite1h: usage.cacheDetails?.find(({ ttl }) => ttl === "1h")?.inputTokens,
  });
}
