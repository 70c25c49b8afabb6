// The session as its extensions reach it. agent/session-adapter.ts implements it.

import type { ToolEnvironment } from "../../tools/environment.ts";
import type { Tool, ToolInput, ToolResult } from "../../tools/tool.ts";
import type { EntryDraft } from "../session/entries.ts";
import type { AgentMessage } from "../session/messages.ts";
import type { SessionManager } from "../session/session-manager.ts";
import type { ReplacedSessionContext, SessionMethods, SessionView } from "./api/context.ts";
import type { CompactionDraft } from "./api/events/session.ts";
import type { SessionControls } from "./api/extension-api.ts";
import type { ExtensionToolContext, NestedCallOptions } from "./api/tools.ts";
import type { Command } from "./commands.ts";

export interface ExtensionSession
  extends SessionControls,
    SessionView,
    SessionMethods,
    Pick<ExtensionToolContext, "tools" | "saveOutput">,
    Pick<ReplacedSessionContext, "sendMessage" | "sendUserMessage" | "waitForIdle" | "getSystemPromptOptions"> {
  readonly sessionManager: SessionManager;
  /** The built-in commands that every mode has. */
  readonly commands: readonly Command[];
  readonly environment: ToolEnvironment;
  /** The steering and follow-up messages that wait for delivery. */
  pendingMessages(): readonly AgentMessage[];
  /** Stores an entry at once, and tells the session's listeners. */
  append(draft: EntryDraft): void;
  compact(customInstructions?: string): Promise<CompactionDraft>;
  /** Runs the session's tool of that name, or else `options.tool` as if it were the session's. */
  executeTool(
    parentToolCallId: string,
    name: string,
    args: ToolInput,
    options: NestedCallOptions & { tool?: Tool },
  ): Promise<ToolResult>;
}
