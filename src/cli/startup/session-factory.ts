// Makes each session of one process from its command line: the first, and those that take its place.

import { relative } from "node:path";
import type { Diagnostic } from "../../platform/errors.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import type { ModelPreferences } from "../../runtime/agent/initial-model.ts";
import { withCurrentModel } from "../../runtime/agent/model-selection.ts";
import type { SessionRequest } from "../../runtime/agent/session-runtime.ts";
import { SettingsManager } from "../../runtime/config/settings-manager.ts";
import type { ExtensionHost } from "../../runtime/extensions/host.ts";
import { type CreateAgentSessionResult, createAgentSessionFromServices } from "../../sdk/create-session.ts";
import { type AgentSessionServices, createAgentSessionServices, type ServicesOptions } from "../../sdk/services.ts";
import { type Arguments, type Inputs, resolveInputs } from "../arguments.ts";
import { applyProxy } from "../process.ts";
import { modelPreferencesOf, toolChoiceOf, trustOverrideOf } from "./session-options.ts";

export interface CreatedSession extends CreateAgentSessionResult {
  inputs: Inputs;
  /** What the options gave cause to say. The session has diagnostics of its own. */
  warnings: Diagnostic[];
}

export class CliSessionFactory {
  readonly #args: Arguments;
  readonly #base: ServicesOptions;
  /** Of each folder worked in so far, whose trust is not asked about again. */
  readonly #settings = new Map<string, SettingsManager>();
  #modelRuntime: ModelRuntime | undefined;
  #preferences: ModelPreferences | undefined;

  /** `base.cwd` is the folder that the command line was given in. */
  constructor(args: Arguments, base: ServicesOptions) {
    this.#args = args;
    this.#base = base;
  }

  async servicesFor(cwd: string): Promise<AgentSessionServices> {
    const settingsManager = SettingsManager.create(cwd, this.#base.agentDir);
    // Before packages are installed and extensions run.
    applyProxy(settingsManager.values.httpProxy);
    const services = await createAgentSessionServices({
      ...this.#base,
      cwd,
      settingsManager,
      modelRuntime: this.#modelRuntime,
      projectTrusted: this.#decidedTrust(cwd),
    });
    this.#settings.set(cwd, settingsManager);
    this.#modelRuntime = services.modelRuntime;
    return services;
  }

  async make(services: AgentSessionServices, request: SessionRequest): Promise<CreatedSession> {
    await services.modelRuntime.refreshIfUnlisted(this.#args.options.model, this.#args.options.provider);
    const { diagnostics, ...preferences } = this.#modelPreferences(services.modelRuntime);
    const made = await createAgentSessionFromServices({
      ...toolChoiceOf(this.#args.options),
      ...preferences,
      ...request,
      services,
    });
    const { extensionHost, unknownToolNames } = made.session;
    const inputs = this.#inputs(extensionHost, request);
    extensionHost.registry.flagValues = inputs.flags;
    for (const { name, check } of extensionHost.registry.flags) {
      const value = inputs.flags.get(name);
      if (typeof value === "string") check?.(value);
    }
    const warnings = [
      ...diagnostics,
      ...toolWarnings(unknownToolNames),
      ...this.#trustWarnings(services),
      ...loginWarnings(made),
    ];
    return { ...made, inputs, warnings };
  }

  /** `--approve` covers the folder that it was given in, and the first session's. `--no-approve` covers all. */
  #decidedTrust(cwd: string): boolean | undefined {
    const override = trustOverrideOf(this.#args.options);
    const isCovered = override === false || cwd === this.#base.cwd || this.#settings.size === 0;
    return this.#settings.get(cwd)?.projectTrusted ?? (isCovered ? (override ?? this.#inheritedTrust(cwd)) : undefined);
  }

  #inheritedTrust(cwd: string): boolean | undefined {
    return cwd === this.#base.cwd ? this.#base.projectTrusted : undefined;
  }

  /** Read once: after a login the same `--model` could name another provider, which would be sent `--api-key`. */
  #modelPreferences(models: ModelRuntime): ModelPreferences & { diagnostics: Diagnostic[] } {
    if (this.#preferences) {
      const { model } = this.#preferences;
      return { ...this.#preferences, ...(model && withCurrentModel({ model }, models)), diagnostics: [] };
    }
    const preferences = modelPreferencesOf(this.#args.options, models);
    this.#preferences = preferences;
    return preferences;
  }

  #inputs({ registry, diagnostics }: ExtensionHost, { sessionStartEvent }: SessionRequest): Inputs {
    // The flag of an extension that failed to load must not hide that failure, nor end a change of session.
    const isLenient = sessionStartEvent !== undefined || diagnostics.some(({ type }) => type === "error");
    const typeOfUnknown = isLenient ? "boolean" : undefined;
    return resolveInputs(
      this.#args.words,
      (name) => registry.flags.find((flag) => flag.name === name)?.type ?? typeOfUnknown,
    );
  }

  #trustWarnings({ cwd, withheld }: AgentSessionServices): Diagnostic[] {
    if (withheld.length === 0) return [];
    const names = withheld.map((path) => relative(cwd, path)).join(", ");
    const hasTrustCommand = this.#base.askTrust !== undefined || this.#args.options.mode === "acp";
    const remedy = hasTrustCommand ? "Use /trust to change that." : "Pass --approve to load them.";
    return [{ type: "warning", message: `This project is not trusted, so these were left out: ${names}. ${remedy}` }];
  }
}

/** A login that only pi has may be why the user lacks the model that they expect. */
function loginWarnings({
  session: { model, modelRuntime },
  modelFallbackMessage,
}: CreateAgentSessionResult): Diagnostic[] {
  const message = modelRuntime.credentials.store.piAdvice;
  if (!message) return [];
  const isAsExpected = model && modelRuntime.hasConfiguredAuth(model) && !modelFallbackMessage;
  return isAsExpected ? [] : [{ type: "warning", message }];
}

/** MCP servers connect later, so their tools' names cannot be checked yet. */
function toolWarnings(unknownNames: readonly string[]): Diagnostic[] {
  return unknownNames
    .filter((name) => !name.startsWith("mcp__"))
    .map((name) => ({
      type: "warning",
      message: `There is no tool named "${name}". Check its spelling in the tool options.`,
    }));
}
