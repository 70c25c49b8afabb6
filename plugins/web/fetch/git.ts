import { NO_GIT_REPOSITORY } from "atomic-agent/internal";
import { runProcess, UserError } from "atomic-agent/plugin";

const TIME_LIMIT_MS = 180_000;
const UNATTENDED = { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", GIT_LFS_SKIP_SMUDGE: "1" };

/** Runs git on a stranger's repository: no prompts, no hooks, and no symlinks by which a read could leave it. */
export async function git(args: readonly string[], cwd: string, signal: AbortSignal): Promise<string> {
  const program = Bun.which("git");
  if (!program) throw new UserError("git is not installed");
  const command = [program, "-c", "core.symlinks=false", "-c", "core.hooksPath=/dev/null", ...args];
  const env = { ...NO_GIT_REPOSITORY, ...UNATTENDED };
  const { code, stdout, stderr, killed } = await runProcess(command, { cwd, env, signal, timeoutMs: TIME_LIMIT_MS });
  signal.throwIfAborted();
  if (killed) throw new UserError(`git took more than ${TIME_LIMIT_MS / 1_000} seconds`);
  if (code !== 0) throw new UserError(stderr.trim().split("\n").at(-1) || `git exited with code ${code}`);
  return stdout;
}
