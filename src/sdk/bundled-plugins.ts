// The plugins that ship in the binary. Each is an ordinary extension, whose entry is light and loads the rest on use.

import codemode from "../../plugins/codemode/index.ts";
import intercom from "../../plugins/intercom/index.ts";
import mcp from "../../plugins/mcp/index.ts";
import rewind from "../../plugins/rewind/index.ts";
import subagents from "../../plugins/subagents/index.ts";
import toolSearch from "../../plugins/tool-search/index.ts";
import web from "../../plugins/web/index.ts";
import workflows from "../../plugins/workflows/index.ts";
import type { ExtensionFactory } from "../runtime/extensions/api/extension-api.ts";
import { bundledExtension, type ExtensionSource } from "../runtime/extensions/extension.ts";

const PLUGINS: Record<string, ExtensionFactory> = {
  mcp,
  "tool-search": toolSearch,
  web,
  codemode,
  intercom,
  subagents,
  workflows,
  rewind,
};

/** Stays loaded under `--no-extensions`. */
const MANDATORY_PLUGIN = "intercom";

/** `false` leaves only the mandatory plugin. */
export type PluginChoice = false | { without: readonly string[] };

export function bundledPlugins(choice: PluginChoice = { without: [] }): ExtensionSource[] {
  return Object.entries(PLUGINS)
    .filter(([name]) => name === MANDATORY_PLUGIN || (choice && !choice.without.includes(name)))
    .map(([name, factory]) => bundledExtension(name, factory));
}
