import type { CommandHost } from "../sdk/command-host.ts";
import { parseArguments } from "./arguments.ts";

export const commandHost: CommandHost = {
  async startSession({ cwd, args = [], extensionFactories = [] } = {}) {
    const { startHeadless } = await import("./modes/headless.ts");
    const { inlineExtension } = await import("../runtime/extensions/extension.ts");
    const extensions = extensionFactories.map((factory, index) => inlineExtension(`command-${index + 1}`, factory));
    const { runtime } = await startHeadless(parseArguments(args), { cwd, extensions, internal: true });
    await runtime.session.bindExtensions({ mode: "print" });
    return runtime.session;
  },
  async takeStdout() {
    return (await import("./modes/output.ts")).takeStdout();
  },
};
