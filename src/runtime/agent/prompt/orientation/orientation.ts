// What a model would otherwise spend its first request on. It is taken once, and none of the project's code runs.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { tryOr } from "../../../../platform/errors.ts";
import { ancestorsOf, isInside } from "../../../../platform/paths.ts";
import { posixShell } from "../../../../tools/shell/shells.ts";
import { gitState } from "./git-state.ts";
import { testCommand } from "./test-command.ts";
import { plainName, treeMap } from "./tree-map.ts";

/** About 400 tokens. */
const MAX_CHARS = 1_300;
const MOST_CHANGED_NAMED = 6;
const TIME_LIMIT_MS = 500;

export async function describeProject(
  cwd: string,
  shellPath: string | undefined,
  isHidden: (path: string) => boolean = () => false,
): Promise<string> {
  const deadline = performance.now() + TIME_LIMIT_MS;
  const root = ancestorsOf(cwd).find((folder) => existsSync(join(folder, ".git")));
  const git = root === undefined ? undefined : await gitState(cwd, root, TIME_LIMIT_MS);
  const changed = git?.changed.filter((route) => !isHidden(join(cwd, route))) ?? [];
  const facts = [
    git && `Git, at the start: branch ${plainName(git.branch)}, ${describeChanges(changed)}`,
    !isHidden(join(cwd, "package.json")) && testCommand(cwd),
    describeShell(shellPath),
  ]
    .filter(Boolean)
    .join("\n");
  // A home folder is no project, and the names in it are nobody's business.
  if (isInside(cwd, homedir())) return facts;
  const map = treeMap(cwd, { ignored: git?.ignored ?? [], isHidden, maxChars: MAX_CHARS - facts.length, deadline });
  return [facts, map && `Files:\n${map}`].filter(Boolean).join("\n");
}

function describeChanges(changed: readonly string[]): string {
  const more = changed.length > MOST_CHANGED_NAMED ? ` and ${changed.length - MOST_CHANGED_NAMED} more` : "";
  return changed.length > 0
    ? `changed ${changed.slice(0, MOST_CHANGED_NAMED).map(plainName).join(" ")}${more}`
    : "clean";
}

function describeShell(shellPath: string | undefined): string | undefined {
  // If there is no shell, the tool says so when it is called.
  const [path = "bash"] = tryOr(() => posixShell(shellPath)(""), []);
  const name = basename(path).replace(/\.exe$/i, "");
  return name === "bash" ? undefined : `The bash tool runs ${name}, not bash.`;
}
