import type { CommandHost } from "../sdk/command-host.ts";
import { parseArguments } from "./arguments.ts";

export const commandHost: CommandHost = {
  async startSession({ cwd, args = [] } = {}) {
    const { startHeadless } = await import("./modes/headless.ts");
    const { runtime } = await startHeadless(parseArguments(args), { cwd });
    await runtime.session.bindExtensions({ mode: "print" });
    return runtime.session;
  },
};
