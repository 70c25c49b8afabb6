import type { ConverseStreamOutput } from "@aws-sdk/client-bedrock-runtime";
import type { AssistantContent } from "../../messages.ts";
import type { MessageBuilder } from "../../request/message-builder.ts";
import type { Decoder } from "../wire.ts";

export function decoder(builder: MessageBuilder): Decoder<ConverseStreamOutput> {
  const blocks = new Map<number | undefined, AssistantContent>();
  const accept = (event: ConverseStreamOutput): void => {
    const { contentBlockStart: start, contentBlockDelta: change, contentBlockStop: stop, messageStop } = event;
    const call = start?.start?.toolUse;
    if (call) blocks.set(start.contentBlockIndex, builder.startToolCall(call.toolUseId, call.name ?? ""));
    if (change?.delta) {
      const { text, toolUse, reasoningContent: reasoning } = change.delta;
      // Text and reasoning have no start event.
      const type = reasoning ? "thinking" : "text";
      const block = blocks.getOrInsertComputed(change.contentBlockIndex, () => builder.start(type));
      builder.append(block, text ?? toolUse?.input ?? reasoning?.text);
      builder.sign(block, reasoning?.signature);
      if (reasoning?.redactedContent && block.type === "thinking") {
        const known = Uint8Array.fromBase64(block.thinkingSignature ?? "");
        block.thinkingSignature = Buffer.concat([known, reasoning.redactedContent]).toBase64();
        block.redacted = true;
      }
    }
    if (stop) {
      builder.end(blocks.get(stop.contentBlockIndex));
      blocks.delete(stop.contentBlockIndex);
    }
    if (messageStop?.stopReason) builder.stop(messageStop.stopReason);
    const usage = event.metadata?.usage;
    if (!usage) return;
    builder.setUsage({
      input: usage.inputTokens ?? 0,
      output: usage.outputTokens ?? 0,
      cacheRead: usage.cacheReadInputTokens ?? 0,
      cacheWrite: usage.cacheWriteInputTokens ?? 0,
      cacheWrite1h: usage.cacheDetails?.find(({ ttl }) => ttl === "1h")?.inputTokens,
    });
  };
  return { accept };
}
