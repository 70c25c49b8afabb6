import type {
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawContentBlockStartEvent,
  RawMessageStreamEvent,
  Usage,
} from "@anthropic-ai/sdk/resources/messages";
import type { AssistantContent } from "../../messages.ts";
import type { FinishKind, MessageBuilder } from "../../request/message-builder.ts";
import type { Decoder } from "../wire.ts";

const FINISH_KINDS: Record<string, FinishKind> = {
  end_turn: "stop",
  stop_sequence: "stop",
  pause_turn: "stop",
  tool_use: "stop",
  max_tokens: "length",
  model_context_window_exceeded: "length",
  refusal: "refusal",
  schema_enforcement_failed: "transient",
  server_timeout: "transient",
};

export function decodeMessages(builder: MessageBuilder): Decoder<RawMessageStreamEvent> {
  const blocks = new Map<number, AssistantContent | undefined>();
  return {
    accept(event) {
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
        case "message_delta": {
          const { stop_reason: reason, stop_details: details } = event.delta;
          if (reason) builder.stop(reason, FINISH_KINDS[reason], details?.explanation ?? undefined);
          overlayUsage(builder, event.usage);
          break;
        }
      }
    },
  };
}

/** Gateways may put a block's whole content in its start event. */
function startBlock(
  builder: MessageBuilder,
  start: RawContentBlockStartEvent["content_block"],
): AssistantContent | undefined {
  switch (start.type) {
    case "text": {
      const block = builder.startText();
      builder.append(block, start.text);
      return block;
    }
    case "thinking": {
      const block = builder.startThinking();
      builder.append(block, start.thinking);
      return Object.assign(block, start.signature ? { thinkingSignature: start.signature } : {});
    }
    case "redacted_thinking":
      return Object.assign(builder.startThinking(), { thinkingSignature: start.data, redacted: true });
    case "tool_use": {
      const block = builder.startToolCall(start.id, start.name);
      if (start.input && Object.keys(start.input).length > 0) builder.append(block, JSON.stringify(start.input));
      return block;
    }
    default:
      return undefined;
  }
}

function applyDelta(builder: MessageBuilder, block: AssistantContent | undefined, delta: RawContentBlockDelta): void {
  if (delta.type === "text_delta") builder.append(block, delta.text);
  else if (delta.type === "thinking_delta") builder.append(block, delta.thinking);
  else if (delta.type === "input_json_delta") builder.append(block, delta.partial_json);
  else if (delta.type === "signature_delta" && block?.type === "thinking") {
    block.thinkingSignature = (block.thinkingSignature ?? "") + delta.signature;
  }
}

/** The last event repeats only the counts that have changed. */
function overlayUsage(builder: MessageBuilder, usage: Partial<Usage> | MessageDeltaUsage | undefined): void {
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
