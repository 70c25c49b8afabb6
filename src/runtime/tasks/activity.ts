import type { ToolInput } from "../../tools/tool.ts";
import type { SessionEvent } from "../agent/events.ts";

const SUBJECT_LENGTH = 120;

/** A few words on what a session is doing after `event`; undefined if that has not changed. */
export function activityAfter(event: SessionEvent): string | undefined {
  switch (event.type) {
    case "turn_start":
      return "thinking";
    case "message_update":
      return event.assistantMessageEvent.type === "text_start" ? "writing" : undefined;
    case "tool_execution_start":
      return describeCall(event.toolName, event.args);
    case "auto_retry_start":
      return `waiting to retry (${event.attempt} of ${event.maxAttempts})`;
    case "model_fallback_start":
      return `falling back to ${event.to}`;
    case "agent_settled":
      return "idle";
    default:
      return undefined;
  }
}

/** A tool's name, and the first text among its arguments, which is mostly the path or the command. */
export function describeCall(toolName: string, args: ToolInput): string {
  const subject = Object.values(args)
    .flat()
    .find((value) => typeof value === "string");
  return subject ? `${toolName} ${subject.slice(0, SUBJECT_LENGTH).split("\n", 1)[0]}` : toolName;
}
