import type * as Sdk from "@anthropic-ai/sdk/resources/messages";
import type { AssistantContent } from "../../messages.ts";
import type { MessageBuilder } from "../../request/message-builder.ts";
import type { Decoder } from "../wire.ts";

export function decoder(builder: MessageBuilder): Decoder<Sdk.RawMessageStreamEvent> {
  const blocks = new Map<number, AssistantContent | undefined>();
  const accept = (event: Sdk.RawMessageStreamEvent): void => {
    switch (event.type) {
      case "message_start":
        builder.setOrigin(event.message.id, event.message.model);
        overlayUsage(builder, event.message.usage);
        break;
      case "content_block_start":
        blocks.set(event.index, startBlock(builder, event.content_block));
        break;
      case "content_block_delta":
        applyDelta(builder, blocks.get(event.index), event.delta);
        break;
      case "content_block_stop":
        builder.end(blocks.get(event.index));
        break;
      case "message_delta":
        if (event.delta.stop_reason) builder.stop(event.delta.stop_reason, event.delta.stop_details?.explanation);
        overlayUsage(builder, event.usage);
    }
  };
  return { accept };
}

/** Gateways may put a block's whole content in its start event. */
function startBlock(builder: MessageBuilder, start: Sdk.ContentBlock): AssistantContent | undefined {
  if (start.type === "text") return builder.start("text", start.text);
  if (start.type === "redacted_thinking") {
    return Object.assign(builder.start("thinking"), { thinkingSignature: start.data, redacted: true });
  }
  if (start.type === "thinking") {
    const block = builder.start("thinking", start.thinking);
    builder.sign(block, start.signature);
    return block;
  }
  if (start.type !== "tool_use") return undefined;
  const call = builder.startToolCall(start.id, start.name);
  if (start.input && Object.keys(start.input).length > 0) builder.append(call, JSON.stringify(start.input));
  return call;
}

function applyDelta(
  builder: MessageBuilder,
  block: AssistantContent | undefined,
  delta: Sdk.RawContentBlockDelta,
): void {
  if (delta.type === "text_delta") builder.append(block, delta.text);
  else if (delta.type === "thinking_delta") builder.append(block, delta.thinking);
  else if (delta.type === "input_json_delta") builder.append(block, delta.partial_json);
  else if (delta.type === "signature_delta") builder.sign(block, delta.signature);
}

/** The last event repeats only the counts that have changed. */
function overlayUsage(builder: MessageBuilder, usage: Partial<Sdk.Usage> | Sdk.MessageDeltaUsage | undefined): void {
  if (!usage) return;
  const known = builder.message.usage;
  const longWrites = "cache_creation" in usage ? usage.cache_creation?.ephemeral_1h_input_tokens : undefined;
  builder.setUsage({
    input: usage.input_tokens ?? known.input,
    output: usage.output_tokens ?? known.output,
    cacheRead: usage.cache_read_input_tokens ?? known.cacheRead,
    cacheWrite: usage.cache_creation_input_tokens ?? known.cacheWrite,
    cacheWrite1h: longWrites || known.cacheWrite1h,
    reasoning: usage.output_tokens_details?.thinking_tokens ?? known.reasoning,
  });
}
