import type { Response, ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import type { AssistantContent } from "../../messages.ts";
import { ProviderError } from "../../request/errors.ts";
import type { MessageBuilder } from "../../request/message-builder.ts";
import { grammarArguments } from "../constrained-tools.ts";
import type { Decoder, WireRequest } from "../wire.ts";
import { joinCallId, messageSignature } from "./signatures.ts";

const PARAGRAPH = "\n\n";

interface Slot {
  /** Some servers leave it out. */
  index: number | undefined;
  item: ResponseOutputItem;
  block: AssistantContent | undefined;
}

export function decoder(builder: MessageBuilder, request: WireRequest): Decoder<ResponseStreamEvent> {
  const slots: Slot[] = [];
  let refusal = "";

  function accept(event: ResponseStreamEvent): void {
    switch (event.type) {
      case "response.output_text.delta":
      case "response.reasoning_text.delta":
      case "response.reasoning_summary_text.delta":
      case "response.function_call_arguments.delta":
      case "response.custom_tool_call_input.delta":
        builder.append(blockOf(event), event.delta);
        break;
      case "response.function_call_arguments.done":
        catchUp(blockOf(event), event.arguments);
        break;
      case "response.custom_tool_call_input.done":
        catchUp(blockOf(event), event.input);
        break;
      case "response.output_text.done":
        catchUp(blockOf(event), event.text);
        break;
      case "response.reasoning_summary_part.added":
        if (event.summary_index > 0) builder.append(blockOf(event), PARAGRAPH);
        break;
      case "response.output_item.added":
        start(event.item, event.output_index);
        break;
      case "response.output_item.done":
        end(event.item, event.output_index);
        break;
      case "response.completed":
      case "response.incomplete":
        complete(event.response);
        break;
      case "response.failed":
        throw new ProviderError(event.response.error ?? "The response failed.");
      case "error":
        throw new ProviderError(event);
    }
  }

  /** The index is trusted before the id, since Copilot changes an item's id from one event to the next. */
  function blockOf({ output_index: index, item_id: id }: { output_index?: number; item_id: string }): Slot["block"] {
    const slot = slots.findLast((slot) => (index === undefined ? slot.item.id === id : slot.index === index));
    return (slot ?? slots.at(-1))?.block;
  }

  function start(item: ResponseOutputItem, index: number | undefined): Slot {
    const slot = { index, item, block: startBlock(item) };
    slots.push(slot);
    return slot;
  }

  function startBlock(item: ResponseOutputItem): Slot["block"] {
    if (item.type === "message") return builder.start("text");
    if (item.type === "reasoning") return builder.start("thinking");
    if (item.type !== "function_call" && item.type !== "custom_tool_call") return undefined;
    const argument = item.type === "function_call" ? undefined : (grammarArguments(request).get(item.name) ?? "input");
    const call = builder.startToolCall(joinCallId(item.call_id, item.id), item.name, argument);
    return Object.assign(call, item.namespace ? { namespace: item.namespace } : {});
  }

  function end(item: ResponseOutputItem, index: number | undefined): void {
    const isSame = (slot: Slot): boolean =>
      index === undefined ? identityOf(slot.item) === identityOf(item) : slot.index === index;
    const { block } = slots.findLast(isSame) ?? start(item, index);
    catchUp(block, textIn(item));
    if (block?.type === "thinking") block.thinkingSignature = JSON.stringify(item);
    if (block?.type === "text" && item.type === "message") {
      block.textSignature = messageSignature(item);
      for (const part of item.content ?? []) if (part.type === "refusal") refusal += part.refusal;
    }
    // A call that was cut short stays open, to be marked as such when the answer closes.
    if (!("status" in item && item.status === "incomplete")) builder.end(block);
  }

  /** Some servers send no deltas, and give the whole text in only one of the events that end a block. */
  function catchUp(block: Slot["block"], whole = ""): void {
    const streamed = builder.textOf(block);
    if (whole.startsWith(streamed)) builder.append(block, whole.slice(streamed.length));
  }

  function complete({ id, model, output = [], usage, status, incomplete_details: incomplete }: Response): void {
    if (slots.length === 0) output.forEach(end);
    // Azure may hold the encrypted reasoning back until now, and others the arguments.
    for (const item of output) {
      const block = slots.find((slot) => slot.item.id === item.id)?.block;
      if (item.id && item.type === "function_call") catchUp(block, item.arguments);
      if (item.type === "reasoning" && item.encrypted_content && block?.type === "thinking") {
        block.thinkingSignature = JSON.stringify(item);
      }
    }
    builder.setOrigin(id, model);
    if (usage) {
      const cacheRead = usage.input_tokens_details?.cached_tokens ?? 0;
      const cacheWrite = usage.input_tokens_details?.cache_write_tokens ?? 0;
      const input = Math.max(0, usage.input_tokens - cacheRead - cacheWrite);
      const reasoning = usage.output_tokens_details?.reasoning_tokens || undefined;
      builder.setUsage({ input, output: usage.output_tokens, cacheRead, cacheWrite, reasoning });
    }
    if (refusal) builder.stop("refusal", refusal);
    else if (status === "incomplete") builder.stop(incomplete?.reason ?? status);
    else builder.stop(status ?? "completed", null, "stop");
  }

  return { accept };
}

function identityOf(item: ResponseOutputItem): string | null | undefined {
  return "call_id" in item ? item.call_id : item.id;
}

/** What a finished item says. */
export function textIn(item: ResponseOutputItem): string {
  switch (item.type) {
    case "message":
      return (item.content ?? []).map((part) => (part.type === "output_text" ? part.text : "")).join("");
    case "reasoning":
      return (item.summary?.length ? item.summary : (item.content ?? [])).map(({ text }) => text).join(PARAGRAPH);
    case "function_call":
      return item.arguments ?? "";
    case "custom_tool_call":
      return item.input ?? "";
    default:
      return "";
  }
}
