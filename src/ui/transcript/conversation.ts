import type { AssistantMessage, ToolCall, ToolResultMessage } from "../../providers/messages.ts";
import type { ContentEvent } from "../../providers/stream.ts";
import { formatCount } from "../../render/format.ts";
import type { ToolEvent } from "../../runtime/agent/output-events.ts";
import { isLeafMarker, messageOfEntry, type SessionEntry } from "../../runtime/session/entries.ts";
import type { AgentMessage } from "../../runtime/session/messages.ts";
import { unwrapCall } from "../../tools/gateway.ts";
import type { Block, BlockContext } from "./block.ts";
import { type Aside, AsideBlock } from "./blocks/aside.ts";
import { FailureBlock } from "./blocks/failure.ts";
import { NoticeBlock, type NoticeLevel } from "./blocks/notice.ts";
import { PromptBlock } from "./blocks/prompt.ts";
import { ProseBlock } from "./blocks/prose.ts";
import { shellCard } from "./tools/shell-card.ts";
import { ToolCard } from "./tools/tool-card.ts";

const FOLDED_MESSAGE_LINES = 12;
/** A streaming call's path is looked for in this much of its arguments. */
const ARGUMENT_PREVIEW = 400;
const PATH_ARGUMENT = /"path"\s*:\s*"([^"\\]*)"/;

const ENDINGS: Partial<Record<AssistantMessage["stopReason"], { level: NoticeLevel; text: string }>> = {
  aborted: { level: "info", text: "Interrupted" },
  length: { level: "warning", text: "The answer hit the model's output limit." },
};

/** Turns what is said, stored or still arriving, into blocks. */
export class Conversation {
  readonly #context: BlockContext;
  readonly #add: (block: Block) => void;
  /** The blocks of the answer that is arriving, by the index of their content. */
  readonly #arriving = new Map<number, ProseBlock | ToolCard>();
  readonly #argumentPreviews = new Map<number, string>();
  /** Calls that have no result yet, by id. */
  readonly #openCalls = new Map<string, ToolCard>();
  /** Set while the newest answer to the newest prompt is a failure. */
  #lastFailure: FailureBlock | undefined;

  constructor(context: BlockContext, add: (block: Block) => void) {
    this.#context = context;
    this.#add = add;
  }

  addEntry(entry: SessionEntry): void {
    const message = messageOfEntry(entry);
    if (message) this.addMessage(message);
    if (entry.type !== "custom" || isLeafMarker(entry)) return;
    this.#aside({
      content: "",
      source: "custom",
      foldedLines: 0,
      drawing: (changed) => this.#context.renderers?.forEntry(entry, changed),
    });
  }

  addMessage(message: AgentMessage): void {
    const context = this.#context;
    switch (message.role) {
      case "user":
        this.#lastFailure = undefined;
        this.#add(new PromptBlock(context, message.content));
        break;
      case "assistant":
        this.#finishAnswer(message);
        break;
      case "toolResult":
        this.#finishCall(message);
        break;
      case "bashExecution": {
        const { card, shell } = shellCard(context, message.command, message.excludeFromContext ?? false);
        shell.finish(message);
        this.#add(card);
        break;
      }
      case "custom":
        if (!message.display) break;
        this.#aside({
          label: message.customType,
          content: message.content,
          source: "custom",
          foldedLines: FOLDED_MESSAGE_LINES,
          drawing: (changed) => context.renderers?.forMessage(message, changed),
        });
        break;
      case "branchSummary":
        this.#aside({
          label: "Summary of the previous branch",
          content: message.summary,
          source: "summary",
          foldedLines: 0,
        });
        break;
      case "compactionSummary":
        this.addCompaction(message.summary, message.verbatim ?? false, message.tokensBefore);
        break;
    }
  }

  addCompaction(summary: string, verbatim: boolean, tokensBefore: number, tokensAfter?: number): void {
    const after = tokensAfter === undefined ? "" : ` to about ${formatCount(tokensAfter)}`;
    const label = `Context compacted from ${formatCount(tokensBefore)}${after} tokens`;
    this.#aside({ label, content: summary, source: verbatim ? "literal" : "summary", foldedLines: 0 });
  }

  receive(event: ContentEvent): void {
    const index = event.contentIndex;
    const block = this.#arriving.get(index);
    switch (event.type) {
      case "text_delta":
      case "thinking_delta": {
        const kind = event.type === "text_delta" ? "text" : "thinking";
        const prose = block ?? this.#arrive(index, new ProseBlock(this.#context, kind));
        if (prose instanceof ProseBlock) prose.append(event.delta);
        break;
      }
      case "toolcall_start":
        this.#arrive(
          index,
          new ToolCard(this.#context, { id: event.id, name: event.toolName, args: {}, phase: "writing" }),
        );
        break;
      case "toolcall_delta":
        if (block instanceof ToolCard) this.#receiveArguments(block, index, event.delta);
        break;
      case "toolcall_end":
        if (block instanceof ToolCard) block.update({ args: event.toolCall.arguments, phase: "waiting" });
        break;
    }
  }

  follow(event: ToolEvent): void {
    const card = event.parentToolCallId === undefined ? this.#openCalls.get(event.toolCallId) : undefined;
    if (event.type === "tool_execution_start") card?.update({ name: event.toolName, phase: "running" });
    else if (event.type === "tool_execution_update") card?.update({ result: event.partialResult });
    else card?.update({ phase: "done", result: event.result, isError: event.isError, durationMs: event.durationMs });
  }

  #aside(aside: Aside): void {
    this.#add(new AsideBlock(this.#context, aside));
  }

  #arrive<Arrival extends ProseBlock | ToolCard>(index: number, block: Arrival): Arrival {
    this.#arriving.set(index, block);
    this.#add(block);
    return block;
  }

  #receiveArguments(card: ToolCard, index: number, delta: string): void {
    const preview = ((this.#argumentPreviews.get(index) ?? "") + delta).slice(0, ARGUMENT_PREVIEW);
    this.#argumentPreviews.set(index, preview);
    const path = PATH_ARGUMENT.exec(preview)?.[1];
    card.update({ received: (card.call.received ?? 0) + delta.length, args: path === undefined ? {} : { path } });
  }

  /** The stored message has the last word over what was streamed. */
  #finishAnswer(message: AssistantMessage): void {
    this.#openCalls.clear();
    for (const [index, content] of message.content.entries()) {
      if (content.type === "toolCall") this.#finishToolCall(index, content);
      else if (content.type === "text") this.#finishProse(index, "text", content.text);
      else if (content.type === "thinking") this.#finishProse(index, "thinking", content.thinking);
    }
    for (const block of this.#arriving.values()) {
      if (block instanceof ProseBlock) block.finish("");
      else block.update({ phase: "waiting" });
    }
    this.#arriving.clear();
    this.#argumentPreviews.clear();
    this.#showEnding(message);
  }

  #showEnding({ stopReason, errorMessage = "The request failed." }: AssistantMessage): void {
    const failure = stopReason === "error" ? new FailureBlock(this.#context, errorMessage) : undefined;
    this.#lastFailure?.retried(failure);
    this.#lastFailure = failure;
    if (failure) this.#add(failure);
    const notice = ENDINGS[stopReason];
    if (notice) this.#add(new NoticeBlock(this.#context.theme, notice.level, notice.text));
  }

  #finishToolCall(index: number, toolCall: ToolCall): void {
    const { id } = toolCall;
    const { name, arguments: args } = unwrapCall(toolCall);
    const call = { id, name, args, phase: "waiting" } as const;
    const streamed = this.#claim(index, ToolCard);
    const card = streamed ?? new ToolCard(this.#context, call);
    if (streamed) streamed.update(call);
    else this.#add(card);
    this.#openCalls.set(id, card);
  }

  #finishProse(index: number, kind: "text" | "thinking", text: string): void {
    const streamed = this.#claim(index, ProseBlock);
    if (streamed) streamed.finish(text);
    else if (text !== "") this.#add(new ProseBlock(this.#context, kind, text));
  }

  /** Takes the block that was streamed at an index, if it is of the kind that the stored message has there. */
  #claim<Kind>(index: number, kind: abstract new (...args: never[]) => Kind): Kind | undefined {
    const block = this.#arriving.get(index);
    if (!(block instanceof kind)) return undefined;
    this.#arriving.delete(index);
    return block;
  }

  #finishCall(message: ToolResultMessage): void {
    const { toolCallId: id, toolName: name, isError } = message;
    const card = this.#openCalls.get(id);
    const ending = {
      phase: "done",
      result: message,
      isError,
      durationMs: message.durationMs ?? card?.call.durationMs,
    } as const;
    if (card) card.update(ending);
    else this.#add(new ToolCard(this.#context, { id, name, args: {}, ...ending }));
    this.#openCalls.delete(id);
  }
}
