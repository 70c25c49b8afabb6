// What the parts of one session have in common, and the one way by which its events reach extensions and subscribers.

import { Emitter, type Unsubscribe } from "../../platform/emitter.ts";
import { type Diagnostic, messageOf } from "../../platform/errors.ts";
import { SecretMasker } from "../../platform/secrets/masker.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import type { SettingsManager } from "../config/settings-manager.ts";
import type { ExtensionEvent } from "../extensions/api/events.ts";
import type { BoundaryEvent } from "../extensions/dispatch/boundary.ts";
import type { ExtensionHost } from "../extensions/host.ts";
import type { ResourceLoader } from "../resources/resource-loader.ts";
import type { SessionManager } from "../session/session-manager.ts";
import type { SessionEvent } from "./events.ts";

export interface ScopeConfig {
  cwd: string;
  agentDir: string;
  settings: SettingsManager;
  models: ModelRuntime;
  resources: ResourceLoader;
  log: SessionManager;
  host: ExtensionHost;
}

/** An event for extensions and subscribers alike, in the form that extensions get. */
type SharedEvent =
  | Extract<SessionEvent, { type: `${"agent" | "tool_execution"}_${string}` | "message_start" | "message_update" }>
  | ExtensionEvent<"session_info_changed" | "model_select" | "thinking_level_select" | "turn_start">
  | BoundaryEvent<"turn_end">;

/** These tell of what has already changed, so subscribers do not wait for the extensions. */
const IMMEDIATE = new Set(["session_info_changed", "model_select", "thinking_level_select", "tool_execution_update"]);

export class SessionScope {
  readonly cwd: string;
  readonly agentDir: string;
  readonly settings: SettingsManager;
  readonly models: ModelRuntime;
  readonly resources: ResourceLoader;
  readonly log: SessionManager;
  readonly secrets: SecretMasker;
  /** A reload replaces it, so read it at each use. */
  host: ExtensionHost;
  /** Gives a promise while the subscribers are behind. */
  pace: (() => Promise<void> | undefined) | undefined;
  readonly #subscribers = new Emitter<SessionEvent>();
  readonly #faults: string[] = [];

  constructor(config: ScopeConfig) {
    this.cwd = config.cwd;
    this.agentDir = config.agentDir;
    this.settings = config.settings;
    this.models = config.models;
    this.resources = config.resources;
    this.log = config.log;
    this.host = config.host;
    this.secrets = new SecretMasker({
      cwd: this.cwd,
      agentDir: this.agentDir,
      held: () => [...this.models.secrets(), ...this.host.registry.secrets],
      inherited: () => this.host.options.caller?.session?.environment.secrets.known,
      exempt: () => this.settings.values.secrets.exempt,
    });
    // The caller's extensions may be gone by the first request, and their secrets with them.
    if (this.host.options.caller) this.secrets.known.refresh();
  }

  /** A subscriber that throws stops neither the agent nor the others. */
  subscribe(listener: (event: SessionEvent) => void): Unsubscribe {
    return this.#subscribers.subscribe((event) => {
      try {
        listener(event);
      } catch (error) {
        // Telling of a failure to take a notice would never end.
        if (event.type !== "notice") this.#faults.push(`A subscriber failed on ${event.type}: ${messageOf(error)}`);
      }
    });
  }

  /** Tells the extensions and waits for them, then tells the subscribers. True if a handler asks for another request. */
  async publish(event: SharedEvent): Promise<boolean> {
    const isImmediate = IMMEDIATE.has(event.type);
    if (isImmediate) this.announce(forSubscribers(event));
    const asked = event.type === "turn_end" && (await this.host.emitBoundary(event));
    if (event.type !== "turn_end" && this.host.has(event.type)) await this.host.emit(event);
    if (!isImmediate) this.announce(forSubscribers(event));
    return asked;
  }

  /** Tells the subscribers alone. */
  announce(event: SessionEvent): void {
    this.#subscribers.emit(event);
    for (const message of this.#faults.splice(0)) this.notify("error", message);
  }

  notify(type: Diagnostic["type"], message: string): void {
    this.announce({ type: "notice", notice: { type, message } });
  }
}

/** pi gives subscribers some events under another name, or with fewer fields. */
function forSubscribers(event: SharedEvent): SessionEvent {
  switch (event.type) {
    case "model_select":
      return { ...event, type: "model_changed" };
    case "thinking_level_select":
      return { type: "thinking_level_changed", level: event.level };
    case "turn_start":
      return { type: event.type };
    case "turn_end":
      return { type: event.type, message: event.message, toolResults: event.toolResults };
    default:
      return event;
  }
}
