import { NO_GIT_REPOSITORY } from "./environment.ts";
import { type ProcessOptions, type ProcessResult, runProcess } from "./run-process.ts";

/**
 * Git must not run a program that an untrusted folder, or a sandboxed command, has named: a file monitor, or the
 * filters of a nested repository or of a bare one that it comes upon.
 */
const WITHOUT_PROGRAMS = ["core.fsmonitor=", "diff.ignoreSubmodules=dirty", "safe.bareRepository=explicit"];

/** Runs git on atomic's own behalf. */
export function runGit(args: readonly string[], options: ProcessOptions): Promise<ProcessResult> {
  const settings = WITHOUT_PROGRAMS.flatMap((setting) => ["-c", setting]);
  return runProcess(["git", ...settings, ...args], { ...options, env: { ...NO_GIT_REPOSITORY, ...options.env } });
}
