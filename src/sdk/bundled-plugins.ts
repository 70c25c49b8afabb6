// The plugins that ship in the binary. Each is an ordinary extension, whose entry is light and loads the rest on use.

import claudeCommands from "../../plugins/claude-commands/index.ts";
import * as codemode from "../../plugins/codemode/index.ts";
import * as completions from "../../plugins/completions/index.ts";
import * as context from "../../plugins/context/index.ts";
import * as hooks from "../../plugins/hooks/index.ts";
import * as importSetUp from "../../plugins/import/index.ts";
import * as init from "../../plugins/init/index.ts";
import * as instructions from "../../plugins/instructions/index.ts";
import * as intercom from "../../plugins/intercom/index.ts";
import * as jobs from "../../plugins/jobs/index.ts";
import * as limits from "../../plugins/limits/index.ts";
import * as lsp from "../../plugins/lsp/index.ts";
import * as mcp from "../../plugins/mcp/index.ts";
import outputSchema from "../../plugins/output-schema/index.ts";
import * as permissions from "../../plugins/permissions/index.ts";
import * as review from "../../plugins/review/index.ts";
import * as rewind from "../../plugins/rewind/index.ts";
import * as subagents from "../../plugins/subagents/index.ts";
import * as todos from "../../plugins/todos/index.ts";
import * as toolSearch from "../../plugins/tool-search/index.ts";
import * as verify from "../../plugins/verify/index.ts";
import * as web from "../../plugins/web/index.ts";
import * as workflows from "../../plugins/workflows/index.ts";
import { type ExtensionModule, type ExtensionSource, syntheticSource } from "../runtime/extensions/source.ts";
import { DiskResourceLoader, type ResourceLoaderOptions } from "../runtime/resources/resource-loader.ts";
import { CORE_KINDS } from "../runtime/resources/source-info.ts";

const PLUGINS: Record<string, ExtensionModule> = {
  // First, since a hook may rewrite a call that the other guards must then judge.
  hooks,
  mcp,
  "tool-search": toolSearch,
  web,
  codemode,
  intercom,
  subagents,
  workflows,
  rewind,
  review,
  lsp,
  todos,
  init,
  instructions,
  "claude-commands": { default: claudeCommands },
  import: importSetUp,
  completions,
  context,
  limits,
  // In this order: a value is not final while the check fails.
  verify,
  "output-schema": { default: outputSchema },
  // After all that may change a call, so that it judges what will run.
  permissions,
  // Last, so that it wraps the sandbox, which then lasts as long as a job does.
  jobs,
};

/** A package's layout is read before any extension is, so only the bundled plugins' kinds have a say in it. */
export const RESOURCE_KINDS = [
  ...CORE_KINDS,
  ...Object.values(PLUGINS).flatMap(({ contributes }) => contributes?.resources ?? []),
];

export class DefaultResourceLoader extends DiskResourceLoader {
  constructor(options?: ResourceLoaderOptions) {
    super({ kinds: RESOURCE_KINDS, ...options });
  }
}

/** Stays loaded under `--no-extensions`, as the guards do. */
const MANDATORY_PLUGIN = "intercom";

/** `false` leaves only the mandatory plugin and the guards. */
export type PluginChoice = false | { without: readonly string[] };

export function bundledPlugins(choice: PluginChoice = { without: [] }): ExtensionSource[] {
  return Object.entries(PLUGINS)
    .filter(
      ([name, { contributes }]) =>
        name === MANDATORY_PLUGIN || contributes?.guard || (choice && !choice.without.includes(name)),
    )
    .map(([name, module]) => ({ kind: "bundled", module, sourceInfo: syntheticSource("builtin", name) }));
}
