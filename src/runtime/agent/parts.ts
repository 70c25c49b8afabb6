// The parts of a session. Each owns its state, and names in its own type the others that it uses.

import type { ToolEnvironment } from "../../tools/environment.ts";
import { Compactor } from "../compaction/compactor.ts";
import { isLeafMarker, type SessionEntry } from "../session/entries.ts";
import { ExtensionLifecycle, type LifecycleConfig, type ShutdownEvent } from "./extension-lifecycle.ts";
import { Inbox } from "./inbox.ts";
import { type InitialSelection, ModelSelection } from "./model-selection.ts";
import { PromptBuilder } from "./prompt/prompt-builder.ts";
import { Fallback } from "./run/fallback.ts";
import { MessageQueues } from "./run/queues.ts";
import { Recorder } from "./run/recorder.ts";
import { Recovery } from "./run/recovery.ts";
import { RunMeter } from "./run/run-meter.ts";
import { Runner } from "./run/runner.ts";
import { type ScopeConfig, SessionScope } from "./scope.ts";
import { createToolEnvironment } from "./tools/tool-environment.ts";
import { ToolExecutor } from "./tools/tool-executor.ts";
import type { ToolChoice } from "./tools/tool-policy.ts";
import { ToolRegistry } from "./tools/tool-registry.ts";
import { UserShell } from "./user-shell.ts";

export interface PartsConfig extends ScopeConfig, LifecycleConfig {
  selection: InitialSelection;
  toolChoice: ToolChoice;
  /** Take the place of the setting. */
  fallbackModels?: readonly string[];
}

export class SessionParts extends SessionScope {
  readonly extensions: ExtensionLifecycle;
  readonly selection: ModelSelection;
  readonly fallback: Fallback;
  readonly registry: ToolRegistry;
  readonly environment: ToolEnvironment = createToolEnvironment(this);
  readonly executor: ToolExecutor = new ToolExecutor(this);
  readonly promptBuilder: PromptBuilder = new PromptBuilder(this);
  readonly compactor: Compactor = new Compactor(this);
  readonly recorder = new Recorder(this);
  readonly queues = new MessageQueues(this);
  readonly meter = new RunMeter(this);
  readonly recovery: Recovery = new Recovery(this);
  readonly runner: Runner = new Runner(this);
  readonly inbox: Inbox = new Inbox(this);
  readonly shell: UserShell = new UserShell(this);
  /** The log may outlive the session. */
  private readonly subscriptions = [
    this.log.onAppend((entry) => this.meter.count(entry)),
    this.log.onAppend((entry) => isBookkeeping(entry) && this.announce({ type: "entry_appended", entry })),
    this.log.onSaveError((notice) => this.announce({ type: "notice", notice })),
  ];

  constructor(config: PartsConfig) {
    super(config);
    this.extensions = new ExtensionLifecycle(this, config);
    this.selection = new ModelSelection(this, config.selection);
    this.fallback = new Fallback(this, config.fallbackModels);
    this.registry = new ToolRegistry(this, config.toolChoice);
  }

  /** Stops the work in hand. Queued messages are held until the next prompt. */
  abort(): Promise<void> {
    this.inbox.abort();
    this.runner.abort();
    return this.runner.waitForIdle();
  }

  async shutDown(event: ShutdownEvent): Promise<void> {
    this.runner.isClosed = true;
    await Promise.all([this.abort(), this.shell.close()]);
    await this.extensions.shutDown(event);
    this.fallback.recordDisplaced();
    this.log.close();
    for (const unsubscribe of this.subscriptions) unsubscribe();
  }
}

/** Whether `entry_appended` is the only event that tells of it. */
export function isBookkeeping(entry: SessionEntry): boolean {
  return entry.type === "context_edit" || entry.type === "usage" || (entry.type === "custom" && !isLeafMarker(entry));
}
