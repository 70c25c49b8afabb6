// Which files ripgrep visits below a directory.

import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { ancestorsOf, canonicalPath } from "../../platform/paths.ts";

export interface WalkOptions {
  /** Include names that start with a dot. Default true. */
  hidden?: boolean | undefined;
  /** Obey .gitignore files, inside a repository or not. Default true. */
  gitignore?: boolean | undefined;
  /** Pruned folders to enter all the same. */
  enter?: readonly string[];
  maxDepth?: number | undefined;
}

export const PRUNED_DIRECTORIES = [".git", "node_modules"];

export function walkArguments(
  root: string,
  { hidden = true, gitignore = true, enter = [], maxDepth }: WalkOptions,
): string[] {
  // A project that ignores its own `dist` does not mean that of a dependency.
  const isInPruned = enter.length > 0 || root.split(sep).some((name) => PRUNED_DIRECTORIES.includes(name));
  return [
    ...(hidden ? ["--hidden"] : []),
    ...ignoreArguments(root, gitignore && !isInPruned),
    ...PRUNED_DIRECTORIES.filter((name) => !enter.includes(name)).map((name) => `--glob=!${name}`),
    ...(maxDepth === undefined ? [] : [`--max-depth=${maxDepth}`]),
  ];
}

function ignoreArguments(root: string, gitignore: boolean): string[] {
  if (!gitignore) return ["--no-ignore"];
  // --no-require-git also reads the ignore files above a repository, where a dotfiles repository often ignores `*`.
  const isInRepository = ancestorsOf(canonicalPath(root)).some((directory) => existsSync(join(directory, ".git")));
  return isInRepository ? [] : ["--no-require-git"];
}
