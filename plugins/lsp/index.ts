// Language servers: a reply's new errors, and the `lsp` tool. docs/language-servers.md is the guide.

import { extname } from "node:path";
import { Emitter, type ExtensionAPI } from "atomic-agent/plugin";
import type { LspSession } from "./session.ts";
import { parameters, serverConfigs, settingsSchema } from "./settings.ts";

/** Tells the servers, whichever child started them, that the main session has ended. */
class Shutdown extends Emitter<void> {}

export default function lsp(pi: ExtensionAPI): void {
  const settings = pi.registerSettings("lsp", settingsSchema)();
  if (!settings.enabled) return;
  const configs = serverConfigs(settings);
  pi.on("doctor", async ({ report }) => {
    const { describeServers } = await import("./pool.ts");
    report("Language servers", describeServers(configs, pi.cwd, pi.isProjectTrusted()));
  });
  // A server is a program of the project, or runs its plugins.
  if (!pi.isProjectTrusted()) return;

  const shutdown = pi.shared(Shutdown, () => new Shutdown());
  if (!pi.child) pi.on("session_shutdown", () => shutdown.emit());
  let loading: Promise<LspSession> | undefined;
  const session = (): Promise<LspSession> => {
    loading ??= import("./session.ts").then(({ LspSession }) => new LspSession(pi, settings, shutdown));
    return loading;
  };
  const isServed = (path: string): boolean =>
    configs.some(({ enabled, languages }) => enabled && languages[extname(path)]);

  pi.registerTool({
    name: "lsp",
    label: "Language server",
    kind: "search",
    description:
      "Ask the language server about a symbol (total or Cart.total) that the file at path declares or uses. line picks one of several. diagnostics lists the file's errors.",
    summary: "{action: references|rename|…, path, symbol, newName?} Exact, by types.",
    parameters,
    paths: ({ path }) => [path],
    execute: async (id, input, signal, _onUpdate, ctx) => (await session()).run(input, id, signal, ctx),
  });
  pi.on("before_tool_run", async ({ kind, paths }) => {
    if (kind === "read") for (const path of paths.filter(isServed)) (await session()).warmUp(path);
  });
  pi.on("file_change", async ({ changes, toolCallId }) => {
    // Without a call, it is the user's own change, such as /undo.
    if (toolCallId && (settings.format || changes.some(({ path }) => isServed(path))))
      (await session()).noteChanges(changes);
  });

  // A later call of the same reply may mend an error. So may the edit that is sent again after it failed.
  let lastCall: string | undefined;
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") lastCall = message.content.findLast((block) => block.type === "toolCall")?.id;
  });
  pi.on("tool_result", async (result, ctx) => {
    if (result.isError && result.toolName === "edit") lastCall = undefined;
    return result.toolCallId === lastCall ? (await loading)?.review(result, ctx) : undefined;
  });
}
