import { NO_GIT_REPOSITORY } from "../../../platform/environment.ts";
import { errorCode, UserError } from "../../../platform/errors.ts";
import { type ProcessResult, runProcess } from "../../../platform/run-process.ts";

/** What a git command prints, less its last newline. A failure is a UserError in git's own words. */
export async function git(cwd: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await run(cwd, args);
  if (code !== 0) throw new UserError(`git ${args[0]} failed in ${cwd}: ${stderr.trim()}`);
  return stdout.replace(/\n$/, "");
}

/** The same, for a question to which failure is an answer. */
export async function askGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  const { code, stdout } = await run(cwd, args);
  return code === 0 ? stdout.replace(/\n$/, "") : undefined;
}

/** The top of the checkout that `cwd` is in. */
export async function checkoutRoot(cwd: string): Promise<string> {
  const root = await askGit(cwd, "rev-parse", "--show-toplevel");
  if (!root) throw new UserError(`A worktree needs a git repository, and ${cwd} is not in one.`);
  return root;
}

async function run(cwd: string, args: string[]): Promise<ProcessResult> {
  try {
    return await runProcess(["git", "-C", cwd, ...args], { env: NO_GIT_REPOSITORY });
  } catch (error) {
    throw errorCode(error) === "ENOENT"
      ? new UserError("A worktree needs git. Install it, and put it on PATH.")
      : error;
  }
}
