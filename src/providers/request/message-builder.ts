import { calculateCost, inputTokensOf, type TokenCounts } from "../cost.ts";
import { inventToolId } from "../gate/tool-ids.ts";
import { type AssistantContent, type AssistantMessage, emptyUsage, type ToolCall } from "../messages.ts";
import type { Model } from "../model.ts";
import type { ContentEvent } from "../stream.ts";
import { type Finish, finishKindOf } from "./stop-reason.ts";
import { parseArguments } from "./tool-arguments.ts";

const DELTA_TYPES = { text: "text_delta", thinking: "thinking_delta", toolCall: "toolcall_delta" } as const;

type Prose = Exclude<AssistantContent, ToolCall>;

interface Progress {
  contentIndex: number;
  isOpen: boolean;
  /** What the model has written in the block. */
  text: string;
  /** Set for a grammar tool, whose plain text is this one argument. */
  textArgument?: string;
}

/** Builds one assistant message from what a wire decodes, and queues the events that tell of it. */
export class MessageBuilder {
  readonly message: AssistantMessage;
  readonly events: ContentEvent[] = [];
  finish: Finish | undefined;
  private readonly progress = new Map<AssistantContent | undefined, Progress>();
  /** The block that `write` is adding to. */
  private run: Prose | undefined;

  constructor(private readonly model: Model) {
    const origin = { api: model.api, provider: model.provider, model: model.id };
    const state = { usage: emptyUsage(), stopReason: "pending", timestamp: Date.now() } as const;
    this.message = { role: "assistant", content: [], ...origin, ...state };
  }

  start(type: Prose["type"], text?: string): Prose {
    const block: Prose = type === "text" ? { type, text: "" } : { type, thinking: "" };
    this.events.push({ type: `${type}_start`, contentIndex: this.add(block), partial: this.message });
    this.append(block, text);
    return block;
  }

  startToolCall(givenId: string | null | undefined, name: string, textArgument?: string): ToolCall {
    const isTaken = this.message.content.some((other) => other.type === "toolCall" && other.id === givenId);
    const id = givenId && !isTaken ? givenId : inventToolId();
    const block: ToolCall = { type: "toolCall", id, name, arguments: {} };
    const place = { contentIndex: this.add(block, textArgument), partial: this.message };
    this.events.push({ type: "toolcall_start", id, toolName: name, ...place });
    if (textArgument)
      this.events.push({ type: "toolcall_delta", delta: `{${JSON.stringify(textArgument)}:"`, ...place });
    return block;
  }

  append(block: AssistantContent | undefined, text: string | null | undefined): void {
    const progress = this.progress.get(block);
    if (!block || !progress?.isOpen || !text) return;
    progress.text += text;
    if (block.type === "text") block.text = progress.text;
    if (block.type === "thinking") block.thinking = progress.text;
    const delta = progress.textArgument ? JSON.stringify(text).slice(1, -1) : text;
    this.events.push({
      type: DELTA_TYPES[block.type],
      contentIndex: progress.contentIndex,
      delta,
      partial: this.message,
    });
  }

  /** For wires that do not mark blocks: goes on with the current run of this type, or starts a new one. */
  write(type: Prose["type"], text: string): Prose {
    if (this.run?.type !== type) this.run = this.start(type);
    this.append(this.run, text);
    return this.run;
  }

  /** Adds to what the model wants back with this block. */
  sign(block: AssistantContent | undefined, signature: string | undefined): void {
    if (signature && block?.type === "thinking") block.thinkingSignature = (block.thinkingSignature ?? "") + signature;
    if (signature && block?.type === "text") block.textSignature = signature;
    if (signature && block?.type === "toolCall") block.thoughtSignature = signature;
  }

  /** What a block has been given so far. */
  textOf(block: AssistantContent | undefined): string {
    return this.progress.get(block)?.text ?? "";
  }

  end(block: AssistantContent | undefined): void {
    const progress = this.progress.get(block);
    if (!block || !progress?.isOpen) return;
    progress.isOpen = false;
    if (this.run === block) this.run = undefined;
    const { text, textArgument } = progress;
    const place = { contentIndex: progress.contentIndex, partial: this.message };
    if (block.type !== "toolCall") {
      this.events.push({ type: `${block.type}_end`, content: text, ...place });
      return;
    }
    if (textArgument) this.events.push({ type: "toolcall_delta", delta: '"}', ...place });
    const json = textArgument ? JSON.stringify({ [textArgument]: text }) : text;
    if (!block.argumentsError && json.trim()) Object.assign(block, parseArguments(json));
    this.events.push({ type: "toolcall_end", toolCall: block, ...place });
  }

  /** `reportedCost` is what the provider says it charged, which beats our price list. */
  setUsage(counts: TokenCounts, reportedCost?: number): void {
    const listed = calculateCost(this.model, counts);
    const cost = reportedCost ? { ...listed, total: reportedCost, unknown: undefined } : listed;
    this.message.usage = { ...counts, totalTokens: inputTokensOf(counts) + counts.output, cost };
  }

  setOrigin(responseId: string | undefined, responseModel?: string): void {
    if (responseId) this.message.responseId = responseId;
    if (responseModel && responseModel !== this.model.id) this.message.responseModel = responseModel;
  }

  stop(rawReason: string, detail?: string | null, kind: Finish["kind"] = finishKindOf(rawReason)): void {
    this.message.rawStopReason = rawReason;
    this.finish = { kind, detail };
  }

  /** Ends every block. A call that the stream broke off is marked, so that nothing runs it. */
  close(): void {
    const last = this.message.content.at(-1);
    const progress = this.progress.get(last);
    // Empty arguments, or a grammar's text, would parse however early they were cut.
    const mayBeCut = progress?.textArgument ? progress.isOpen : progress?.text === "";
    if (last?.type === "toolCall" && mayBeCut && this.finish?.kind !== "stop") {
      last.argumentsError = "These arguments were cut off.";
    }
    for (const block of this.progress.keys()) this.end(block);
  }

  private add(block: AssistantContent, textArgument?: string): number {
    this.end(this.run);
    const contentIndex = this.message.content.push(block) - 1;
    this.progress.set(block, { contentIndex, isOpen: true, text: "", textArgument });
    return contentIndex;
  }
}
