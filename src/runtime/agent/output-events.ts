// The events that carry a conversation: messages as they arrive, and tools as they run.

import type { AssistantMessage } from "../../providers/messages.ts";
import type { ContentEvent } from "../../providers/stream.ts";
import type { ToolInput, ToolResult } from "../../tools/tool.ts";
import type { AgentMessage } from "../session/messages.ts";

export interface CallIdentity {
  toolCallId: string;
  toolName: string;
  /** Set when another tool made the call. */
  parentToolCallId?: string;
}

export type ToolEvent = CallIdentity &
  (
    | { type: "tool_execution_start"; args: ToolInput }
    | { type: "tool_execution_update"; args: ToolInput; partialResult: ToolResult }
    | { type: "tool_execution_end"; result: ToolResult; isError: boolean; durationMs: number }
  );

/** A message is on disk by the time of its `message_end`. */
type MessageEvent =
  | { type: "message_start"; message: AgentMessage }
  | { type: "message_update"; message: AssistantMessage; assistantMessageEvent: ContentEvent }
  | { type: "message_end"; message: AgentMessage };

export type OutputEvent = MessageEvent | ToolEvent;

export function isOutputEvent(event: { type: string }): event is OutputEvent {
  return /^(message|tool_execution)_/.test(event.type);
}
