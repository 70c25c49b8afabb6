import { readdirSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ancestorsOf } from "atomic-agent/internal";
import { canonicalPath, type ExtensionContext, type FileChange, isInside } from "atomic-agent/plugin";
import type { Checkpoints } from "../checkpoints.ts";
import { type Change, isSettled, statusOf } from "../snapshots/file-state.ts";
import { backUp } from "./backup.ts";
import { obstaclesTo, type RestorePlan } from "./plan.ts";

/** Carries out a plan through the one writer, as the work of `span`, so that it can be reversed in its turn. */
export async function applyPlan(
  checkpoints: Checkpoints,
  { changes, since }: RestorePlan,
  span: string,
  ctx: Pick<ExtensionContext, "cwd" | "changeFiles">,
): Promise<void> {
  const { tree, store } = checkpoints;
  const write = async (some: readonly Change[]): Promise<void> => {
    if (some.length === 0) return;
    const files = some.map(({ path, before, after }): FileChange => {
      return { path: tree.absolute(path), before: store.versionOf(before), after: store.versionOf(after) };
    });
    for (const { path } of files) if (statusOf(path)?.isDirectory()) removeHollow(path);
    const ids = store.ledger.addWrites(span, some);
    await ctx.changeFiles(files).catch((error: unknown) => {
      store.ledger.removeWrites(ids);
      throw error;
    });
  };
  const foldersOf = (some: readonly Change[]): string[] => [
    ...new Set(some.map(({ path }) => dirname(tree.absolute(path)))),
  ];

  await backUp(checkpoints, changes, span);
  await checkpoints.noteBranches(span, foldersOf(changes));
  // Where a folder comes back, the one that it was renamed to may go, old as it is.
  const madeSince = foldersOf(changes).every(statusOf) ? since : 0;
  // A file that swaps places with a folder has to wait until the other is gone.
  const { ready = [], waiting = [] } = Object.groupBy(changes, ({ path, after }) =>
    after && obstaclesTo(tree, path).length > 0 ? "waiting" : "ready",
  );
  await write(ready);
  await write(waiting);
  for (const folder of foldersOf(changes.filter(({ after }) => !after))) {
    removeEmptyFolders(folder, madeSince, canonicalPath(ctx.cwd));
  }
}

function removeEmptyFolders(deepest: string, since: number, cwd: string): void {
  try {
    for (const folder of ancestorsOf(deepest)) {
      const bornMs = statusOf(folder)?.birthtimeMs;
      if (isInside(folder, cwd) || (bornMs && isSettled(bornMs, since))) return;
      rmdirSync(folder);
    }
  } catch {
    // The first folder that still holds something ends the climb.
  }
}

/** Removes a directory that holds nothing but directories. */
function removeHollow(directory: string): void {
  for (const child of readdirSync(directory, { withFileTypes: true })) {
    if (child.isDirectory()) removeHollow(join(directory, child.name));
  }
  rmdirSync(directory);
}
