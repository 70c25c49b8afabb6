import { type ToolCall, textOf } from "../../../providers/messages.ts";
import { formatCount, markdownGist } from "../../../render/format.ts";
import type { SessionEntry } from "../../../runtime/session/entries.ts";
import { type AgentMessage, headingOf } from "../../../runtime/session/messages.ts";
import { toolCard } from "../../../tools/builtin-tools.ts";
import { cardCallOf } from "../../../tools/card.ts";
import { unwrapCall } from "../../../tools/gateway.ts";

export interface EntrySummary {
  /** Decides which filters show the entry. Bookkeeping shows only under "all". */
  kind: "user" | "assistant" | "tool" | "event" | "bookkeeping";
  tag: string;
  /** Raw, and perhaps long. */
  text: string;
}

/** `calls` holds the tool calls that came before, by id, so that a result can be named for its call. */
export function summarizeEntry(entry: SessionEntry, calls: ReadonlyMap<string, ToolCall>): EntrySummary {
  switch (entry.type) {
    case "message":
      return summarizeMessage(entry.message, calls);
    case "custom_message":
      return summarizeMessage({ ...entry, role: "custom", timestamp: 0 }, calls);
    case "compaction":
      return { kind: "event", tag: "compacted", text: `from ${formatCount(entry.tokensBefore)} tokens` };
    case "branch_summary":
      return { kind: "event", tag: "summary", text: entry.summary };
    case "model_change":
      return { kind: "bookkeeping", tag: "model", text: entry.modelId };
    case "thinking_level_change":
      return { kind: "bookkeeping", tag: "thinking", text: entry.thinkingLevel };
    case "label":
      return { kind: "bookkeeping", tag: "label", text: entry.label ?? "removed" };
    case "session_info":
      return { kind: "bookkeeping", tag: "name", text: entry.name ?? "removed" };
    case "custom":
      return { kind: "bookkeeping", tag: "data", text: entry.customType };
    default:
      return { kind: "bookkeeping", tag: entry.type, text: "" };
  }
}

function summarizeMessage(message: AgentMessage, calls: ReadonlyMap<string, ToolCall>): EntrySummary {
  switch (message.role) {
    case "user":
      return { kind: "user", tag: "you", text: textOf(message.content) || "(an image)" };
    case "assistant": {
      const stopped = message.stopReason === "aborted" ? "(stopped)" : message.errorMessage;
      const text = textOf(message.content).trim() || stopped;
      return { kind: text ? "assistant" : "bookkeeping", tag: "agent", text: text ?? "(tool calls)" };
    }
    case "toolResult": {
      const { name, arguments: args } = unwrapCall(
        calls.get(message.toolCallId) ?? { name: message.toolName, arguments: {} },
      );
      const text = toolCard(name).subject(cardCallOf(args, { ...message, content: [] }, process.cwd()));
      // A task for another agent is prose.
      return { kind: "tool", tag: name, text: args.task || args.tasks ? markdownGist(text) : text };
    }
    case "bashExecution":
      return { kind: "tool", tag: "!", text: message.command };
    case "custom": {
      const heading = headingOf(message);
      const kind = message.display ? "event" : "bookkeeping";
      return { kind, tag: heading ? "note" : message.customType, text: heading ?? textOf(message.content) };
    }
    default:
      return { kind: "bookkeeping", tag: message.role, text: "" };
  }
}
