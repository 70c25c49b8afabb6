import type { SecretMasker } from "../../platform/secrets/masker.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import type { SettingsManager } from "../config/settings-manager.ts";
import type { ExtensionHost } from "../extensions/host.ts";
import type { ResourceLoader } from "../resources/resource-loader.ts";
import type { SessionManager } from "../session/session-manager.ts";
import type { Announce, SharedEvent } from "./events.ts";

/** What the parts of one session have in common. None of them knows the `AgentSession` that holds it. */
export interface SessionScope {
  readonly cwd: string;
  readonly agentDir: string;
  readonly settings: SettingsManager;
  readonly models: ModelRuntime;
  readonly resources: ResourceLoader;
  readonly log: SessionManager;
  readonly secrets: SecretMasker;
  /** A reload replaces it, so read it at each use. */
  readonly host: ExtensionHost;
  readonly announce: Announce;
  /** For an event that extensions get too. They hear of it first and are waited for. */
  publish(event: SharedEvent): Promise<void>;
  /** Gives a promise while those who listen are behind. */
  pace?(): Promise<void> | undefined;
}
