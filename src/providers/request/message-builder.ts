import { calculateCost, inputTokensOf, type TokenCounts } from "../cost.ts";
import { inventToolId } from "../gate/tool-ids.ts";
import {
  type AssistantContent,
  type AssistantMessage,
  emptyUsage,
  type TextContent,
  type ThinkingContent,
  type ToolCall,
} from "../messages.ts";
import type { Model } from "../model.ts";
import type { ContentEvent } from "../stream.ts";
import { parseArguments } from "./tool-arguments.ts";

/** What a provider's stop reason comes to. `transient` is a fault on its side that another try may not meet. */
export type FinishKind = "stop" | "length" | "refusal" | "transient" | "unknown";

interface OpenBlock {
  contentIndex: number;
  /** A tool call's arguments so far. */
  json: string;
  /** The same as the model wrote it, which for a grammar tool is not JSON. */
  given: string;
  /** Set for a grammar tool, whose plain text is this one argument. */
  textArgument?: string;
}

/** Builds one assistant message from what a wire decodes, and queues the events that tell of it. */
export class MessageBuilder {
  readonly message: AssistantMessage;
  finish: { kind: FinishKind; detail?: string } | undefined;
  readonly #model: Model;
  readonly #open = new Map<AssistantContent, OpenBlock>();
  #events: ContentEvent[] = [];
  /** The block that `write` is adding to. */
  #run: TextContent | ThinkingContent | undefined;
  /** The newest block, if it is a call that has been given no arguments. */
  #bareCall: ToolCall | undefined;

  constructor(model: Model) {
    this.#model = model;
    const origin = { api: model.api, provider: model.provider, model: model.id };
    this.message = {
      role: "assistant",
      content: [],
      ...origin,
      usage: emptyUsage(),
      stopReason: "pending",
      timestamp: Date.now(),
    };
  }

  get hasEvents(): boolean {
    return this.#events.length > 0;
  }

  takeEvents(): ContentEvent[] {
    const events = this.#events;
    this.#events = [];
    return events;
  }

  startText(): TextContent {
    const block: TextContent = { type: "text", text: "" };
    this.#events.push({ type: "text_start", contentIndex: this.#add(block), partial: this.message });
    return block;
  }

  startThinking(): ThinkingContent {
    const block: ThinkingContent = { type: "thinking", thinking: "" };
    this.#events.push({ type: "thinking_start", contentIndex: this.#add(block), partial: this.message });
    return block;
  }

  startToolCall(givenId: string | null | undefined, name: string, textArgument?: string): ToolCall {
    const isTaken = this.message.content.some((other) => other.type === "toolCall" && other.id === givenId);
    const id = givenId && !isTaken ? givenId : inventToolId();
    const block: ToolCall = { type: "toolCall", id, name, arguments: {} };
    const contentIndex = this.#add(block, textArgument);
    this.#bareCall = block;
    this.#events.push({ type: "toolcall_start", contentIndex, id, toolName: name, partial: this.message });
    if (textArgument !== undefined) this.#appendJson(block, `{${JSON.stringify(textArgument)}:"`);
    return block;
  }

  append(block: AssistantContent | undefined, delta: string | null | undefined): void {
    const open = block && this.#open.get(block);
    if (!open || !delta) return;
    if (block.type === "toolCall") {
      open.given += delta;
      this.#appendJson(block, open.textArgument === undefined ? delta : JSON.stringify(delta).slice(1, -1));
      return;
    }
    if (block.type === "text") block.text += delta;
    else block.thinking += delta;
    const type = block.type === "text" ? "text_delta" : "thinking_delta";
    this.#events.push({ type, contentIndex: open.contentIndex, delta, partial: this.message });
  }

  /** For wires that do not mark blocks: goes on with the current run of this type, or starts a new one. */
  write(type: "text" | "thinking", delta: string): TextContent | ThinkingContent {
    if (this.#run?.type !== type) this.#run = type === "text" ? this.startText() : this.startThinking();
    this.append(this.#run, delta);
    return this.#run;
  }

  /** What a block has been given so far. */
  textOf(block: AssistantContent): string {
    if (block.type === "toolCall") return this.#open.get(block)?.given ?? "";
    return block.type === "text" ? block.text : block.thinking;
  }

  end(block: AssistantContent | undefined): void {
    const open = block && this.#open.get(block);
    if (!open) return;
    const place = { contentIndex: open.contentIndex, partial: this.message };
    if (block.type === "toolCall") {
      if (open.textArgument !== undefined) this.#appendJson(block, '"}');
      if (!block.argumentsError && open.json.trim()) Object.assign(block, parseArguments(open.json));
      this.#events.push({ type: "toolcall_end", toolCall: block, ...place });
    } else {
      this.#events.push({ type: `${block.type}_end`, content: this.textOf(block), ...place });
    }
    this.#open.delete(block);
    if (this.#run === block) this.#run = undefined;
  }

  /** `reportedCost` is what the provider says it charged, which beats our price list. */
  setUsage(counts: TokenCounts, reportedCost?: number): void {
    const listed = calculateCost(this.#model, counts);
    const cost = reportedCost ? { ...listed, total: reportedCost, unknown: undefined } : listed;
    this.message.usage = { ...counts, totalTokens: inputTokensOf(counts) + counts.output, cost };
  }

  setOrigin(responseId: string | undefined, responseModel?: string): void {
    if (responseId) this.message.responseId = responseId;
    if (responseModel && responseModel !== this.#model.id) this.message.responseModel = responseModel;
  }

  stop(rawReason: string, kind: FinishKind = "unknown", detail?: string): void {
    this.message.rawStopReason = rawReason;
    this.finish = { kind, detail };
  }

  /** Ends every block. A call that the stream broke off is marked, so that nothing runs it. */
  close(): void {
    const whole = this.finish?.kind === "stop";
    const last = this.message.content.at(-1);
    // Empty arguments, or a grammar's text, would parse however early they were cut.
    if (!whole && last?.type === "toolCall" && (last === this.#bareCall || this.#open.get(last)?.textArgument)) {
      last.argumentsError = "These arguments were cut off.";
    }
    for (const block of [...this.#open.keys()]) this.end(block);
  }

  #add(block: AssistantContent, textArgument?: string): number {
    this.end(this.#run);
    const contentIndex = this.message.content.push(block) - 1;
    this.#open.set(block, { contentIndex, json: "", given: "", textArgument });
    return contentIndex;
  }

  #appendJson(call: ToolCall, delta: string): void {
    const open = this.#open.get(call);
    if (!open) return;
    open.json += delta;
    if (this.#bareCall === call) this.#bareCall = undefined;
    this.#events.push({ type: "toolcall_delta", contentIndex: open.contentIndex, delta, partial: this.message });
  }
}
