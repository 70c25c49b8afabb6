import { join, sep } from "node:path";
import { ripgrep } from "./ripgrep.ts";
import { type WalkOptions, walkArguments } from "./walk.ts";

export interface ListOptions extends WalkOptions {
  signal?: AbortSignal;
  isHidden?(path: string): boolean;
}

/** The files below `root` as relative paths with `/`, in batches and in no order. The signal ends the list early. */
export async function* listFiles(root: string, options: ListOptions = {}): AsyncGenerator<string[]> {
  const { signal, isHidden, ...walk } = options;
  const args = ["--null", ...walkArguments(root, walk), "--files"];
  for await (const paths of ripgrep(args, { cwd: root, separator: "\0", signal })) {
    yield paths.map(relativeName).filter((route) => !isHidden?.(join(root, route)));
  }
}

export function relativeName(printed: string): string {
  return printed.replaceAll(sep, "/").replace(/^\.\//, "");
}
