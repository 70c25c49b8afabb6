import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { NO_GIT_REPOSITORY } from "../../../../platform/environment.ts";
import { UserError } from "../../../../platform/errors.ts";
import { REF_RECORD } from "../locations.ts";
import type { GitSource } from "../source.ts";
import { type InstallContext, runProgram } from "./program.ts";

/** What installing dependencies leaves in a clone. */
const INSTALL_TRACES = ["node_modules/**", "package-lock.json", "bun.lock*", "pnpm-lock.yaml", "yarn.lock"];
const WITHOUT_TRACES = ["--", ...INSTALL_TRACES.map((pattern) => `:(exclude,glob)**/${pattern}`)];
const IGNORED = "!! ";

export async function clone({ url, ref }: GitSource, folder: string, context: InstallContext): Promise<void> {
  await git(["clone", "--quiet", "--origin=origin", "--filter=blob:none", "--", url, folder], dirname(folder), context);
  if (ref !== undefined) await git(["checkout", "--quiet", ref, "--"], folder, context);
  writeFileSync(join(folder, REF_RECORD), ref ?? "");
}

export async function commitOf(folder: string, context: InstallContext): Promise<string> {
  return git(["rev-parse", "HEAD"], folder, context);
}

/** The commit that a fresh clone would be at. */
export async function latestCommit({ url }: GitSource, cwd: string, context: InstallContext): Promise<string> {
  const [commit = ""] = (await git(["ls-remote", "--", url, "HEAD"], cwd, context)).split(/\s/);
  return commit;
}

/** Throws unless all that `folder` holds, other than ignored files, could be fetched again. */
export async function requireNoLocalWork(folder: string, context: InstallContext): Promise<void> {
  const edits = await git(["status", "--porcelain", "--untracked-files=all", ...WITHOUT_TRACES], folder, context);
  const commits = await git(["rev-list", "-1", "--all", "--not", "--remotes", "--tags"], folder, context);
  if (edits || commits) {
    throw new UserError(
      `${folder} holds changes that would be lost. Push or move them, or name the package with --force to drop them.`,
    );
  }
}

export async function ignoredFiles(folder: string, context: InstallContext): Promise<string[]> {
  const args = ["status", "--porcelain", "-z", "--no-renames", "--ignored", "--untracked-files=all", ...WITHOUT_TRACES];
  const rows = (await git(args, folder, context)).split("\0");
  return rows.filter((row) => row.startsWith(IGNORED)).map((row) => row.slice(IGNORED.length));
}

function git(args: readonly string[], cwd: string, context: InstallContext): Promise<string> {
  const env = { ...NO_GIT_REPOSITORY, ...(!context.mayAsk && { GIT_TERMINAL_PROMPT: "0" }) };
  const ifMissing = "Install git to use packages from a repository.";
  return runProgram({ name: `git ${args[0]}`, command: ["git", ...args], cwd, env, ifMissing }, context);
}
