import { Memo } from "../../platform/memo.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { SettingsManager } from "../config/settings-manager.ts";
import type { ResourceLoader } from "../resources/resource-loader.ts";
import type { ChildInfo } from "../tasks/api.ts";
import type { NoticeType } from "./api/ui.ts";
import { BackgroundWork } from "./background-work.ts";
import type { ExtensionSession } from "./extension-session.ts";
import { describeExtensionError, type ExtensionError, type Frontend } from "./frontend.ts";
import { ModelRegistry } from "./models/model-registry.ts";
import { SharedValues } from "./session-singletons.ts";
import { createHeadlessUI } from "./ui/headless-ui.ts";

export interface HostOptions {
  cwd: string;
  agentDir: string;
  settings: SettingsManager;
  models: ModelRuntime;
  resources: ResourceLoader;
  /** Makes the names of our SDK importable from a user's file. Called before each import of one. Its result knows those names. */
  provideModules(agentDir: string): Promise<(specifier: string) => boolean>;
  /** Set for a child session, which also shares its parent's values. */
  child?: ChildInfo;
  shared?: SharedValues;
  /** Set for a session that an extension has started, and for its children: the host of that extension. */
  caller?: Bindings;
}

/** The part of a host that its extensions act on. The session and the front end arrive after they have loaded. */
export class Bindings {
  readonly background = new BackgroundWork();
  readonly shared: SharedValues;
  readonly isChild: boolean;
  session: ExtensionSession | undefined;
  frontend: Frontend = { mode: "print" };
  ui = createHeadlessUI();
  isDisposed = false;
  /** What the running `before_agent_start` handler was offered. The session is told only once they have all run. */
  proposedSystemPrompt: string | undefined;
  private readonly models = new Memo<ModelRegistry>();

  /** `options` are replaced if a session takes over extensions that were loaded ahead of it. `load` must follow. */
  constructor(public options: HostOptions) {
    this.shared = options.shared ?? new SharedValues();
    this.isChild = options.child !== undefined;
  }

  /** Nearest first. */
  get callers(): Bindings[] {
    const { caller } = this.options;
    return caller ? [caller, ...caller.callers] : [];
  }

  get modelRegistry(): ModelRegistry {
    const { models } = this.options;
    return this.models.get([models], () => new ModelRegistry(models, () => this.session?.environment.secrets));
  }

  report(raw: ExtensionError): void {
    const report = { ...raw, error: this.session?.maskSecrets(raw.error) ?? raw.error };
    if (this.frontend.onError) this.frontend.onError(report);
    else process.stderr.write(`${sanitize(describeExtensionError(report))}\n`);
  }

  /** Shows a command's result: as a notice, or in print mode on stdout. */
  print(text: string, type: NoticeType = "info"): void {
    const { ui, print } = this.frontend;
    if (ui) ui.notify(text, type);
    else if (print && type === "info") print(text);
    else process.stderr.write(`${sanitize(text)}\n`);
  }
}
