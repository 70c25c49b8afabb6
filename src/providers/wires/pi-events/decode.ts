// pi's own stream events, which Radius serves and which an extension's `streamSimple` yields.

import type { AssistantContent, AssistantMessage, Message, SystemMessage, ToolCall, Usage } from "../../messages.ts";
import type { Answer, Ending } from "../../request/answer.ts";
import { ProviderError } from "../../request/errors.ts";
import type { Decoder, WireRequest } from "../wire.ts";

export type PiEvent =
  | { type: "start" }
  | { type: "text_start" | "thinking_start"; contentIndex: number }
  | { type: "toolcall_start"; contentIndex: number; id?: string; toolName?: string; partial?: AssistantMessage }
  | { type: "text_delta" | "thinking_delta" | "toolcall_delta"; contentIndex: number; delta: string }
  | { type: "text_end" | "thinking_end"; contentIndex: number; contentSignature?: string; redacted?: boolean }
  | { type: "toolcall_end"; contentIndex: number; toolCall?: ToolCall }
  // A server sends the usage or the error's text; an extension gives its whole message.
  | { type: "done"; reason: string; usage?: Usage; message?: AssistantMessage }
  | { type: "error"; reason: string; errorMessage?: string; error?: AssistantMessage };

const ENDINGS: Record<string, Ending> = { stop: "stop", toolUse: "stop", length: "length" };

/** In pi's format the prompt and the tools are the first message. */
export function transcriptOf({ systemPrompt, tools, messages }: WireRequest): (SystemMessage | Message)[] {
  return [{ role: "system", content: systemPrompt, toolsAdded: [...tools], timestamp: 0 }, ...messages];
}

export function decodePiEvents(answer: Answer): Decoder<PiEvent> {
  const blocks = new Map<number, AssistantContent>();
  return {
    accept(event) {
      switch (event.type) {
        case "text_start":
        case "thinking_start":
          blocks.set(event.contentIndex, event.type === "text_start" ? answer.startText() : answer.startThinking());
          break;
        case "toolcall_start": {
          const shown = event.partial?.content[event.contentIndex];
          const { id, name } = shown?.type === "toolCall" ? shown : { id: event.id, name: event.toolName ?? "" };
          blocks.set(event.contentIndex, answer.startToolCall(id, name));
          break;
        }
        case "text_delta":
        case "thinking_delta":
        case "toolcall_delta":
          answer.append(blocks.get(event.contentIndex), event.delta);
          break;
        case "text_end":
        case "thinking_end":
        case "toolcall_end":
          endBlock(answer, blocks.get(event.contentIndex), event);
          break;
        case "done":
          complete(answer, event);
          break;
        case "error":
          throw new ProviderError(event.errorMessage ?? event.error?.errorMessage ?? event.reason);
      }
    },
  };
}

function endBlock(
  answer: Answer,
  block: AssistantContent | undefined,
  end: Extract<PiEvent, { type: `${string}_end` }>,
): void {
  if (end.type === "toolcall_end") {
    if (block?.type === "toolCall" && end.toolCall) {
      if (!answer.textOf(block)) answer.append(block, JSON.stringify(end.toolCall.arguments));
      Object.assign(block, end.toolCall, { arguments: {} });
    }
  } else if (end.contentSignature && block) {
    const signed =
      block.type === "text" ? { textSignature: end.contentSignature } : { thinkingSignature: end.contentSignature };
    Object.assign(block, signed, end.redacted ? { redacted: true } : {});
  }
  answer.end(block);
}

function complete(
  answer: Answer,
  { reason, message, usage = message?.usage }: Extract<PiEvent, { type: "done" }>,
): void {
  answer.stop(reason, ENDINGS[reason]);
  if (usage) {
    const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0, reasoning, cacheWrite1h } = usage;
    answer.setUsage({ input, output, cacheRead, cacheWrite, reasoning, cacheWrite1h }, usage.cost?.total);
  }
  if (!message) return;
  answer.close();
  // The extension's message has the last word, but for a call whose JSON it may have mended.
  const { content } = answer.message;
  answer.message.content = message.content.map((block, index) => {
    const streamed = content[index];
    return streamed?.type === "toolCall" && streamed.argumentsError ? streamed : block;
  });
  answer.setOrigin(message.responseId, message.responseModel);
}
