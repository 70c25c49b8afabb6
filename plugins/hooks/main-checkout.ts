// A worktree lacks what is not committed, so it also runs the hooks of its main checkout.

import { join, relative } from "node:path";
import { checkoutOf, projectDirsToRead, TrustStore } from "atomic-agent/internal";
import { canonicalPath, type ExtensionAPI, isInside, readTextFile } from "atomic-agent/plugin";

export interface MainCheckout {
  /** The one that stands for the working directory. */
  folder: string;
  /** Its settings files that have hooks. */
  files: string[];
}

/** Undefined unless this is a linked worktree, and its main checkout has hooks and is trusted. */
export function mainCheckoutOf(pi: ExtensionAPI): MainCheckout | undefined {
  const { root, main, linked } = checkoutOf(pi.cwd);
  if (!linked) return undefined;
  const folder = join(main, relative(root, canonicalPath(pi.cwd)));
  const files = projectDirsToRead(folder)
    .map((directory) => join(directory, "settings.json"))
    .filter((file) => readTextFile(file)?.includes('"hooks"'));
  if (files.length === 0) return undefined;
  // Under `--worktree`, an answer for this run alone, such as `--approve`, is about the main checkout too.
  const isTrusted = new TrustStore(pi.agentDir).find(folder)?.trusted ?? isInside(`${main}.worktrees`, root);
  if (isTrusted && pi.isProjectTrusted()) return { folder, files };
  pi.warn(`${folder} or this worktree is not trusted, so its hooks do not run here. Use /trust in each.`);
  return undefined;
}
