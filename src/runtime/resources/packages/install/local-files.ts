// Files that git ignores in a package's clone, such as a `.env`. Unless the install made them, they exist nowhere else.

import { cpSync, lstatSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../../../platform/errors.ts";
import { readJsonObject } from "../../../../platform/json-file.ts";
import { ignoredFiles } from "./git.ts";
import type { InstallContext } from "./program.ts";

/** The ignored files that install scripts made, each with its stamp. */
const BUILD_RECORD = join(".git", "atomic-built.json");
const NAMED_FILES = 5;

export async function recordBuildOutput(clone: string, context: InstallContext): Promise<void> {
  const stamps = (await ignoredFiles(clone, context)).map((file) => [file, stampOf(join(clone, file))]);
  writeFileSync(join(clone, BUILD_RECORD), JSON.stringify(Object.fromEntries(stamps)));
}

/** Copies them into the clone that replaces `old`. With `force`, the new version's file wins where both have one. */
export async function carryLocalFiles(old: string, staged: string, context: InstallContext): Promise<void> {
  const files = await localFiles(old, context);
  const { free = [], taken = [] } = Object.groupBy(files, (file) => (isFree(staged, file) ? "free" : "taken"));
  if (taken.length > 0 && !context.force) throw wouldLose(old, taken);
  for (const file of free) {
    cpSync(join(old, file), join(staged, file), { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  }
}

export async function requireNoLocalFiles(clone: string, context: InstallContext): Promise<void> {
  const files = await localFiles(clone, context);
  if (files.length > 0) throw wouldLose(clone, files);
}

async function localFiles(clone: string, context: InstallContext): Promise<string[]> {
  const built = readJsonObject(join(clone, BUILD_RECORD)) ?? {};
  return (await ignoredFiles(clone, context)).filter((file) => built[file] !== stampOf(join(clone, file)));
}

function stampOf(path: string): string {
  const { size, mtimeMs } = lstatSync(path);
  return `${size} ${mtimeMs}`;
}

/** Nothing is at that path, and no file or link is in the way. A link could lead out of the clone. */
function isFree(root: string, file: string): boolean {
  const entryAt = (path: string) => lstatSync(join(root, path), { throwIfNoEntry: false });
  const isUsable = (folder: string): boolean =>
    folder === "." || (isUsable(dirname(folder)) && (entryAt(folder)?.isDirectory() ?? true));
  return isUsable(dirname(file)) && !entryAt(file);
}

function wouldLose(clone: string, files: readonly string[]): UserError {
  const more = files.length > NAMED_FILES ? ` and ${files.length - NAMED_FILES} more` : "";
  return new UserError(
    `${clone} holds ignored files that would be lost: ${files.slice(0, NAMED_FILES).join(", ")}${more}. Move them, or name the package with --force to drop them.`,
  );
}
