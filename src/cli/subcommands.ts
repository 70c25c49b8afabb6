// The words that name a subcommand when they come first. Each is loaded only when it is run.

import { agentDirsToRead, getAgentDir, projectDirsToRead } from "../platform/paths.ts";
import { SUBCOMMAND_NAME, type Subcommand, type SubcommandContext } from "../runtime/extensions/api/contributions.ts";
import type { ExtensionAPI } from "../runtime/extensions/api/extension-api.ts";
import { parseArguments } from "./arguments.ts";
import { OPTIONS } from "./options.ts";
import { stdout, takeStdout } from "./stdout.ts";

/** `run` resolves with the exit code, or with nothing for 0. */
function lazy(load: () => Promise<{ HELP: string; run(args: string[]): Promise<unknown> }>): Subcommand["run"] {
  return async (args) => {
    const { HELP, run } = await load();
    return Number((args.includes("--help") || args.includes("-h") ? stdout.print(HELP) : await run(args)) ?? 0);
  };
}

const PACKAGE = { usage: "<source> [-l]", verbs: ["-l", "--approve"] };
const remove = lazy(() => import("./packages/remove.ts"));

const SUBCOMMANDS: Record<string, Subcommand> = {
  install: {
    ...PACKAGE,
    summary: "Install a package from npm, git or a folder",
    run: lazy(() => import("./packages/install.ts")),
  },
  remove: { ...PACKAGE, summary: "Remove a package", run: remove },
  uninstall: { ...PACKAGE, summary: "The same as remove", run: remove },
  list: { summary: "List installed packages", run: lazy(() => import("./packages/list.ts")) },
  update: {
    usage: "[source]",
    summary: "Update atomic, packages or the model lists",
    verbs: ["self", "--all", "--extensions", "--extension", "--models", "--self", "--force"],
    run: lazy(() => import("./packages/update.ts")),
  },
  config: {
    ...PACKAGE,
    usage: "[-l]",
    summary: "Turn extensions, skills, prompts and themes on or off",
    run: lazy(() => import("./packages/config.ts")),
  },
  auth: {
    usage: "<verb>",
    summary: "Check or print a provider's credential",
    verbs: ["check", "print-api-key", "print-bearer-token"],
    run: lazy(() => import("./commands/auth.ts")),
  },
  doctor: {
    usage: "[--live]",
    summary: "Check your setup. --live also tests the model",
    verbs: ["--live"],
    run: lazy(() => import("./doctor/doctor.ts")),
  },
  types: {
    usage: "[folder]",
    summary: "Write the extension API's types for your editor",
    run: lazy(() => import("./commands/types.ts")),
  },
};

/** Ours, and then extensions', which are imported only as far as they are read. Of two with one name, the first counts. */
async function* subcommands(words: readonly string[]): AsyncGenerator<[string, Subcommand]> {
  yield* Object.entries(SUBCOMMANDS);
  const { extensionModules } = await import("./extension-modules.ts");
  for await (const module of extensionModules(words)) yield* Object.entries(module?.contributes?.subcommands ?? {});
}

/** Undefined means that the command line is a prompt. */
export async function findSubcommand(name: string, words: readonly string[]): Promise<Subcommand | undefined> {
  if (!SUBCOMMAND_NAME.test(name)) return undefined;
  for await (const [declared, subcommand] of subcommands(words)) if (declared === name) return subcommand;
  return undefined;
}

export async function allSubcommands(words: readonly string[] = []): Promise<Map<string, Subcommand>> {
  const all = new Map<string, Subcommand>();
  try {
    for await (const [name, subcommand] of subcommands(words)) all.getOrInsert(name, subcommand);
  } catch {
    // Help must work when the configuration does not.
  }
  return all;
}

/** What the command line lends to an extension's subcommand. */
export const subcommandContext: SubcommandContext = {
  async configDirs(approve) {
    const { settingsWithSavedTrust } = await import("../runtime/config/trust.ts");
    const [cwd, agentDir] = [process.cwd(), getAgentDir()];
    const projectDirs = settingsWithSavedTrust(cwd, agentDir, approve).projectTrusted ? projectDirsToRead(cwd) : [];
    return { cwd, agentDir, agentDirs: agentDirsToRead(agentDir), projectDirs };
  },
  async startSession({ cwd, args = [] } = {}) {
    const { start } = await import("./startup/start.ts");
    const { inlineExtension } = await import("../runtime/extensions/source.ts");
    const api = Promise.withResolvers<ExtensionAPI>();
    const extensions = [inlineExtension("subcommand", api.resolve)];
    const { session } = (await start(parseArguments(args), { cwd, extensions, internal: true })).runtime;
    await session.bindExtensions({ mode: "print" });
    const ctx = session.extensionHost.createReplacedContext();
    return { pi: await api.promise, ctx, [Symbol.asyncDispose]: () => session.dispose() };
  },
  commandLine: async () => ({ options: OPTIONS, subcommands: await allSubcommands() }),
  async takeStdout() {
    takeStdout();
    return stdout;
  },
};
