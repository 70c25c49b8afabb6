import { UserError } from "../../../platform/errors.ts";
import { runGit } from "../../../platform/git.ts";
import type { ProcessOptions } from "../../../platform/run-process.ts";

/** What a git command prints, less its last newline. A failure is a UserError in git's own words. */
export async function git(cwd: string, args: string[], options: ProcessOptions = {}): Promise<string> {
  const { code, stdout, stderr } = await runGit(args, { ...options, cwd });
  if (code !== 0) throw new UserError(`git failed in ${cwd}: ${stderr.trim()}`);
  return stdout.replace(/\n$/, "");
}

/** The commit that a name stands for, if there is one. */
export function findCommit(cwd: string, name: string): Promise<string | undefined> {
  return git(cwd, ["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`]).catch(() => undefined);
}

export async function listFiles(cwd: string, ...options: string[]): Promise<string[]> {
  return (await git(cwd, ["ls-files", "-z", ...options])).split("\0").slice(0, -1);
}

/** The top of the checkout that `cwd` is in. */
export function checkoutRoot(cwd: string): Promise<string> {
  if (!Bun.which("git")) throw new UserError("A worktree needs git. Install it, and put it on PATH.");
  return git(cwd, ["rev-parse", "--show-toplevel"]).catch(() => {
    throw new UserError(`A worktree needs a git repository, and ${cwd} is not in one.`);
  });
}
