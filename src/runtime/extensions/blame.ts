import { dirname, sep } from "node:path";
import { canonicalPath } from "../../platform/paths.ts";
import type { Extension } from "./extension.ts";

const FRAME_WITH_FILE = /^\s+at .*[\\/].*:\d+/m;

/** Which extension an error that nobody caught came from, going by its stack. Undefined means that it is ours. */
export function blame(error: unknown, extensions: readonly Extension[]): string | undefined {
  const suspects = extensions.filter(({ source }) => source.kind === "file");
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  const culprit =
    suspects.find(({ path, modules }) =>
      [canonicalPath(path), ...modules].some((file) => stack.includes(`${file}:`)),
    ) ?? suspects.find(({ path }) => stack.includes(dirname(canonicalPath(path)) + sep));
  if (culprit) return culprit.path;
  // A rejected string, or a failed system call, has no frames. Our own code leaves no promise unwatched.
  if (suspects.length === 0 || FRAME_WITH_FILE.test(stack)) return undefined;
  return suspects.map(({ path }) => path).join(" or ");
}
