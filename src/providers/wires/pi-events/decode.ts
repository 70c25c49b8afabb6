import { isTooDeep } from "../../../platform/json-depth.ts";
import type { PiEvent } from "../../custom-provider.ts";
import type { AssistantContent } from "../../messages.ts";
import { ProviderError } from "../../request/errors.ts";
import type { MessageBuilder } from "../../request/message-builder.ts";
import { TOO_DEEP } from "../../request/tool-arguments.ts";
import type { Decoder } from "../wire.ts";

export function decoder(builder: MessageBuilder): Decoder<PiEvent> {
  const blocks = new Map<number, AssistantContent>();
  const accept = (event: PiEvent): void => {
    if (event.type === "error")
      throw new ProviderError(event.errorMessage ?? event.error?.errorMessage ?? event.reason);
    if (event.type === "done") complete(builder, event);
    if (!("contentIndex" in event)) return;
    const block = blocks.get(event.contentIndex);
    switch (event.type) {
      case "text_start":
      case "thinking_start":
        blocks.set(event.contentIndex, builder.start(event.type === "text_start" ? "text" : "thinking"));
        break;
      case "toolcall_start": {
        const shown = event.partial?.content[event.contentIndex];
        const { id, name } = shown?.type === "toolCall" ? shown : { id: event.id, name: event.toolName ?? "" };
        blocks.set(event.contentIndex, builder.startToolCall(id, name));
        break;
      }
      case "text_end":
      case "thinking_end":
        builder.sign(block, event.contentSignature);
        if (event.redacted && block?.type === "thinking") block.redacted = true;
        builder.end(block);
        break;
      case "toolcall_end":
        if (block?.type === "toolCall" && event.toolCall) {
          if (!builder.textOf(block)) builder.append(block, JSON.stringify(event.toolCall.arguments));
          Object.assign(block, event.toolCall, { arguments: {} });
        }
        builder.end(block);
        break;
      default:
        builder.append(block, event.delta);
    }
  };
  return { accept };
}

function complete(builder: MessageBuilder, done: Extract<PiEvent, { type: "done" }>): void {
  const { reason, message, usage = message?.usage } = done;
  builder.stop(reason);
  if (usage) {
    const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0, reasoning, cacheWrite1h } = usage;
    builder.setUsage({ input, output, cacheRead, cacheWrite, reasoning, cacheWrite1h }, usage.cost?.total);
  }
  if (!message) return;
  builder.close();
  // The extension's message has the last word, but for a call whose JSON it may have mended.
  const { content } = builder.message;
  builder.message.content = message.content.map((block, index) => {
    const streamed = content[index];
    if (streamed?.type === "toolCall" && streamed.argumentsError) return streamed;
    const isRefused = block.type === "toolCall" && isTooDeep(block.arguments);
    return isRefused ? { ...block, arguments: {}, argumentsError: TOO_DEEP } : block;
  });
  builder.setOrigin(message.responseId, message.responseModel);
}
