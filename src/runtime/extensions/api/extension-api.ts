// `pi`, the argument of an extension's factory. docs/extensions.md is the guide to it.

import type { ZodType } from "zod";
import type { Unsubscribe } from "../../../platform/emitter.ts";
import type { JsonObject } from "../../../platform/json-file.ts";
import type { ProviderRegistration } from "../../../providers/catalog/provider-config.ts";
import type { Model, ThinkingLevel } from "../../../providers/model.ts";
import type { ShellWrapper } from "../../../tools/shell/operations.ts";
import type { SchemeHandler } from "../../../tools/targets/scheme-router.ts";
import type { Settings } from "../../config/settings.ts";
import type { SectionOptions } from "../../config/settings-section.ts";
import type { ContextFile } from "../../resources/context-files.ts";
import type { Skill } from "../../resources/skills.ts";
import type { SourceInfo } from "../../resources/source-info.ts";
import type { EntryLink, UsageEntry } from "../../session/entries.ts";
import type { ChildInfo } from "../../tasks/api.ts";
import type { SharedKind } from "../session-singletons.ts";
import type { AutocompleteItem } from "./components.ts";
import type { ExtensionCommandContext, ExtensionContext } from "./context.ts";
import type { RegisteredMcpServer } from "./events/session.ts";
import type { EventHandler, EventType } from "./events.ts";
import type { CustomMessageDraft, SendMessageOptions, SendUserMessageOptions, UserContent } from "./messages.ts";
import type * as renderers from "./renderers.ts";
import type { ParameterSchema, ToolDefinition, ToolInfo, ToolNamespace } from "./tools.ts";

/** An extension's default export. It runs once for each session, so keep a session's state inside it. */
export type ExtensionFactory = (pi: ExtensionAPI) => unknown;

export interface CommandDefinition {
  description?: string;
  handler(args: string, ctx: ExtensionCommandContext): unknown;
  getArgumentCompletions?(prefix: string): AutocompleteItem[] | null | Promise<AutocompleteItem[] | null>;
}

export interface CommandInfo {
  name: string;
  description?: string;
  source: "extension" | "prompt" | "skill";
  sourceInfo: SourceInfo;
}

export interface ShortcutDefinition {
  description?: string;
  handler(ctx: ExtensionContext): unknown;
}

export type FlagValue = boolean | string;

export interface FlagDefinition {
  type: "boolean" | "string";
  default?: FlagValue;
  description?: string;
  /** Given a string value before any work starts. It throws to refuse the command line. */
  check?(value: string): void;
}

export interface PendingNamespace {
  namespace: ToolNamespace;
  ready: Promise<unknown>;
}

export interface ExecOptions {
  cwd?: string;
  signal?: AbortSignal;
  /** Milliseconds. */
  timeout?: number;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  code: number;
  killed: boolean;
}

/** Carries messages between the extensions of one session. */
export interface EventBus {
  on(channel: string, listener: (data: unknown) => unknown): Unsubscribe;
  emit(channel: string, data?: unknown): void;
}

/** Adds to the agent. Each works in the factory and at any time after it. */
export interface Registrations {
  on<Type extends EventType>(type: Type, handler: EventHandler<Type>): Unsubscribe;
  /** A second tool of the same name replaces the first. */
  registerTool<Schema extends ParameterSchema, Details = unknown>(tool: ToolDefinition<Schema, Details>): void;
  unregisterTool(name: string): void;
  /** Says that the tools of a namespace are on their way, until `ready` settles. */
  registerPendingNamespace(namespace: ToolNamespace, ready: Promise<unknown>): void;
  getPendingNamespaces(): PendingNamespace[];
  registerCommand(name: string, command: CommandDefinition): void;
  unregisterCommand(name: string): void;
  registerShortcut(key: string, shortcut: ShortcutDefinition): void;
  registerFlag(name: string, flag: FlagDefinition): void;
  /** The value of one of this extension's flags. In the factory it is still the default. */
  getFlag(name: string): FlagValue | undefined;
  /** Gives a key of settings.json a schema. Returns a function that reads the checked value in force. */
  registerSettings<Value>(key: string, schema: ZodType<Value>, options?: SectionOptions): () => Value;
  registerMessageRenderer<Details = unknown>(customType: string, renderer: renderers.MessageRenderer<Details>): void;
  registerEntryRenderer<Data = unknown>(customType: string, renderer: renderers.EntryRenderer<Data>): void;
  registerToolRenderer(resolver: renderers.ToolRendererResolver): void;
  /** An extension has one. By default it is given the user's messages, and the model's answers and thinking. */
  registerMarkdownTransformer(
    transform: renderers.MarkdownTransformer,
    options?: { messageTypes?: readonly renderers.MarkdownSurface[] },
  ): void;
  registerProvider(name: string, config: ProviderRegistration): void;
  unregisterProvider(name: string): void;
  registerMcpServer(name: string, config: JsonObject): void;
  unregisterMcpServer(name: string): void;
  /** The servers that any extension has registered. */
  getMcpServers(): RegisteredMcpServer[];
  /** Lets `read` and `search` open `<scheme>://` addresses. */
  registerResourceScheme(scheme: string, handler: SchemeHandler): void;
  /** Has a credential masked wherever secrets are. */
  registerSecret(secret: string): void;
  /** Has every shell command run through what `wrapper` returns: the model's, the user's and `ctx.runCommand`'s. */
  wrapShell(wrapper: ShellWrapper): void;
  /** Leaves absolute paths out of searches, listings and `replace all`. A call that names one is for `tool_call`. */
  hidePaths(isHidden: (path: string) => boolean): void;
}

export interface ConfigDirs {
  readonly cwd: string;
  /** The user's folder, to write to. */
  readonly agentDir: string;
  /** The user's folders to read, strongest first. */
  readonly agentDirs: readonly string[];
  /** The project's folders to read, strongest first. Empty unless the project is trusted. */
  readonly projectDirs: readonly string[];
}

/** Where the extension is running. Each works in the factory too. */
export interface ExtensionEnvironment extends ConfigDirs {
  /** Set in a child session. */
  readonly child: ChildInfo | undefined;
  /** The one instance of a class that a session shares with all its children. `create` makes it on first use. */
  shared<Value>(kind: SharedKind<Value>, create: () => Value): Value;
  /** If an extension started this session: the `shared` instance of that extension's session, then of its caller. */
  inherited<Value>(kind: SharedKind<Value>, create: () => Value): Value[];
  isProjectTrusted(): boolean;
  /** A copy of the settings in force, with the keys that only extensions know. */
  getSettings(): Settings & JsonObject;
  getSkills(): readonly Skill[];
  /** Undefined where they are turned off, as by `--no-context-files`. */
  getContextFiles(): readonly ContextFile[] | undefined;
  /** The files of a kind that `contributes.resources` names, as the disk has them now, strongest first. */
  getResourcePaths(kind: string): readonly SourceInfo[];
  /** `getResourcePaths("workflows")`. */
  getWorkflowPaths(): readonly SourceInfo[];
  /** Imports a user's file as an extension is imported. `fresh` reads it and its imports again. */
  importModule(path: string, options?: { fresh?: boolean }): Promise<Record<string, unknown>>;
  /** Runs a program without a shell. It never rejects. */
  exec(command: string, args?: readonly string[], options?: ExecOptions): Promise<ExecResult>;
  /** Tells the user of something that was skipped: as a notice, or on stderr where there is no interface. */
  warn(message: string): void;
  /** Print and JSON modes wait for `work`, and for any run that it starts, before they exit. */
  keepAlive(work: Promise<unknown>): void;
  readonly events: EventBus;
}

/**
 * Acts on the session, and so throws in the factory, when there is none yet. It is a class so that its names exist at
 * run time: `pi` forwards each to agent/session-adapter.ts.
 */
export class SessionControls {
  /** Stores state in the session, hidden from the model. */
  appendEntry!: (customType: string, data?: unknown) => void;
  /** Counts spending that no message of this session carries. */
  appendUsage!: (record: Omit<UsageEntry, "type" | keyof EntryLink>) => void;
  setLabel!: (entryId: string, label?: string) => void;
  getSessionName!: () => string | undefined;
  setSessionName!: (name: string) => void;
  getActiveTools!: () => string[];
  setActiveTools!: (names: readonly string[]) => void;
  getAllTools!: () => ToolInfo[];
  getCommands!: () => CommandInfo[];
  /** False if there are no credentials for the model. */
  setModel!: (model: Model) => Promise<boolean>;
  getThinkingLevel!: () => ThinkingLevel;
  setThinkingLevel!: (level: ThinkingLevel) => void;
}

export interface ExtensionAPI extends Registrations, ExtensionEnvironment, SessionControls {
  sendMessage<Details = unknown>(message: CustomMessageDraft<Details>, options?: SendMessageOptions): void;
  sendMessages(messages: readonly CustomMessageDraft[], options?: SendMessageOptions): void;
  sendUserMessage(content: UserContent, options?: SendUserMessageOptions): void;
}
