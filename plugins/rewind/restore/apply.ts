import { mkdirSync, readdirSync, rmdirSync, rmSync, symlinkSync } from "node:fs";
import { replaceFile } from "atomic-agent/internal";
import { isInside, messageOf, UserError } from "atomic-agent/plugin";
import type { Checkpoints } from "../checkpoints.ts";
import { readState, sameState, statusOf } from "../snapshots/file-state.ts";
import type { Change } from "../snapshots/store.ts";
import { parentOf, type WorkTree } from "../snapshots/work-tree.ts";

/** Makes each change that it can, and returns why each of the others failed, by path. `cwd` is never removed. */
export function applyChanges(checkpoints: Checkpoints, changes: readonly Change[], cwd: string): Map<string, string> {
  const failures = new Map<string, string>();
  // Deletions come first, since a file may stand where a directory is to go.
  for (const change of changes.toSorted((a, b) => Number(Boolean(a.after)) - Number(Boolean(b.after)))) {
    try {
      applyChange(checkpoints, change, cwd);
    } catch (error) {
      failures.set(change.path, messageOf(error));
    }
  }
  return failures;
}

function applyChange({ tree, store }: Checkpoints, { path, before, after }: Change, cwd: string): void {
  const file = tree.absolute(path);
  const status = tree.statusOf(path);
  if (!sameState(status && readState(file, status, (bytes) => store.putBlob(bytes)), before)) {
    throw new UserError("it has just been changed again");
  }
  if (!after) {
    rmSync(file);
    removeEmptyFolders(tree, parentOf(path), cwd);
    return;
  }
  const bytes = store.getBlob(after.hash);
  makeFolder(tree, parentOf(path));
  if (status?.isDirectory()) removeIfHollow(file);
  else if (status && (after.kind === "link" || before?.kind !== "file")) rmSync(file);
  if (after.kind === "link") symlinkSync(bytes, file);
  else replaceFile(file, bytes, after.mode);
}

/** One level at a time, so that a symlink on the way is refused and never followed out of the tree. */
function makeFolder(tree: WorkTree, folder: string): void {
  if (folder === "") return;
  makeFolder(tree, parentOf(folder));
  const status = statusOf(tree.absolute(folder));
  if (!status) mkdirSync(tree.absolute(folder));
  else if (!status.isDirectory()) throw new UserError(`${folder} is no longer a directory`);
}

function removeEmptyFolders(tree: WorkTree, folder: string, cwd: string): void {
  try {
    for (let at = folder; at !== "" && !isInside(tree.absolute(at), cwd); at = parentOf(at)) {
      rmdirSync(tree.absolute(at));
    }
  } catch {
    // The first folder that still holds something ends the climb.
  }
}

/** Removes a directory that holds nothing but directories, and throws if it holds more. */
function removeIfHollow(directory: string): void {
  for (const child of readdirSync(directory, { withFileTypes: true })) {
    if (!child.isDirectory()) throw new UserError("a directory with other files in it has taken its place");
    removeIfHollow(`${directory}/${child.name}`);
  }
  rmdirSync(directory);
}
