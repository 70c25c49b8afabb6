// Turns a session's events, or its stored history, into the updates that an editor shows.

import type * as acp from "@agentclientprotocol/sdk";
import { textBlock, textOf } from "../../../providers/messages.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import type { SessionEvent } from "../../../runtime/agent/events.ts";
import type { ToolEvent } from "../../../runtime/agent/output-events.ts";
import { messageOfEntry } from "../../../runtime/session/entries.ts";
import type { AgentMessage } from "../../../runtime/session/messages.ts";
import { unwrapCall } from "../../../tools/gateway.ts";
import { diagnosticOf } from "../headless.ts";
import { configOptionsOf } from "./config-options.ts";
import { type CallFacts, contentOf, finishedCall, startedCall } from "./tool-calls.ts";

export class UpdateTranslator {
  /** The calls that have no result yet. */
  private readonly open = new Map<string, CallFacts>();

  constructor(private readonly session: AgentSession) {}

  live(event: SessionEvent): acp.SessionUpdate[] {
    switch (event.type) {
      case "message_update": {
        const change = event.assistantMessageEvent;
        if (change.type === "text_delta") return [said(change.delta)];
        return change.type === "thinking_delta" ? [thought(change.delta)] : [];
      }
      case "message_end":
        return event.message.role === "assistant" ? this.usage() : shownNote(event.message);
      case "tool_execution_start":
      case "tool_execution_update":
      case "tool_execution_end":
        return this.tool(event);
      case "model_changed":
      case "thinking_level_changed":
        return [{ sessionUpdate: "config_option_update", configOptions: configOptionsOf(this.session) }];
      case "session_info_changed":
        return [{ sessionUpdate: "session_info_update", title: event.name ?? null }];
      default: {
        const remark = diagnosticOf(event);
        return remark ? [noticeUpdate(remark.message)] : [];
      }
    }
  }

  /** The whole of the current branch. */
  history(): acp.SessionUpdate[] {
    const messages = this.session.sessionManager.getBranch().flatMap((entry) => messageOfEntry(entry) ?? []);
    const updates = messages.flatMap((message) => this.stored(message));
    const interrupted = [...this.open.keys()].map(
      (toolCallId): acp.SessionUpdate => ({ sessionUpdate: "tool_call_update", toolCallId, status: "failed" }),
    );
    return [...updates, ...interrupted, ...this.usage()];
  }

  private stored(message: AgentMessage): acp.SessionUpdate[] {
    switch (message.role) {
      case "user": {
        const blocks = typeof message.content === "string" ? [textBlock(message.content)] : message.content;
        return blocks.map((content) => ({ sessionUpdate: "user_message_chunk", content }));
      }
      case "assistant":
        return message.content.flatMap((block) => {
          if (block.type !== "toolCall") return block.type === "text" ? said(block.text) : thought(block.thinking);
          const { name: toolName, arguments: args } = unwrapCall(block);
          return this.tool({ type: "tool_execution_start", toolCallId: block.id, toolName, args });
        });
      case "toolResult":
        return this.tool({ ...message, type: "tool_execution_end", result: message, durationMs: 0 });
      default:
        return shownNote(message);
    }
  }

  private tool(event: ToolEvent): acp.SessionUpdate[] {
    const { toolCallId } = event;
    const { cwd } = this.session;
    if (event.type === "tool_execution_start") {
      const kind = this.session.getAllTools().find(({ name }) => name === event.toolName)?.kind ?? "other";
      const call = { ...event, kind, cwd, paths: this.session.getToolPaths(event.toolName, event.args) };
      this.open.set(toolCallId, call);
      return [{ sessionUpdate: "tool_call", ...startedCall(call) }];
    }
    if (event.type === "tool_execution_update") {
      return [{ sessionUpdate: "tool_call_update", toolCallId, content: contentOf(event.partialResult.content) }];
    }
    const call = this.open.get(toolCallId);
    this.open.delete(toolCallId);
    return call ? [{ sessionUpdate: "tool_call_update", ...finishedCall(call, event.result, event.isError) }] : [];
  }

  private usage(): acp.SessionUpdate[] {
    const { contextUsage, cost: amount, costUnknown } = this.session.getSessionStats();
    if (!contextUsage?.tokens) return [];
    const { tokens: used, contextWindow: size } = contextUsage;
    return [{ sessionUpdate: "usage_update", used, size, cost: costUnknown ? undefined : { amount, currency: "USD" } }];
  }
}

function said(text: string): acp.SessionUpdate {
  return { sessionUpdate: "agent_message_chunk", content: textBlock(text) };
}

function thought(text: string): acp.SessionUpdate {
  return { sessionUpdate: "agent_thought_chunk", content: textBlock(text) };
}

/** Something that we or an extension say, set apart from the model's words. */
export function noticeUpdate(text: string): acp.SessionUpdate {
  return said(`\n\n${text.replace(/^/gm, "> ")}\n\n`);
}

function shownNote(message: AgentMessage): acp.SessionUpdate[] {
  return message.role === "custom" && message.display ? [noticeUpdate(textOf(message.content))] : [];
}
