import { runInteractive } from "../../ui/app/run-interactive.ts";
import type { Arguments } from "../arguments.ts";
import { initialPrompts } from "../startup/initial-prompts.ts";
import { start } from "../startup/start.ts";

/** Drawing is brief and spread thin, so at the usual thresholds the optimising compilers cost more than they save. */
const JIT_THRESHOLD_SCALE = 20;

export function runInTerminal(args: Arguments): Promise<number> {
  Bun.unsafe.setJITPolicy(JIT_THRESHOLD_SCALE);
  return runInteractive(async (prompts) => {
    const { runtime, inputs, warnings } = await start(args, { prompts });
    return { runtime, warnings, initialPrompts: await initialPrompts(inputs, runtime.session) };
  }, args.options.verbose);
}
