import { messageOf } from "../../../platform/errors.ts";
import { runProcess } from "../../../platform/run-process.ts";
import type { ExecOptions, ExecResult } from "../api/extension-api.ts";

export async function exec(command: string, args: readonly string[], options: ExecOptions): Promise<ExecResult> {
  const { cwd, signal, timeout } = options;
  if (signal?.aborted) return { stdout: "", stderr: "", code: 1, killed: true };
  try {
    const { stdout, stderr, code, killed } = await runProcess([command, ...args], { cwd, signal, timeoutMs: timeout });
    return { stdout, stderr, code, killed: killed !== undefined };
  } catch (error) {
    return { stdout: "", stderr: messageOf(error), code: 1, killed: false };
  }
}
