import { type ExtensionContext, messageOf } from "atomic-agent/plugin";

const TIMEOUT_MINUTES = 30;

/** Runs the command, and describes its failure if it fails. */
export async function check(command: string, ctx: ExtensionContext): Promise<string | undefined> {
  const timeout = AbortSignal.timeout(TIMEOUT_MINUTES * 60_000);
  const signal = ctx.signal ? AbortSignal.any([timeout, ctx.signal]) : timeout;
  ctx.ui.setStatus("verify", "verifying");
  try {
    const { output, exitCode, fullOutputPath } = await ctx.runCommand(command, { signal });
    if (exitCode === 0) return undefined;
    const ending = timeout.aborted ? `did not end within ${TIMEOUT_MINUTES} minutes` : `exited with code ${exitCode}`;
    const rest = fullOutputPath && `Full output: ${fullOutputPath}`;
    return [`The check \`${command}\` ${ending}.`, output.trimEnd(), rest].filter(Boolean).join("\n");
  } catch (error) {
    return `The check \`${command}\` could not be run: ${messageOf(error)}`;
  } finally {
    ctx.ui.setStatus("verify", undefined);
  }
}
