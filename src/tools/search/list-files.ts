import { sep } from "node:path";
import { ripgrep } from "./ripgrep.ts";
import { type WalkOptions, walkArguments } from "./walk.ts";

interface ListOptions extends WalkOptions {
  signal?: AbortSignal;
  /** More arguments for ripgrep, to list only the files whose content matches. */
  matching?: string[];
}

/** The files below `root` as relative paths with `/`, in batches and in no order. The signal ends the list early. */
export async function* listFiles(
  root: string,
  { signal, matching, ...walk }: ListOptions = {},
): AsyncGenerator<string[]> {
  const mode = matching ? ["--files-with-matches", ...matching, "."] : ["--files"];
  for await (const paths of ripgrep(["--null", ...walkArguments(root, walk), ...mode], {
    cwd: root,
    separator: "\0",
    signal,
  })) {
    yield paths.map(relativeName);
  }
}

export function relativeName(printed: string): string {
  return printed.replaceAll(sep, "/").replace(/^\.\//, "");
}
