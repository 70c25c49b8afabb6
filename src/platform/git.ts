import { checkoutOf } from "./checkout.ts";
import { NO_GIT_REPOSITORY } from "./environment.ts";
import { UserError } from "./errors.ts";
import { canonicalPath } from "./paths.ts";
import { type ProcessOptions, type ProcessResult, runProcess } from "./run-process.ts";

/**
 * Git must not run a program that an untrusted folder, or a sandboxed command, has named: a file monitor, or the
 * filters of a nested repository or of a bare one that it comes upon.
 */
const WITHOUT_PROGRAMS = ["core.fsmonitor=", "diff.ignoreSubmodules=dirty", "safe.bareRepository=explicit"];

/** These run no hook and no filter. */
const ONLY_LOOKS = /^(--no-optional-locks )?(ls-files|ls-tree|check-ignore|rev-parse|merge-file|config) /;

/** For each sandboxed command that is running: whether it can change the hooks or settings that git finds in a folder. */
export const gitExposures = new Set<(folder: string) => boolean>();

/** Runs git on atomic's own behalf. */
export async function runGit(
  args: readonly string[],
  options: ProcessOptions & { cwd: string },
): Promise<ProcessResult> {
  const { cwd } = options;
  const isExposed = [...gitExposures].some((test) => test(canonicalPath(cwd)) || test(checkoutOf(cwd).main));
  if (isExposed && !ONLY_LOOKS.test(args.join(" "))) {
    throw new UserError(`A sandboxed command is running, and could make git run its code in ${cwd}. Stop it, or wait.`);
  }
  // To look for a missing object, git may run the program that reaches a remote.
  const env = { ...NO_GIT_REPOSITORY, ...(isExposed && { GIT_ALLOW_PROTOCOL: "" }), ...options.env };
  return runProcess(["git", ...WITHOUT_PROGRAMS.flatMap((setting) => ["-c", setting]), ...args], { ...options, env });
}
