// The two things that a host is connected to: a session, and the interface that a person or a program drives it by.

import type { Model, ThinkingLevel } from "../../providers/model.ts";
import type { FileWriter } from "../../tools/files/writer.ts";
import type { ToolInput, ToolResult } from "../../tools/tool.ts";
import type { EntryDraft } from "../session/entries.ts";
import type { AgentMessage } from "../session/messages.ts";
import type { SessionManager } from "../session/session-manager.ts";
import type { ContextUsage, ExtensionMode, SessionActions, SessionView, SystemPromptOptions } from "./api/context.ts";
import type { CompactionDraft } from "./api/events/session.ts";
import type { ToolPayloads, ToolResults } from "./api/events/tool.ts";
import type { CustomMessageDraft, SendMessageOptions, SendUserMessageOptions, UserContent } from "./api/messages.ts";
import type { NestedCallOptions, ToolInfo } from "./api/tools.ts";
import type { ExtensionUI } from "./api/ui.ts";
import type { Command } from "./commands.ts";

export interface HostedSession extends SessionView {
  readonly sessionManager: SessionManager;
  /** The built-in commands that every mode has. */
  readonly commands: readonly Command[];
  readonly writer: FileWriter;

  isIdle(): boolean;
  waitForIdle(): Promise<void>;
  abort(): void;
  /** The steering and follow-up messages that wait for delivery. */
  pendingMessages(): readonly AgentMessage[];
  sendMessage(message: CustomMessageDraft, options?: SendMessageOptions): Promise<void>;
  sendUserMessage(content: UserContent, options?: SendUserMessageOptions): Promise<void>;
  /** Stores an entry at once, and tells the session's listeners. */
  appendEntry(draft: EntryDraft): void;
  setSessionName(name: string): void;

  getSystemPrompt(): string;
  getSystemPromptOptions(): SystemPromptOptions;
  getContextUsage(): ContextUsage | undefined;
  compact(customInstructions?: string): Promise<CompactionDraft>;
  setModel(model: Model): Promise<void>;
  setThinkingLevel(level: ThinkingLevel): void;

  getActiveTools(): string[];
  setActiveTools(names: readonly string[]): void;
  getAllTools(): ToolInfo[];
  getCallableTools(): ToolInfo[];
  executeTool(parentToolCallId: string, name: string, args: ToolInput, options: NestedCallOptions): Promise<ToolResult>;
  askGuards(call: ToolPayloads["tool_call"]): Promise<ToolResults["tool_call"] | undefined>;
  maskSecrets(text: string): string;
  saveOutput(output: string | Uint8Array, fileExtension: string): Promise<string | undefined>;
}

/** Something that an extension threw, or got wrong, once it was running. */
export interface ExtensionError {
  extensionPath: string;
  /** The event's name, or what else was running, such as "command". */
  event: string;
  error: string;
  /** A bundled plugin refused what the user asked, so the message says all that there is to say. */
  refusal?: true;
}

/** What is left out falls back to that of a program with nobody to ask, which reports on stderr. */
export interface Frontend {
  mode: ExtensionMode;
  ui?: ExtensionUI;
  actions?: SessionActions;
  /** Built-in commands of its own. One with the name of a command of the session's takes that one's place. */
  commands?: readonly Command[];
  /** Where a command's result goes if there is no `ui`. */
  print?(text: string): void;
  /** Called once the agent is idle. */
  shutdown?(): void;
  onError?(error: ExtensionError): void;
}

export function describeExtensionError({ extensionPath, event, error, refusal }: ExtensionError): string {
  return refusal ? error : `Extension ${extensionPath} failed in ${event}: ${error}`;
}
