import type { ModelRuntime } from "../../providers/model-runtime.ts";
import type { SettingsManager } from "../config/settings-manager.ts";
import type { ResourceLoader, Resources } from "../resources/resource-loader.ts";
import type { ChildInfo } from "../tasks/api.ts";
import type { SharedValues } from "./session-singletons.ts";

export interface HostOptions {
  cwd: string;
  agentDir: string;
  settings: SettingsManager;
  models: ModelRuntime;
  resources: Pick<ResourceLoader, "findWorkflows"> & {
    readonly current: Pick<Resources, "skills" | "prompts" | "workflowPaths" | "contextFiles" | "noContextFiles">;
  };
  /** Makes the names of our SDK importable from a user's file. Called before each import of one. Its result knows those names. */
  provideModules(agentDir: string): Promise<(specifier: string) => boolean>;
  /** Set for a child session, which also shares its parent's values. */
  child?: ChildInfo;
  shared?: SharedValues;
}
