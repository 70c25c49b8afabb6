// The one stream of events that every front end follows. docs/rpc.md gives their order.

import type { Diagnostic } from "../../platform/errors.ts";
import type { AssistantMessage, ToolResultMessage, Usage } from "../../providers/messages.ts";
import type { Model, ThinkingLevel } from "../../providers/model.ts";
import type { ContentEvent } from "../../providers/stream.ts";
import type { CompactionEvent, ScheduledRetry } from "../compaction/types.ts";
import type { RunResult } from "../extensions/api/run-result.ts";
import type { SessionEntry } from "../session/entries.ts";
import type { AgentMessage } from "../session/messages.ts";
import type { OutputEvent } from "./output-events.ts";

type RunEvent =
  | { type: "agent_start" }
  | { type: "turn_start" }
  | { type: "turn_end"; message: AssistantMessage; toolResults: ToolResultMessage[] }
  | { type: "agent_end"; messages: AgentMessage[]; willRetry: boolean }
  /** Nothing is left to do: no retry, no compaction, no queued message. */
  | { type: "agent_settled"; aborted: boolean; result: RunResult };

type RecoveryEvent =
  | ({ type: "auto_retry_start" } & ScheduledRetry)
  | { type: "auto_retry_end"; success: boolean; attempt: number; finalError?: string }
  | { type: "model_fallback_start"; from: string; to: string; reason: string; attempt: number }
  | { type: "model_fallback_end"; success: boolean; from?: string; to?: string; finalError?: string };

export type ModelSource = "set" | "cycle" | "restore" | "fallback";

type StateEvent =
  | { type: "queue_update"; steering: string[]; followUp: string[] }
  /** An entry that no message event announces: an extension's, or a `context_edit`. */
  | { type: "entry_appended"; entry: SessionEntry }
  | { type: "session_info_changed"; name?: string }
  | { type: "thinking_level_changed"; level: ThinkingLevel }
  | { type: "model_changed"; model: Model; previousModel?: Model; source: ModelSource }
  /** Something that the user should know and that stops nothing, such as a full disk. */
  | { type: "notice"; notice: Diagnostic };

export type SessionEvent = RunEvent | OutputEvent | RecoveryEvent | CompactionEvent | StateEvent;

type WithoutPartial<Event> = Event extends ContentEvent ? Omit<Event, "partial"> : never;

/** An event as another process gets it. */
export type WireEvent =
  | Exclude<SessionEvent, { type: "message_update" }>
  | { type: "message_update"; usage: Usage; assistantMessageEvent: WithoutPartial<ContentEvent> };

/** Clients rebuild a streaming message from its deltas, so the copies of the whole of it stay behind. */
export function wireEvent(event: SessionEvent): WireEvent {
  if (event.type !== "message_update") return event;
  const { partial: _whole, ...assistantMessageEvent } = event.assistantMessageEvent;
  return { type: event.type, usage: event.message.usage, assistantMessageEvent };
}
