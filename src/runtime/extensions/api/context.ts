// `ctx`, the second argument of every handler. Its properties are live.

import type { Model, ModelChoice, ThinkingLevel } from "../../../providers/model.ts";
import type { FileChange } from "../../../tools/files/file-change.ts";
import type { ToolInput, ToolResult } from "../../../tools/tool.ts";
import type { ContextFile } from "../../resources/context-files.ts";
import type { Skill } from "../../resources/skills.ts";
import type { BashResult } from "../../session/messages.ts";
import type { ReadonlySessionManager, SessionManager } from "../../session/session-manager.ts";
import type { Tasks } from "../../tasks/api.ts";
import type { ModelRegistry } from "../models/model-registry.ts";
import type { ContextEditor } from "./context-editor.ts";
import type { CompactionDraft } from "./events/session.ts";
import type { CustomMessageDraft, SendMessageOptions, SendUserMessageOptions, UserContent } from "./messages.ts";
import type { ResultPatch } from "./run-result.ts";
import type { ExtensionUI } from "./ui.ts";

export type ExtensionMode = "tui" | "rpc" | "print" | "json";

export interface ContextUsage {
  /** Null until the first answer after a compaction. */
  tokens: number | null;
  /** Given while `tokens` is null. */
  estimatedTokens?: number;
  contextWindow: number;
  percent: number | null;
}

/** What the system prompt is built from. A `before_agent_start` handler may change it in place, for that run. */
export interface SystemPromptOptions {
  cwd: string;
  /** Stands in for the built-in prompt. */
  customPrompt?: string;
  selectedTools: string[];
  promptGuidelines: string[];
  /** Further parts of the prompt, by name. */
  sections: Record<string, string>;
  appendSystemPrompt: string;
  contextFiles: ContextFile[];
  skills: Skill[];
}

export interface CompactOptions {
  customInstructions?: string;
  onComplete?(result: CompactionDraft): void;
  onError?(error: Error): void;
}

// A member of one of these classes needs no more than its implementation in agent/session-adapter.ts. They are classes
// so that their names exist at run time, for `ctx` to forward.

/** The state of a session, as an extension reads it. */
export class SessionView {
  readonly sessionManager!: ReadonlySessionManager;
  readonly model: Model | undefined;
  readonly thinkingLevel!: ThinkingLevel;
  readonly scopedModels!: readonly ModelChoice[];
  /** Aborted with the current run; undefined when there is none. */
  readonly signal: AbortSignal | undefined;
  /** Runs child sessions. */
  readonly tasks!: Tasks;
  readonly contextEditor!: ContextEditor;
}

export class SessionMethods {
  isIdle!: () => boolean;
  hasPendingMessages!: () => boolean;
  abort!: () => void;
  getSystemPrompt!: () => string;
  getContextUsage!: () => ContextUsage | undefined;
  /**
   * Creates, changes and deletes files as `edit` does: all of them or, rejecting, none. Each must still be as `before`
   * says. In a tool, each file also meets the `tool_call` guards, as a `write` would.
   */
  changeFiles!: (changes: readonly FileChange[]) => Promise<void>;
  /** Results and messages are masked for you. Call this before you cut text, log it or send it elsewhere. */
  maskSecrets!: (text: string) => string;
  /** Whether a guard, such as a `Read` rule, keeps this absolute path from the model. */
  isPathHidden!: (path: string) => boolean;
  /** Runs a shell command as the user's `!` does, but adds nothing to the conversation. */
  runCommand!: (command: string, options?: { signal?: AbortSignal | undefined }) => Promise<BashResult>;
  /** Sets part of what the current run reports when it settles, and so the exit code. It does not stop the run. */
  setResult!: (patch: ResultPatch) => void;
}

export interface ExtensionContext extends SessionView, SessionMethods {
  readonly ui: ExtensionUI;
  readonly mode: ExtensionMode;
  /** Whether anybody can answer a dialog. */
  readonly hasUI: boolean;
  readonly cwd: string;
  readonly modelRegistry: ModelRegistry;
  isProjectTrusted(): boolean;
  /** Quits once the agent is idle. */
  shutdown(): void;
  compact(options?: CompactOptions): void;
  /** Runs a tool on behalf of a call, past the same checks and guards. A failure is a result with `isError`. */
  executeTool(name: string, args: ToolInput, options: { parentToolCallId: string }): Promise<ToolResult>;
}

export interface Cancellable {
  cancelled: boolean;
}

export interface ReplacementOptions {
  /** Runs in the new session, after its `session_start`. By then the old `pi` and `ctx` throw on use. */
  withSession?(ctx: ReplacedSessionContext): Promise<void> | void;
}

export interface NewSessionOptions extends ReplacementOptions {
  parentSession?: string;
  /** Fills the new session before it starts. */
  setup?(sessionManager: SessionManager): Promise<void> | void;
}

export interface NavigateOptions {
  summarize?: boolean;
  customInstructions?: string;
  replaceInstructions?: boolean;
  label?: string;
}

/** What only a command may do, since a handler that did it would wait for itself. */
export class SessionActions {
  newSession!: (options?: NewSessionOptions) => Promise<Cancellable>;
  fork!: (entryId: string, options?: ReplacementOptions & { position?: "before" | "at" }) => Promise<Cancellable>;
  switchSession!: (sessionPath: string, options?: ReplacementOptions) => Promise<Cancellable>;
  navigateTree!: (targetId: string, options?: NavigateOptions) => Promise<Cancellable>;
  reload!: () => Promise<void>;
}

export interface ExtensionCommandContext extends ExtensionContext, SessionActions {
  waitForIdle(): Promise<void>;
  getSystemPromptOptions(): SystemPromptOptions;
}

export interface ReplacedSessionContext extends ExtensionCommandContext {
  sendMessage(message: CustomMessageDraft, options?: SendMessageOptions): Promise<void>;
  sendUserMessage(content: UserContent, options?: SendUserMessageOptions): Promise<void>;
}
