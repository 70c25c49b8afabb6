// Puts the parts of a session together. Each owns its state; `AgentSession` only delegates to them.

import type { Unsubscribe } from "../../platform/emitter.ts";
import { SecretMasker } from "../../platform/secrets/masker.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import { Compactor } from "../compaction/compactor.ts";
import type { CompactionPorts } from "../compaction/ports.ts";
import { isLeafMarker, type SessionEntry } from "../session/entries.ts";
import type { SessionManager } from "../session/session-manager.ts";
import { EventStream } from "./event-stream.ts";
import type { SessionEvent } from "./events.ts";
import { ExtensionLifecycle, type LifecycleParts } from "./extension-lifecycle.ts";
import { Inbox } from "./inbox.ts";
import { type InitialSelection, ModelSelection } from "./model-selection.ts";
import { PromptBuilder } from "./prompt/prompt-builder.ts";
import { Fallback } from "./run/fallback.ts";
import { MessageQueues } from "./run/queues.ts";
import { Recorder } from "./run/recorder.ts";
import { Recovery } from "./run/recovery.ts";
import { Reprompt } from "./run/reprompt.ts";
import { Retry } from "./run/retry.ts";
import { Runner } from "./run/runner.ts";
import type { SessionScope } from "./scope.ts";
import type { ToolChoice } from "./tools/tool-policy.ts";
import { createToolbox, type Toolbox } from "./tools/toolbox.ts";
import { UserShell } from "./user-shell.ts";

export interface PartsConfig extends LifecycleParts {
  agentDir: string;
  models: ModelRuntime;
  log: SessionManager;
  selection: InitialSelection;
  toolChoice: ToolChoice;
  /** Take the place of the setting. */
  fallbackModels?: readonly string[];
}

export interface SessionParts {
  scope: SessionScope;
  events: EventStream;
  extensions: ExtensionLifecycle;
  selection: ModelSelection;
  tools: Toolbox;
  promptBuilder: PromptBuilder;
  compactor: Compactor;
  compactionPorts: CompactionPorts;
  queues: MessageQueues;
  retry: Retry;
  fallback: Fallback;
  runner: Runner;
  inbox: Inbox;
  shell: UserShell;
  /** To the log, which may outlive the session. */
  subscriptions: Unsubscribe[];
}

export function assembleParts(config: PartsConfig): SessionParts {
  const { cwd, agentDir, settings, models, resources, log } = config;
  const events = new EventStream();
  const announce = (event: SessionEvent): void => events.emit(event);
  const extensions = new ExtensionLifecycle(config);
  const scope: SessionScope = {
    cwd,
    agentDir,
    settings,
    models,
    resources,
    log,
    secrets: new SecretMasker({
      cwd,
      agentDir: config.agentDir,
      held: () => [...models.secrets(), ...extensions.host.registry.secrets],
      exempt: () => settings.values.secrets.exempt,
    }),
    announce,
    async publish(event) {
      if (extensions.host.has(event.type)) await extensions.host.emit(event);
      announce(event);
    },
    get host() {
      return extensions.host;
    },
  };
  const subscriptions = [
    log.onAppend((entry) => isBookkeeping(entry) && announce({ type: "entry_appended", entry })),
    log.onSaveError((notice) => announce({ type: "notice", notice })),
  ];

  const selection = new ModelSelection(scope, config.selection);
  const recorder = new Recorder(scope);
  const queues = new MessageQueues(scope);
  const tools = createToolbox(scope, {
    choice: config.toolChoice,
    selection,
    recorder,
    frontend: () => extensions.frontend,
  });
  const promptBuilder = new PromptBuilder(scope, tools.registry);

  const compactionPorts: CompactionPorts = {
    session: log,
    models: {
      // An older session may hold secrets that were never masked.
      complete: (model, context, options) => models.complete(model, scope.secrets.mask(context), options),
      resolve: (pattern) => models.resolve(pattern),
    },
    hooks: () => extensions.host,
    settings: () => settings.values,
    model: () => selection.model,
    thinkingLevel: () => selection.thinkingLevel,
    emit: announce,
  };
  const compactor = new Compactor(compactionPorts);
  const retry = new Retry(scope);
  const fallback = new Fallback(scope, selection, config.fallbackModels);
  const recovery = new Recovery(compactor, new Reprompt(scope), retry, fallback);
  const compactsAhead = (): boolean => extensions.frontend?.ui !== undefined;

  const runner = new Runner(scope, {
    selection,
    promptBuilder,
    compactor,
    recorder,
    queues,
    executor: tools.executor,
    recovery,
    compactsAhead,
  });
  const inbox = new Inbox(scope, { selection, queues, runner, recorder });
  const shell = new UserShell(scope, tools.environment, (message) => inbox.note(message));
  return {
    scope,
    events,
    extensions,
    selection,
    tools,
    promptBuilder,
    compactor,
    compactionPorts,
    queues,
    retry,
    fallback,
    runner,
    inbox,
    shell,
    subscriptions,
  };
}

/** Whether `entry_appended` is the only event that tells of it. */
export function isBookkeeping(entry: SessionEntry): boolean {
  return entry.type === "context_edit" || entry.type === "usage" || (entry.type === "custom" && !isLeafMarker(entry));
}
