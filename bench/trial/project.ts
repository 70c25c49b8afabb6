// Lays out a task's project in a workspace, and judges it by the hidden tests.

import { appendFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { $ } from "bun";
import { Workspace } from "../../test/support/workspace.ts";
import { nodeModules, sourceTree } from "./sources.ts";
import type { Task } from "./tasks.ts";

const JUDGE_TIMEOUT_MS = 180_000;
// Published archives leave out the project's .gitignore.
const IGNORED = "node_modules\n__pycache__\n.pytest_cache\n.nyc_output\n";

export interface Verdict {
  passed: boolean;
  output: string;
}

/** Makes the workspace's project a git repository that holds one version of the package. */
export async function checkOut(w: Workspace, task: Task, version: string): Promise<void> {
  await $`cp -a ${await sourceTree(task, version)}/. ${w.project}`;
  const modules = await nodeModules(task);
  if (modules) await $`cp -a ${modules} ${w.project}`;
  // Python imports the project as if it were installed for development.
  w.env.PYTHONPATH = `${w.project}/src:${w.project}`;
  w.env.PYTEST_DISABLE_PLUGIN_AUTOLOAD = "1";
  w.write(join(w.home, ".gitconfig"), "[user]\nname = trial\nemail = trial@example.invalid\n");
  await $`git init -q -b main`.cwd(w.project).env(w.env);
  await appendFile(join(w.project, ".git/info/exclude"), IGNORED);
  await $`git add -A && git commit -q -m ${`Release ${version}`}`.cwd(w.project).env(w.env).quiet();
}

/** What has changed since the check-out, committed or not. */
export function changes(w: Workspace): Promise<string> {
  return $`git add -A && git diff --cached $(git rev-list --max-parents=0 HEAD)`
    .cwd(w.project)
    .env(w.env)
    .nothrow()
    .text();
}

/** Replaces the project's tests with the newer version's, and runs the task's share of them. */
export async function judge(w: Workspace, task: Task): Promise<Verdict> {
  const tests = join(w.project, task.project.tests);
  await rm(tests, { recursive: true, force: true });
  await $`cp -a ${join(await sourceTree(task, task.to), task.project.tests)} ${tests}`;
  const child = Bun.spawn(["sh", "-c", `exec 2>&1; ${task.judge}`], {
    cwd: w.project,
    env: w.env,
    stdout: Bun.file(join(w.root, "judge.log")),
    timeout: JUDGE_TIMEOUT_MS,
  });
  return { passed: (await child.exited) === 0, output: w.text("../judge.log") };
}

/** Judges a published version: a sound task fails in the older one and passes in the newer. */
export async function judgeVersion(task: Task, version: string): Promise<Verdict> {
  using w = new Workspace();
  await checkOut(w, task, version);
  return await judge(w, task);
}
