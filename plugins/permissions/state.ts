import type { ExtensionContext } from "atomic-agent/plugin";
import type { Sandbox } from "./sandbox.ts";
import type { Mode, Settings } from "./settings.ts";

/** What a session shares with all its children. */
export class Permissions {
  mode: Mode = "full";
  /** Where an approved plan leads. */
  workMode: Mode = "full";
  /** Replaced, never changed, when a rule is added. */
  settings: Settings = { allow: [], ask: [], deny: [] };
  settingsFault: string | undefined;
  sandboxFault: string | undefined;
  /** The session that has the user, who answers for the children too. */
  root: ExtensionContext | undefined;
  sandbox: Sandbox | undefined;

  /** Why nothing may run. */
  get fault(): string | undefined {
    return this.settingsFault ?? this.sandboxFault;
  }

  get isInUse(): boolean {
    return this.mode !== "full" || this.settings.deny.length > 0 || this.settings.ask.length > 0;
  }
}
