import { sep } from "node:path";
import { ripgrep } from "./ripgrep.ts";

export interface WalkOptions {
  /** Include names that start with a dot. Default true. */
  hidden?: boolean;
  /** Obey .gitignore files, inside a repository or not. Default true. */
  gitignore?: boolean;
  /** Pruned folders to enter all the same. */
  enter?: readonly string[];
  maxDepth?: number | undefined;
}

export const PRUNED_DIRECTORIES = [".git", "node_modules"];

export function walkArguments({ hidden = true, gitignore = true, enter = [], maxDepth }: WalkOptions): string[] {
  return [
    ...(hidden ? ["--hidden"] : []),
    gitignore ? "--no-require-git" : "--no-ignore",
    ...PRUNED_DIRECTORIES.filter((name) => !enter.includes(name)).map((name) => `--glob=!${name}`),
    ...(maxDepth === undefined ? [] : [`--max-depth=${maxDepth}`]),
  ];
}

/** The files below `root` as relative paths with `/`, in batches and in no order. The signal ends the list early. */
export async function* listFiles(
  root: string,
  { signal, ...walk }: WalkOptions & { signal?: AbortSignal } = {},
): AsyncGenerator<string[]> {
  const args = ["--files", "--null", ...walkArguments(walk)];
  for await (const paths of ripgrep(args, { cwd: root, separator: "\0", signal })) {
    yield sep === "/" ? paths : paths.map((path) => path.replaceAll(sep, "/"));
  }
}
