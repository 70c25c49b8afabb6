// The plugins that ship in the binary. Each is an ordinary extension, whose entry is light and loads the rest on use.

import rewind from "../../plugins/rewind/index.ts";
import type { ExtensionFactory } from "../runtime/extensions/api/extension-api.ts";
import { bundledExtension, type ExtensionSource } from "../runtime/extensions/extension.ts";

const PLUGINS: Record<string, ExtensionFactory> = { rewind };

/** Stays loaded under `--no-extensions`. */
const MANDATORY_PLUGIN = "intercom";

/** `false` leaves only the mandatory plugin. */
export type PluginChoice = false | { without: readonly string[] };

export function bundledPlugins(choice: PluginChoice = { without: [] }): ExtensionSource[] {
  return Object.entries(PLUGINS)
    .filter(([name]) => name === MANDATORY_PLUGIN || (choice && !choice.without.includes(name)))
    .map(([name, factory]) => bundledExtension(name, factory));
}
