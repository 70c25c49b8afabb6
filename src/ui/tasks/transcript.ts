import { existsSync } from "node:fs";
import { textOf, toolCallsOf } from "../../providers/messages.ts";
import type { AgentMessage } from "../../runtime/session/messages.ts";
import { SessionManager } from "../../runtime/session/session-manager.ts";
import { describeCall } from "../../runtime/tasks/activity.ts";

const RESULT_PREVIEW_LENGTH = 200;

export interface TranscriptItem {
  speaker: "user" | "agent" | "call" | "result" | "error";
  text: string;
}

/** A stored conversation. It may be in use by another process. */
export async function readSessionMessages(file: string): Promise<readonly AgentMessage[]> {
  return existsSync(file) ? SessionManager.open(file).context.messages : [];
}

/** A stored conversation in brief: what was said whole, and a line for each tool call and result. */
export async function readTranscript(file: string): Promise<TranscriptItem[]> {
  return (await readSessionMessages(file)).flatMap(itemsOf);
}

function itemsOf(message: AgentMessage): TranscriptItem[] {
  switch (message.role) {
    case "user":
    case "custom":
      return [{ speaker: "user", text: textOf(message.content) }];
    case "assistant": {
      const calls = toolCallsOf(message).map((call) => describeCall(call.name, call.arguments));
      const items: TranscriptItem[] = [
        { speaker: "agent", text: textOf(message.content).trim() },
        ...calls.map((text) => ({ speaker: "call", text }) as const),
        { speaker: "error", text: message.errorMessage ?? "" },
      ];
      return items.filter(({ text }) => text);
    }
    case "toolResult": {
      const text = textOf(message.content).slice(0, RESULT_PREVIEW_LENGTH).replace(/\s+/g, " ");
      return [{ speaker: message.isError ? "error" : "result", text }];
    }
    default:
      return [];
  }
}
