// What a worktree can hold that a patch cannot.

import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { git, listFiles } from "./git.ts";
import { unwatchedFiles } from "./snapshot.ts";

const GITLINK_MODE = "160000";
/** Folders that a tool makes again when asked, by their name or by a file that marks them. */
const CACHE_NAMES = ["node_modules", "__pycache__"];
const CACHE_MARKERS = ["CACHEDIR.TAG", "pyvenv.cfg"];

/** Names the work that would be lost with the worktree and its branch. Call it once all that can be staged is. */
export async function unsavedWork(worktree: string, branch: string): Promise<string[]> {
  const ignored = await listFiles(worktree, "--others", "--ignored", "--exclude-standard", "--directory");
  const strayCommit = await git(worktree, ["rev-list", "-1", "--ignore-missing", `refs/heads/${branch}`, "^HEAD"]);
  return [
    // All that is left untracked is repositories.
    ...(await listFiles(worktree, "--others", "--exclude-standard")),
    ...(await trackedRepositories(worktree)),
    ...(await unwatchedFiles(worktree)),
    // A folder that holds only ignored files is listed along with them.
    ...ignored.filter((path, at) => !isParent(path, ignored[at + 1]) && !isCache(join(worktree, path))),
    ...(strayCommit ? [`commits on ${branch}`] : []),
  ];
}

/** Submodules with anything in them, and tracked folders in which `git init` was run. */
async function trackedRepositories(worktree: string): Promise<string[]> {
  const submodules: string[] = [];
  const folders = new Set(["."]);
  for (const entry of await listFiles(worktree, "--stage")) {
    const path = entry.slice(entry.indexOf("\t") + 1);
    if (entry.startsWith(GITLINK_MODE)) submodules.push(path);
    for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  folders.delete(".");
  return [
    ...submodules.filter((path) => existsSync(join(worktree, path)) && readdirSync(join(worktree, path)).length > 0),
    ...[...folders].filter((folder) => existsSync(join(worktree, folder, ".git"))),
  ].map((folder) => `${folder}/`);
}

function isParent(path: string, next: string | undefined): boolean {
  return path.endsWith("/") && next?.startsWith(path) === true;
}

function isCache(path: string): boolean {
  return CACHE_NAMES.includes(basename(path)) || CACHE_MARKERS.some((marker) => existsSync(join(path, marker)));
}
