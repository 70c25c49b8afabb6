import { dirname, sep } from "node:path";
import { canonicalPath } from "../../platform/paths.ts";
import { PRODUCT_ROOT } from "../resources/product-root.ts";
import type { Extension } from "./extension.ts";

/** Which extensions an error that nobody caught may have come from, going by its stack. Undefined means that it is ours. */
export function blame(error: unknown, extensions: readonly Extension[]): string | undefined {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  const suspects = extensions.filter(({ source }) => source.kind === "file").map(({ path }) => path);
  const byFile = suspects.filter((path) => stack.includes(`${canonicalPath(path)}:`));
  const byFolder = suspects.filter((path) => stack.includes(dirname(canonicalPath(path)) + sep));
  // A rejected string or a failed system call names no file at all, and our own code leaves no promise unwatched.
  const byElimination = stack.includes(PRODUCT_ROOT) ? [] : suspects;
  return [byFile, byFolder, byElimination].find(({ length }) => length > 0)?.join(" or ");
}
