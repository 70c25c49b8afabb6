import type { Response, ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import type { AssistantContent } from "../../messages.ts";
import { ProviderError } from "../../request/errors.ts";
import type { FinishKind, MessageBuilder } from "../../request/message-builder.ts";
import { grammarArguments } from "../constrained-tools.ts";
import type { Decoder, WireRequest } from "../wire.ts";
import { joinCallId, messageSignature } from "./signatures.ts";

const INCOMPLETE: Record<string, FinishKind> = { max_output_tokens: "length", content_filter: "refusal" };
const PARAGRAPH = "\n\n";

interface Slot {
  /** Some servers leave it out. */
  index: number | undefined;
  item: ResponseOutputItem;
  block: AssistantContent | undefined;
}

export class ResponsesDecoder implements Decoder<ResponseStreamEvent> {
  readonly #builder: MessageBuilder;
  readonly #request: WireRequest;
  readonly #slots: Slot[] = [];
  #refusal = "";

  constructor(builder: MessageBuilder, request: WireRequest) {
    this.#builder = builder;
    this.#request = request;
  }

  accept(event: ResponseStreamEvent): void {
    switch (event.type) {
      case "response.output_text.delta":
      case "response.reasoning_text.delta":
      case "response.reasoning_summary_text.delta":
      case "response.function_call_arguments.delta":
      case "response.custom_tool_call_input.delta":
        this.#builder.append(this.#blockAt(event), event.delta);
        break;
      case "response.function_call_arguments.done":
        this.#catchUp(this.#blockAt(event), event.arguments);
        break;
      case "response.custom_tool_call_input.done":
        this.#catchUp(this.#blockAt(event), event.input);
        break;
      case "response.output_text.done":
        this.#catchUp(this.#blockAt(event), event.text);
        break;
      case "response.reasoning_summary_part.added":
        if (event.summary_index > 0) this.#builder.append(this.#blockAt(event), PARAGRAPH);
        break;
      case "response.output_item.added":
        this.#start(event.item, event.output_index);
        break;
      case "response.output_item.done":
        this.#end(event.item, event.output_index);
        break;
      case "response.completed":
      case "response.incomplete":
        this.#complete(event.response);
        break;
      case "response.failed":
        throw new ProviderError(event.response.error ?? "The response failed.");
      case "error":
        throw new ProviderError(event);
    }
  }

  /** The index is trusted before the id, since Copilot changes an item's id from one event to the next. */
  #blockAt({
    output_index: index,
    item_id: id,
  }: {
    output_index?: number;
    item_id: string;
  }): AssistantContent | undefined {
    const slot = this.#slots.findLast((slot) => (index === undefined ? slot.item.id === id : slot.index === index));
    return (slot ?? this.#slots.at(-1))?.block;
  }

  #start(item: ResponseOutputItem, index: number | undefined): Slot {
    const slot = { index, item, block: this.#startBlock(item) };
    this.#slots.push(slot);
    return slot;
  }

  #startBlock(item: ResponseOutputItem): AssistantContent | undefined {
    if (item.type === "message") return this.#builder.startText();
    if (item.type === "reasoning") return this.#builder.startThinking();
    if (item.type !== "function_call" && item.type !== "custom_tool_call") return undefined;
    const textArgument =
      item.type === "function_call" ? undefined : (grammarArguments(this.#request).get(item.name) ?? "input");
    const call = this.#builder.startToolCall(joinCallId(item.call_id, item.id), item.name, textArgument);
    return Object.assign(call, item.namespace ? { namespace: item.namespace } : {});
  }

  #end(item: ResponseOutputItem, index: number | undefined): void {
    const isSame = (slot: Slot): boolean =>
      index === undefined ? identityOf(slot.item) === identityOf(item) : slot.index === index;
    const { block } = this.#slots.findLast(isSame) ?? this.#start(item, index);
    if (!block) return;
    this.#catchUp(block, textIn(item));
    if (block.type === "thinking") block.thinkingSignature = JSON.stringify(item);
    if (block.type === "text" && item.type === "message") {
      block.textSignature = messageSignature(item);
      for (const part of item.content ?? []) if (part.type === "refusal") this.#refusal += part.refusal;
    }
    // A call that was cut short stays open, to be marked as such when the answer closes.
    if (!("status" in item && item.status === "incomplete")) this.#builder.end(block);
  }

  /** Some servers send no deltas, and give the whole text in only one of the events that end a block. */
  #catchUp(block: AssistantContent | undefined, whole = ""): void {
    const streamed = block ? this.#builder.textOf(block) : "";
    if (whole.startsWith(streamed)) this.#builder.append(block, whole.slice(streamed.length));
  }

  #complete({ id, model, output = [], usage, status, incomplete_details: incomplete }: Response): void {
    if (this.#slots.length === 0) for (const [index, item] of output.entries()) this.#end(item, index);
    // Azure may hold the encrypted reasoning back until now, and others the arguments.
    for (const item of output) {
      const block = this.#slots.find((slot) => slot.item.id === item.id)?.block;
      if (item.id && item.type === "function_call") this.#catchUp(block, item.arguments);
      if (item.type === "reasoning" && item.encrypted_content && block?.type === "thinking") {
        block.thinkingSignature = JSON.stringify(item);
      }
    }
    this.#builder.setOrigin(id, model);
    if (usage) {
      const cacheRead = usage.input_tokens_details?.cached_tokens ?? 0;
      const cacheWrite = usage.input_tokens_details?.cache_write_tokens ?? 0;
      const input = Math.max(0, usage.input_tokens - cacheRead - cacheWrite);
      const reasoning = usage.output_tokens_details?.reasoning_tokens || undefined;
      this.#builder.setUsage({ input, output: usage.output_tokens, cacheRead, cacheWrite, reasoning });
    }
    if (this.#refusal) this.#builder.stop("refusal", "refusal", this.#refusal);
    else if (status !== "incomplete") this.#builder.stop(status ?? "completed", "stop");
    else this.#builder.stop(incomplete?.reason ?? status, INCOMPLETE[incomplete?.reason ?? ""]);
  }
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
