import {
  childEnvironment,
  killProcessTree,
  NO_GIT_REPOSITORY,
  OWN_PROCESS_GROUP,
  trackProcessTree,
  UserError,
} from "atomic-agent/plugin";

const TIME_LIMIT_MS = 180_000;
const UNATTENDED = { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", GIT_LFS_SKIP_SMUDGE: "1" };

/** Runs git on a stranger's repository: no prompts, no hooks, and no symlinks by which a read could leave it. */
export async function git(args: readonly string[], cwd: string, signal: AbortSignal): Promise<string> {
  const program = Bun.which("git");
  if (!program) throw new UserError("git is not installed");
  signal.throwIfAborted();
  const child = Bun.spawn([program, "-c", "core.symlinks=false", "-c", "core.hooksPath=/dev/null", ...args], {
    ...OWN_PROCESS_GROUP,
    cwd,
    env: childEnvironment({ ...NO_GIT_REPOSITORY, ...UNATTENDED }),
    stdio: ["ignore", "pipe", "pipe"],
  });
  const untrack = trackProcessTree(child.pid);
  const stop = AbortSignal.any([signal, AbortSignal.timeout(TIME_LIMIT_MS)]);
  const kill = (): void => killProcessTree(child.pid);
  stop.addEventListener("abort", kill);
  const [output, errors, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  stop.removeEventListener("abort", kill);
  untrack();
  stop.throwIfAborted();
  if (code !== 0) throw new UserError(errors.trim().split("\n").at(-1) || `git exited with code ${code}`);
  return output;
}
