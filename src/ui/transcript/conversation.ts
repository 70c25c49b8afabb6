import { describeDiagnostic } from "../../platform/errors.ts";
import type { AssistantMessage, ToolCall, ToolResultMessage } from "../../providers/messages.ts";
import type { ContentEvent } from "../../providers/stream.ts";
import { formatCount } from "../../render/format.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { SessionEvent } from "../../runtime/agent/events.ts";
import type { ToolEvent } from "../../runtime/agent/output-events.ts";
import type { NoticeType } from "../../runtime/extensions/api/ui.ts";
import { isLeafMarker, messageOfEntry, type SessionEntry } from "../../runtime/session/entries.ts";
import type { AgentMessage } from "../../runtime/session/messages.ts";
import { unwrapCall } from "../../tools/gateway.ts";
import type { Block, BlockContext } from "./block.ts";
import { AsideBlock } from "./blocks/aside.ts";
import { FailureBlock, NoticeBlock } from "./blocks/notice.ts";
import { PromptBlock } from "./blocks/prompt.ts";
import { ProseBlock } from "./blocks/prose.ts";
import { ShellCard } from "./tools/shell-card.ts";
import { ToolCard } from "./tools/tool-card.ts";

/** Turns what is said, stored or still arriving, into blocks. */
export class Conversation {
  /** The blocks of the answer that is arriving, by the index of their content. */
  private readonly arrivingProse = new Map<number, ProseBlock>();
  private readonly arrivingCalls = new Map<number, ToolCard>();
  /** Calls that have no result yet, by id. */
  private readonly openCalls = new Map<string, ToolCard>();
  /** Set while the newest answer to the newest prompt is a failure. */
  private lastFailure: FailureBlock | undefined;

  constructor(private readonly context: BlockContext) {}

  handleEvent(event: SessionEvent): unknown {
    switch (event.type) {
      case "message_update":
        return this.receive(event.assistantMessageEvent);
      case "message_end":
        return this.addMessage(event.message);
      case "tool_execution_start":
      case "tool_execution_update":
      case "tool_execution_end":
        return this.followCall(event);
      case "entry_appended":
        return this.addEntry(event.entry);
      case "compaction_end":
        return this.endCompaction(event);
      case "model_fallback_start":
        return this.notice("warning", `Trying ${event.to} in place of ${event.from}.`);
      case "notice":
        return this.notice(event.notice.type, describeDiagnostic(event.notice));
      default:
        return undefined;
    }
  }

  addEntry(entry: SessionEntry): void {
    const message = messageOfEntry(entry);
    if (message) this.addMessage(message);
    if (entry.type === "custom" && !isLeafMarker(entry)) this.add(new AsideBlock(this.context, { item: entry }));
  }

  addMessage(message: AgentMessage): unknown {
    const { context } = this;
    switch (message.role) {
      case "user":
        this.lastFailure = undefined;
        return this.add(new PromptBlock(context, message.content));
      case "assistant":
        return this.finishAnswer(message);
      case "toolResult":
        return this.finishCall(message);
      case "bashExecution":
        return this.add(new ShellCard(context, message.command, message.excludeFromContext ?? false)).finish(message);
      case "custom": {
        const { display, customType: label, content } = message;
        return display && this.add(new AsideBlock(context, { label, content, item: message }));
      }
      case "branchSummary":
        return this.add(new AsideBlock(context, { label: "Summary of the previous branch", content: message.summary }));
      case "compactionSummary":
        return this.addCompaction(message.summary, message.verbatim ?? false, message.tokensBefore);
      default:
        return undefined;
    }
  }

  private add<Added extends Block>(block: Added): Added {
    this.context.add(block);
    return block;
  }

  private notice(level: NoticeType, text: string): void {
    this.add(new NoticeBlock(this.context.view.theme, level, sanitize(text)));
  }

  private endCompaction({ result, aborted, errorMessage }: SessionEvent & { type: "compaction_end" }): void {
    if (result) {
      const { summary, tokensBefore, estimatedTokensAfter, compactedText } = result;
      this.addCompaction(summary, compactedText !== undefined, tokensBefore, estimatedTokensAfter);
    }
    if (result?.warning) this.notice("warning", result.warning);
    if (aborted) this.notice("info", "Compaction cancelled");
    else if (errorMessage) this.notice("error", errorMessage);
  }

  private addCompaction(content: string, isLiteral: boolean, tokensBefore: number, tokensAfter?: number): void {
    const after = tokensAfter === undefined ? "" : ` to about ${formatCount(tokensAfter)}`;
    const label = `Context compacted from ${formatCount(tokensBefore)}${after} tokens`;
    this.add(new AsideBlock(this.context, { label, content, isLiteral }));
  }

  private receive(event: ContentEvent): void {
    const { context, arrivingProse, arrivingCalls } = this;
    const index = event.contentIndex;
    if (event.type === "text_delta" || event.type === "thinking_delta") {
      const begin = (): ProseBlock =>
        this.add(new ProseBlock(context, event.type === "text_delta" ? "text" : "thinking"));
      arrivingProse.getOrInsertComputed(index, begin).append(event.delta);
    } else if (event.type === "toolcall_start") {
      const card = new ToolCard(context, { id: event.id, name: event.toolName, args: {}, phase: "writing" });
      arrivingCalls.set(index, this.add(card));
    } else if (event.type === "toolcall_delta") {
      arrivingCalls.get(index)?.receiveArguments(event.delta);
    } else if (event.type === "toolcall_end") {
      arrivingCalls.get(index)?.update({ args: event.toolCall.arguments, phase: "waiting" });
    }
  }

  private followCall(event: ToolEvent): void {
    const card = event.parentToolCallId === undefined ? this.openCalls.get(event.toolCallId) : undefined;
    if (event.type === "tool_execution_start") card?.update({ name: event.toolName, phase: "running" });
    else if (event.type === "tool_execution_update") card?.update({ result: event.partialResult });
    else card?.update({ phase: "done", result: event.result, isError: event.isError, durationMs: event.durationMs });
  }

  /** The stored message has the last word over what was streamed. */
  private finishAnswer({ content, stopReason, errorMessage }: AssistantMessage): void {
    this.openCalls.clear();
    for (const [index, part] of content.entries()) {
      if (part.type === "toolCall") this.finishArguments(index, part);
      else if (part.type === "text") this.finishProse(index, "text", part.text);
      else if (part.type === "thinking") this.finishProse(index, "thinking", part.thinking);
    }
    for (const index of this.arrivingProse.keys()) this.finishProse(index, "text", "");
    for (const card of this.arrivingCalls.values()) card.update({ phase: "waiting" });
    this.arrivingCalls.clear();

    const cause = errorMessage || "The request failed.";
    const failure = stopReason === "error" ? this.add(new FailureBlock(this.context, cause)) : undefined;
    this.lastFailure?.retried(failure);
    this.lastFailure = failure;
    if (stopReason === "aborted") this.notice("info", "Interrupted");
    if (stopReason === "length") this.notice("warning", "The answer hit the model's output limit.");
  }

  private finishArguments(index: number, toolCall: ToolCall): void {
    const { name, arguments: args } = unwrapCall(toolCall);
    const call = { id: toolCall.id, name, args, phase: "waiting" } as const;
    const streamed = this.arrivingCalls.get(index);
    streamed?.update(call);
    this.openCalls.set(call.id, streamed ?? this.add(new ToolCard(this.context, call)));
  }

  private finishProse(index: number, kind: "text" | "thinking", text: string): void {
    const streamed = this.arrivingProse.get(index);
    this.arrivingProse.delete(index);
    if (streamed) streamed.finish(text);
    else if (text !== "") this.add(new ProseBlock(this.context, kind, text));
  }

  private finishCall(result: ToolResultMessage): void {
    const { toolCallId: id, toolName: name, isError } = result;
    const card = this.openCalls.get(id) ?? this.add(new ToolCard(this.context, { id, name, args: {}, phase: "done" }));
    card.update({ phase: "done", result, isError, durationMs: result.durationMs ?? card.call.durationMs });
    this.openCalls.delete(id);
  }
}
