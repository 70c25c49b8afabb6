// The session as its extensions reach it. agent/session-adapter.ts implements it.

import type { FileWriter } from "../../tools/files/writer.ts";
import type { ToolInput, ToolResult } from "../../tools/tool.ts";
import type { EntryDraft } from "../session/entries.ts";
import type { AgentMessage } from "../session/messages.ts";
import type { SessionManager } from "../session/session-manager.ts";
import type { ExtensionContext, ReplacedSessionContext } from "./api/context.ts";
import type { CompactionDraft } from "./api/events/session.ts";
import type { SessionControls } from "./api/extension-api.ts";
import type { ExtensionToolContext, NestedCallOptions } from "./api/tools.ts";
import type { Command } from "./commands.ts";

/** The members of `pi` and of `ctx` that are the session's own, and are passed straight to it. */
export const PI_METHODS = [
  "appendEntry",
  "appendUsage",
  "setLabel",
  "getSessionName",
  "setSessionName",
  "getActiveTools",
  "setActiveTools",
  "getAllTools",
  "getCommands",
  "setModel",
  "getThinkingLevel",
  "setThinkingLevel",
] as const;
export const CTX_METHODS = [
  "isIdle",
  "hasPendingMessages",
  "abort",
  "getContextUsage",
  "isPathHidden",
  "maskSecrets",
  "runCommand",
  "setResult",
  "changeFiles",
] as const;
export const CTX_PROPERTIES = [
  "sessionManager",
  "model",
  "thinkingLevel",
  "scopedModels",
  "signal",
  "tasks",
  "contextEditor",
] as const;

export interface ExtensionSession
  extends Pick<SessionControls, (typeof PI_METHODS)[number]>,
    Pick<ExtensionContext, (typeof CTX_METHODS | typeof CTX_PROPERTIES)[number] | "getSystemPrompt">,
    Pick<ExtensionToolContext, "tools" | "saveOutput">,
    Pick<ReplacedSessionContext, "sendMessage" | "sendUserMessage" | "waitForIdle" | "getSystemPromptOptions"> {
  readonly sessionManager: SessionManager;
  /** The built-in commands that every mode has. */
  readonly commands: readonly Command[];
  readonly writer: FileWriter;
  /** The steering and follow-up messages that wait for delivery. */
  pendingMessages(): readonly AgentMessage[];
  /** Stores an entry at once, and tells the session's listeners. */
  append(draft: EntryDraft): void;
  compact(customInstructions?: string): Promise<CompactionDraft>;
  executeTool(parentToolCallId: string, name: string, args: ToolInput, options: NestedCallOptions): Promise<ToolResult>;
}
