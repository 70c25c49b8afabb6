import type { Unsubscribe } from "../../platform/emitter.ts";
import { type Diagnostic, UserError } from "../../platform/errors.ts";
import type { SecretMasker } from "../../platform/secrets/masker.ts";
import { type ImageContent, textOf } from "../../providers/messages.ts";
import type { Model, ModelChoice, ThinkingLevel } from "../../providers/model.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import type { ToolInput } from "../../tools/tool.ts";
import type { CompactionResult } from "../compaction/types.ts";
import type { SettingsManager } from "../config/settings-manager.ts";
import type { ContextUsage, NavigateOptions } from "../extensions/api/context.ts";
import type {
  CustomMessageDraft,
  SendMessageOptions,
  SendUserMessageOptions,
  UserContent,
} from "../extensions/api/messages.ts";
import type { ToolInfo } from "../extensions/api/tools.ts";
import type { Command } from "../extensions/commands.ts";
import type { Frontend } from "../extensions/frontend.ts";
import type { ExtensionHost } from "../extensions/host.ts";
import type { ResourceLoader } from "../resources/resource-loader.ts";
import { exportHtml, exportJsonl } from "../session/export/export-session.ts";
import type { AgentMessage, BashResult } from "../session/messages.ts";
import type { SessionManager } from "../session/session-manager.ts";
import type { SessionTotals } from "../session/totals.ts";
import type { Tasks } from "../tasks/api.ts";
import type { SessionEvent } from "./events.ts";
import type { ShutdownEvent } from "./extension-lifecycle.ts";
import type { Disposition, InputSource, PromptOptions } from "./inbox.ts";
import type { ChangeOptions, CycleResult } from "./model-selection.ts";
import type { NavigationResult } from "./navigate-tree.ts";
import { type PartsConfig, SessionParts } from "./parts.ts";
import type { Outcome } from "./run/loop.ts";
import type { MessageQueues, QueueContents } from "./run/queues.ts";
import { createSessionAdapter } from "./session-adapter.ts";
import { infoOf } from "./tools/tool-registry.ts";
import type { BashOptions } from "./user-shell.ts";

export interface AgentSessionConfig extends PartsConfig {
  createTasks(parent: AgentSession): Tasks;
  createCommands(session: AgentSession): Command[];
  /** What came up while the session was being made. */
  notices: readonly Diagnostic[];
}

export interface SessionStats extends SessionTotals {
  sessionFile?: string;
  sessionId: string;
  contextUsage?: ContextUsage;
}

export type AgentState = Pick<AgentSession, "model" | "thinkingLevel" | "systemPrompt" | "messages" | "isStreaming"> & {
  tools: ToolInfo[];
};

/** One conversation with the agent. The terminal interface, print, RPC, ACP and the SDK all drive one of these. */
export class AgentSession {
  readonly cwd: string;
  readonly agentDir: string;
  readonly sessionManager: SessionManager;
  readonly settingsManager: SettingsManager;
  readonly modelRuntime: ModelRuntime;
  readonly resourceLoader: ResourceLoader;
  readonly tasks: Tasks;
  readonly #parts: SessionParts;
  readonly #notices: readonly Diagnostic[];
  #manualCompaction: Promise<CompactionResult> | undefined;
  #disposed: Promise<void> | undefined;

  constructor(config: AgentSessionConfig) {
    this.cwd = config.cwd;
    this.agentDir = config.agentDir;
    this.sessionManager = config.log;
    this.settingsManager = config.settings;
    this.modelRuntime = config.models;
    this.resourceLoader = config.resources;
    this.#parts = new SessionParts(config);
    this.#notices = config.notices;
    this.tasks = config.createTasks(this);
    this.#parts.extensions.connect(createSessionAdapter(this.#parts, this, config.createCommands(this)));
    if (config.log.getLeafId() === null) this.#parts.selection.record();
  }

  /** What a listener throws is announced as a `notice`. */
  subscribe(listener: (event: SessionEvent) => void): Unsubscribe {
    return this.#parts.subscribe(listener);
  }

  /** While `wait` gives a promise, the model's stream is not read. A listener that cannot keep up uses this. */
  paceBy(wait: () => Promise<void> | undefined): void {
    this.#parts.pace = wait;
  }

  // Prompting

  /** Resolves once the agent has settled. A failed request does not reject: it is an answer with a stop reason. */
  async prompt(text: string, options?: PromptOptions): Promise<void> {
    await this.#parts.extensions.start();
    return this.#parts.inbox.prompt(text, options);
  }

  /** Queues a message for when this turn's tools have finished. */
  async steer(text: string, images?: readonly ImageContent[], source?: InputSource): Promise<Disposition> {
    await this.#parts.extensions.start();
    return this.#parts.inbox.enqueue("steer", text, { images, source });
  }

  /** Queues a message for when the agent would stop. */
  async followUp(text: string, images?: readonly ImageContent[], source?: InputSource): Promise<Disposition> {
    await this.#parts.extensions.start();
    return this.#parts.inbox.enqueue("followUp", text, { images, source });
  }

  async sendUserMessage(content: UserContent, options?: SendUserMessageOptions): Promise<void> {
    await this.#parts.extensions.start();
    return this.#parts.inbox.sendUserMessage(content, options);
  }

  async sendCustomMessage(message: CustomMessageDraft, options?: SendMessageOptions): Promise<void> {
    await this.#parts.extensions.start();
    return this.#parts.inbox.sendCustomMessage(message, options);
  }

  /** Stops the work in hand. Queued messages are held until the next prompt. */
  abort(): Promise<void> {
    return this.#parts.abort();
  }

  abortRetry(): void {
    this.#parts.recovery.cancelRetry();
  }

  waitForIdle(): Promise<void> {
    return this.#parts.runner.waitForIdle();
  }

  /** Also waits for what extensions are doing in the background, such as subagents, and for the runs that they start. */
  async waitForBackgroundWork(): Promise<void> {
    do {
      await this.extensionHost.background.settled();
      await this.waitForIdle();
    } while (this.extensionHost.background.pending);
  }

  get isStreaming(): boolean {
    return this.#parts.runner.isRunning;
  }

  /** Neither running, nor compacting, nor summarizing a branch. */
  get isIdle(): boolean {
    return this.#parts.runner.isIdle;
  }

  get isRetrying(): boolean {
    return this.#parts.recovery.isRetrying;
  }

  get lastOutcome(): Outcome | undefined {
    return this.#parts.runner.lastOutcome;
  }

  // The queue

  get queue(): QueueContents & { held: boolean } {
    return { ...this.#parts.queues.contents, held: this.#parts.queues.isHolding };
  }

  get pendingMessageCount(): number {
    return this.#parts.queues.messages.filter(({ role }) => role === "user").length;
  }

  clearQueue(): ReturnType<MessageQueues["clear"]> {
    return this.#parts.queues.clear();
  }

  pauseQueue(): void {
    this.#parts.queues.pause();
  }

  /** Lets held messages go, starting a run if need be. Returns whether there were any. */
  resumeQueue(): boolean {
    const released = this.#parts.queues.release();
    this.#parts.runner.startQueued();
    return released;
  }

  // The model

  get model(): Model | undefined {
    return this.#parts.selection.model;
  }

  /** What a session that follows this one starts with. */
  get modelChoice(): ModelChoice | undefined {
    return this.#parts.fallback.displaced ?? this.#parts.selection.choice;
  }

  get scopedModels(): readonly ModelChoice[] {
    return this.#parts.selection.scopedModels;
  }

  setScopedModels(models: readonly ModelChoice[]): void {
    this.#parts.selection.scopedModels = models;
  }

  setModel(model: Model, options?: ChangeOptions): Promise<void> {
    return this.#parts.selection.setModel(model, options);
  }

  cycleModel(direction?: "forward" | "backward"): Promise<CycleResult | undefined> {
    return this.#parts.selection.cycleModel(direction);
  }

  get thinkingLevel(): ThinkingLevel {
    return this.#parts.selection.thinkingLevel;
  }

  getAvailableThinkingLevels(): ThinkingLevel[] {
    return this.#parts.selection.thinkingLevels;
  }

  setThinkingLevel(level: ThinkingLevel, options?: ChangeOptions): Promise<void> {
    return this.#parts.selection.setThinkingLevel(level, options);
  }

  cycleThinkingLevel(): ThinkingLevel | undefined {
    return this.#parts.selection.cycleThinkingLevel();
  }

  // Tools

  getActiveToolNames(): string[] {
    return this.#parts.registry.active.map(({ name }) => name);
  }

  /** Every tool that this session is allowed, on or off. */
  getAllTools(): ToolInfo[] {
    return this.#parts.registry.all.map(infoOf);
  }

  /** The files and folders that a call names. */
  getToolPaths(toolName: string, args: ToolInput): readonly string[] {
    return this.#parts.registry.pathsOf(toolName, args);
  }

  setActiveToolsByName(names: readonly string[]): void {
    this.#parts.registry.setActive(names);
  }

  /** Whether the session's tool options admit a name. */
  isToolAllowed(name: string): boolean {
    return this.#parts.registry.policy.allows(name);
  }

  /** The names in the tool options that no tool has. */
  get unknownToolNames(): string[] {
    return this.#parts.registry.unknownNames;
  }

  async executeBash(command: string, onChunk?: (delta: string) => void, options?: BashOptions): Promise<BashResult> {
    this.#parts.runner.requireOpen();
    return this.#parts.shell.execute(command, { ...options, onChunk });
  }

  abortBash(id?: string): void {
    this.#parts.shell.abort(id);
  }

  get isBashRunning(): boolean {
    return this.#parts.shell.running.size > 0;
  }

  // The conversation

  get sessionId(): string {
    return this.sessionManager.getSessionId();
  }

  get sessionFile(): string | undefined {
    return this.sessionManager.getSessionFile();
  }

  get sessionName(): string | undefined {
    return this.sessionManager.getSessionName();
  }

  setSessionName(name: string): void {
    this.sessionManager.appendSessionInfo(name);
    void this.#parts.publish({ type: "session_info_changed", name: this.sessionName });
  }

  /** What the model sees. */
  get messages(): AgentMessage[] {
    return [...this.sessionManager.context.messages];
  }

  get systemPrompt(): string {
    return this.#parts.promptBuilder.systemPrompt;
  }

  get state(): AgentState {
    const { model, thinkingLevel, systemPrompt, messages, isStreaming } = this;
    const tools = this.#parts.registry.active.map(infoOf);
    return { model, thinkingLevel, systemPrompt, tools, messages, isStreaming };
  }

  /** pi keeps these on an object of their own. */
  get agent(): Pick<AgentSession, "state" | "subscribe" | "abort" | "waitForIdle"> {
    return this;
  }

  getLastAssistantText(): string | undefined {
    const answers = this.messages.filter((message) => message.role === "assistant");
    return textOf(answers.findLast(({ content }) => content.length > 0)?.content ?? "") || undefined;
  }

  getContextUsage(): ContextUsage | undefined {
    return this.#parts.compactor.contextUsage();
  }

  getSessionStats(): SessionStats {
    const { sessionFile, sessionId, sessionManager } = this;
    return { sessionFile, sessionId, ...structuredClone(sessionManager.totals), contextUsage: this.getContextUsage() };
  }

  /** Stops any run first. `focus` says what matters most. A call made before this one has ended shares its result. */
  compact(focus?: string): Promise<CompactionResult> {
    const { runner, compactor } = this.#parts;
    this.#manualCompaction ??= runner
      .runExclusive((signal) => compactor.compact(focus, signal))
      .finally(() => {
        this.#manualCompaction = undefined;
      });
    return this.#manualCompaction;
  }

  abortCompaction(): void {
    this.#parts.compactor.abort();
  }

  get isCompacting(): boolean {
    return this.#parts.compactor.isCompacting;
  }

  /** Stops any run first. */
  navigateTree(targetId: string, options: NavigateOptions = {}): Promise<NavigationResult> {
    return this.#parts.runner.runExclusive(async (signal) => {
      const { navigateTree } = await import("./navigate-tree.ts");
      return navigateTree(this.#parts, targetId, options, signal);
    });
  }

  get secrets(): SecretMasker {
    return this.#parts.secrets;
  }

  /** Returns the path that was written. */
  exportToHtml(outputPath?: string): Promise<string> {
    return exportHtml(this.sessionManager, this.secrets, outputPath);
  }

  exportToJsonl(outputPath?: string): string {
    return exportJsonl(this.sessionManager, this.secrets, outputPath);
  }

  // Extensions, and the session's life

  /** A reload replaces it. */
  get extensionHost(): ExtensionHost {
    return this.#parts.host;
  }

  /** Called on each reload, before the new extensions start. */
  onExtensionsReplaced(listener: (host: ExtensionHost) => void): Unsubscribe {
    return this.#parts.extensions.replaced.subscribe(listener);
  }

  /** What was left out or repaired while loading. An error is something whose absence could be unsafe. */
  get diagnostics(): Diagnostic[] {
    const { settingsManager, modelRuntime, resourceLoader, extensionHost, sessionManager } = this;
    const sources = [settingsManager, modelRuntime, resourceLoader.current, extensionHost, sessionManager];
    return [...sources.flatMap((source) => source.diagnostics), ...this.#notices];
  }

  /** Connects extensions to an interface, and raises `session_start`. Without this, the first prompt raises it. */
  bindExtensions(frontend: Partial<Frontend> = {}): Promise<void> {
    return this.#parts.extensions.attach({ mode: "print", ...frontend });
  }

  /** Reads settings, resources, extensions and models again. */
  async reload(): Promise<void> {
    if (this.isStreaming) throw new UserError("The agent is working. Wait for it, or stop it, and then reload.");
    await this.#parts.runner.runExclusive(() => this.#parts.extensions.reload());
    this.modelRuntime.reload();
  }

  /** Stops all work, shuts the extensions down and frees the session's file. */
  dispose(event: ShutdownEvent = { reason: "quit" }): Promise<void> {
    this.#disposed ??= this.#parts.shutDown(event);
    return this.#disposed;
  }
}
