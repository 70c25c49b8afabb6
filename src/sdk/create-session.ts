// The one place where a session is assembled. The command line comes through here too.

import { AsyncLocalStorage } from "node:async_hooks";
import { envSetting } from "../platform/environment.ts";
import { type Diagnostic, UserError } from "../platform/errors.ts";
import { resolvePath } from "../platform/paths.ts";
import type { ModelChoice } from "../providers/model.ts";
import { AgentSession } from "../runtime/agent/agent-session.ts";
import { builtinCommandsOf } from "../runtime/agent/builtin-commands.ts";
import type { StartEvent } from "../runtime/agent/extension-lifecycle.ts";
import { chooseInitialModel, type ModelPreferences } from "../runtime/agent/initial-model.ts";
import { withCurrentModel } from "../runtime/agent/model-selection.ts";
import { AgentSessionRuntime, type SessionFactory, type SessionRequest } from "../runtime/agent/session-runtime.ts";
import type { ToolChoice } from "../runtime/agent/tools/tool-policy.ts";
import type { AnyToolDefinition } from "../runtime/extensions/api/tools.ts";
import type { Extension } from "../runtime/extensions/extension.ts";
import type { ExtensionHost } from "../runtime/extensions/host.ts";
import { inlineExtension } from "../runtime/extensions/source.ts";
import type { SessionManager } from "../runtime/session/session-manager.ts";
import { SessionStore } from "../runtime/session/session-store.ts";
import type { Tasks } from "../runtime/tasks/api.ts";
import { settleInterruptedChanges } from "../tools/files/writer.ts";
import { type AgentSessionServices, createAgentSessionServices, type ServicesOptions } from "./services.ts";

export interface SessionOptions extends ModelPreferences, ToolChoice {
  /** By default a new session, saved under the agent directory. */
  sessionManager?: SessionManager;
  customTools?: readonly AnyToolDefinition[];
  /** Take the place of the `fallbackModels` setting. */
  fallbackModels?: readonly string[];
  sessionStartEvent?: StartEvent;
  /** Given by `AgentSessionRuntime`. It takes the place of `model` and `thinkingLevel`. */
  carriedModel?: ModelChoice;
}

export type CreateAgentSessionOptions = ServicesOptions & SessionOptions;

export interface CreateAgentSessionResult {
  session: AgentSession;
  services: AgentSessionServices;
  extensionsResult: { extensions: readonly Extension[]; errors: Diagnostic[] };
  /** Set when the session's or the user's model could not be used, and another was chosen. */
  modelFallbackMessage?: string;
}

export async function createAgentSession(options: CreateAgentSessionOptions = {}): Promise<CreateAgentSessionResult> {
  const cwd = options.cwd ?? options.sessionManager?.getCwd();
  const services = await createAgentSessionServices({ ...options, cwd });
  return createAgentSessionFromServices({ ...options, services });
}

export async function createAgentSessionFromServices(
  options: SessionOptions & { services: AgentSessionServices },
): Promise<CreateAgentSessionResult> {
  const { services, customTools = [], fallbackModels, carriedModel } = options;
  const { cwd, agentDir, modelRuntime: models, settingsManager: settings, resourceLoader: resources } = services;
  const log =
    options.sessionManager ?? new SessionStore({ cwd, agentDir, sessionDir: configuredSessionDir(services) }).create();

  const interrupted = services.isChild ? [] : await settleInterruptedChanges(agentDir);

  const own = inlineExtension("sdk", (pi) => {
    for (const tool of customTools) pi.registerTool(tool);
  });
  const loadHost = (): Promise<ExtensionHost> => services.takeHost(customTools.length > 0 ? [own] : []);
  const host = await loadHost();
  const preferences = carriedModel ? { ...options, ...withCurrentModel(carriedModel, models) } : options;
  if (!preferences.model) {
    const { modelId = settings.values.defaultModel, provider = settings.values.defaultProvider } =
      log.context.model ?? {};
    await models.refreshIfUnlisted(modelId, provider);
  }
  const { fallbackMessage, ...selection } = chooseInitialModel(preferences, models, settings.values, log);

  const session = new AgentSession({
    cwd,
    agentDir,
    models,
    settings,
    resources,
    log,
    host,
    loadHost,
    selection,
    fallbackModels,
    toolChoice: options,
    notices: fallbackMessage ? [...interrupted, { type: "warning", message: fallbackMessage }] : interrupted,
    startEvent: options.sessionStartEvent ?? { reason: "startup" },
    createCommands: builtinCommandsOf,
    createTasks: (parent) => lazyTasks(parent, services.isChild),
  });
  const errors = host.diagnostics.filter(({ type }) => type === "error");
  const extensionsResult = { extensions: host.extensions, errors };
  return { session, services, extensionsResult, modelFallbackMessage: fallbackMessage };
}

/** A session that can be replaced by a new one, another one or a fork. `factory` makes each of them. */
export async function createAgentSessionRuntime<CreatedSession extends { session: AgentSession }>(
  factory: SessionFactory<CreatedSession>,
  first: SessionRequest,
): Promise<AgentSessionRuntime<CreatedSession>> {
  const made = await factory(first);
  const { cwd, agentDir, sessionManager } = first;
  const usual = new SessionStore({ cwd, agentDir }).create().getSessionDir();
  const sessionDir = sessionManager.getSessionDir() === usual ? undefined : sessionManager.getSessionDir() || undefined;
  // The extension whose command asks for a new session is not that session's caller.
  const replace = AsyncLocalStorage.bind(factory);
  return new AgentSessionRuntime(made, replace, { agentDir, sessionDir, persist: sessionManager.isPersisted() });
}

/** The folder that the environment or the settings name for sessions, if either does. */
export function configuredSessionDir({
  cwd,
  settingsManager,
}: Pick<AgentSessionServices, "cwd" | "settingsManager">): string | undefined {
  const chosen = envSetting("CODING_AGENT_SESSION_DIR") ?? settingsManager.values.sessionDir;
  return chosen ? resolvePath(chosen, cwd) : undefined;
}

/** The task runner is loaded when it is first used. */
function lazyTasks(parent: AgentSession, isChild: boolean): Tasks {
  let loading: Promise<Tasks> | undefined;
  const load = async (): Promise<Tasks> => {
    if (isChild) throw new UserError("A child session cannot start children of its own. Do the work here.");
    loading ??= import("./child-session.ts").then(({ createTasks }) => createTasks(parent, createAgentSession));
    return loading;
  };
  return {
    check: async (options, turn) => (await load()).check(options, turn),
    open: async (options) => (await load()).open(options),
  };
}
