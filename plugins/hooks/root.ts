import type { ExtensionContext } from "atomic-agent/plugin";
import type { HookSettings } from "./config.ts";

/** The session that has the user, who answers for the children too. */
export class Root {
  ctx: ExtensionContext | undefined;
  /** Each reads one layer of its hooks, or throws. */
  layers: (() => HookSettings)[] = [];
  /** Its working directory, and the main checkout's if it runs the hooks of that. */
  folders: string[] = [];
}
