import { getAgentDir } from "../../platform/paths.ts";
import { type Launch, runInteractive } from "../../ui/app/run-interactive.ts";
import type { StartupPrompts } from "../../ui/app/startup-prompts.ts";
import type { Arguments } from "../arguments.ts";
import { initialPrompts } from "../startup/initial-prompts.ts";
import { StartCancelled } from "../startup/open-session.ts";
import { start } from "../startup/start.ts";

/** Drawing is brief and spread thin, so at the usual thresholds the optimising compilers cost more than they save. */
const JIT_THRESHOLD_SCALE = 20;

export async function runInTerminal(args: Arguments): Promise<number> {
  Bun.unsafe.setJITPolicy(JIT_THRESHOLD_SCALE);
  const launch = async ({ trustFrontend, ...prompts }: StartupPrompts): Promise<Launch> => {
    const { runtime, inputs, warnings } = await start(args, { prompts, trustFrontend });
    return { runtime, warnings, initialPrompts: await initialPrompts(inputs, runtime.session) };
  };
  try {
    return await runInteractive({ agentDir: getAgentDir(), verbose: args.options.verbose === true, start: launch });
  } catch (error) {
    if (error instanceof StartCancelled) return 0;
    throw error;
  }
}
