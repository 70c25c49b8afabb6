// What the command line lends to an extension's subcommand. All of it loads on first use.

import { agentDirsToRead, getAgentDir, projectDirsToRead } from "../platform/paths.ts";
import type { SubcommandContext } from "../runtime/extensions/api/contributions.ts";
import type { ExtensionAPI } from "../runtime/extensions/api/extension-api.ts";
import { parseArguments } from "./arguments.ts";
import { OPTIONS } from "./options.ts";
import { allSubcommands } from "./subcommands.ts";

export const subcommandContext: SubcommandContext = {
  async configDirs(approve) {
    const { settingsWithSavedTrust } = await import("../runtime/config/trust.ts");
    const [cwd, agentDir] = [process.cwd(), getAgentDir()];
    const projectDirs = settingsWithSavedTrust(cwd, agentDir, approve).projectTrusted ? projectDirsToRead(cwd) : [];
    return { cwd, agentDir, agentDirs: agentDirsToRead(agentDir), projectDirs };
  },
  async startSession({ cwd, args = [] } = {}) {
    const { startHeadless } = await import("./modes/headless.ts");
    const { inlineExtension } = await import("../runtime/extensions/source.ts");
    const api = Promise.withResolvers<ExtensionAPI>();
    const extensions = [inlineExtension("subcommand", api.resolve)];
    const { session } = (await startHeadless(parseArguments(args), { cwd, extensions, internal: true })).runtime;
    await session.bindExtensions({ mode: "print" });
    const ctx = session.extensionHost.createReplacedContext();
    return { pi: await api.promise, ctx, [Symbol.asyncDispose]: () => session.dispose() };
  },
  commandLine: async () => ({ options: OPTIONS, subcommands: await allSubcommands() }),
  takeStdout: async () => (await import("./modes/output.ts")).takeStdout(),
};
