// pi's own stream events, which Radius serves and which an extension's `streamSimple` yields.

import { isTooDeep } from "../../../platform/json-depth.ts";
import type { PiEvent } from "../../custom-provider.ts";
import type { AssistantContent, Message, SystemMessage } from "../../messages.ts";
import { ProviderError } from "../../request/errors.ts";
import type { FinishKind, MessageBuilder } from "../../request/message-builder.ts";
import { TOO_DEEP } from "../../request/tool-arguments.ts";
import type { Decoder, WireRequest } from "../wire.ts";

const FINISH_KINDS: Record<string, FinishKind> = { stop: "stop", toolUse: "stop", length: "length" };

/** In pi's format the prompt and the tools are the first message. */
export function transcriptOf({ systemPrompt, tools, messages }: WireRequest): (SystemMessage | Message)[] {
  return [{ role: "system", content: systemPrompt, toolsAdded: [...tools], timestamp: 0 }, ...messages];
}

export function decodePiEvents(builder: MessageBuilder): Decoder<PiEvent> {
  const blocks = new Map<number, AssistantContent>();
  return {
    accept(event) {
      switch (event.type) {
        case "text_start":
        case "thinking_start":
          blocks.set(event.contentIndex, event.type === "text_start" ? builder.startText() : builder.startThinking());
          break;
        case "toolcall_start": {
          const shown = event.partial?.content[event.contentIndex];
          const { id, name } = shown?.type === "toolCall" ? shown : { id: event.id, name: event.toolName ?? "" };
          blocks.set(event.contentIndex, builder.startToolCall(id, name));
          break;
        }
        case "text_delta":
        case "thinking_delta":
        case "toolcall_delta":
          builder.append(blocks.get(event.contentIndex), event.delta);
          break;
        case "text_end":
        case "thinking_end":
        case "toolcall_end":
          endBlock(builder, blocks.get(event.contentIndex), event);
          break;
        case "done":
          complete(builder, event);
          break;
        case "error":
          throw new ProviderError(event.errorMessage ?? event.error?.errorMessage ?? event.reason);
      }
    },
  };
}

function endBlock(
  builder: MessageBuilder,
  block: AssistantContent | undefined,
  end: Extract<PiEvent, { type: `${string}_end` }>,
): void {
  if (end.type === "toolcall_end") {
    if (block?.type === "toolCall" && end.toolCall) {
      if (!builder.textOf(block)) builder.append(block, JSON.stringify(end.toolCall.arguments));
      Object.assign(block, end.toolCall, { arguments: {} });
    }
  } else if (end.contentSignature && block) {
    const signed =
      block.type === "text" ? { textSignature: end.contentSignature } : { thinkingSignature: end.contentSignature };
    Object.assign(block, signed, end.redacted ? { redacted: true } : {});
  }
  builder.end(block);
}

function complete(
  builder: MessageBuilder,
  { reason, message, usage = message?.usage }: Extract<PiEvent, { type: "done" }>,
): void {
  builder.stop(reason, FINISH_KINDS[reason]);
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
