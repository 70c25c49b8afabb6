import { dirname } from "node:path";
import { canonicalPath, isInside } from "../../platform/paths.ts";
import { isOwnCode } from "../resources/product-root.ts";
import type { Extension } from "./extension.ts";

const FILE_IN_FRAME = /^\s+at (?:.*? \()?(?:async )?((?:[a-z]:)?[\\/].*?):\d+(?::\d+)?\)?$/gim;

/** Whose code an error that nobody caught came from, going by its stack. Undefined means that it is ours. */
export function blame(error: unknown, extensions: readonly Extension[]): string | undefined {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  const files = [...stack.matchAll(FILE_IN_FRAME)].flatMap(([, file]) => file ?? []);
  const suspects = extensions.filter(({ source }) => source.kind === "file").map(({ path }) => path);
  // A rejected string or a failed system call names no file at all, and our own code leaves no promise unwatched.
  if (files.length === 0) return suspects.join(" or ") || undefined;

  const foreign = files.filter((file) => !isOwnCode(file));
  const named = suspects.find((path) => foreign.includes(canonicalPath(path)));
  const near = suspects.filter((path) => foreign.some((file) => isInside(dirname(canonicalPath(path)), file)));
  // The file itself is named if no extension is its clear owner: a workflow, say, or an extension since removed.
  return named ?? (near.length === 1 ? near[0] : foreign[0]);
}
