// The sets of changes that a user can look at. `revert` takes any part of one back.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type SessionEntry, UserError } from "atomic-agent/plugin";
import { type AttributedChange, changesOf } from "./attribution.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { uncommittedFiles } from "./git.ts";
import { type Change, LEFT_OUT, sameState } from "./snapshots/file-state.ts";
import { lastPrompt, spansOn } from "./timeline.ts";

export type Scope = "prompt" | "session" | "uncommitted";

export interface ChangedFile {
  path: string;
  /** The store has the contents of both sides. */
  change?: Change;
  /** Why some or all of what happened to it is not shown. */
  omitted?: string | undefined;
}

/** Sorted by path, but those with nothing to show come last. */
export async function changedFiles(
  checkpoints: Checkpoints,
  scope: Scope,
  branch: SessionEntry[],
): Promise<ChangedFile[]> {
  const spans = spansOn(scope === "prompt" ? lastPrompt(branch) : branch);
  const ofSpan = (span: string): Promise<AttributedChange[]> => changesOf(checkpoints, { span, direction: "forward" });
  const all = scope === "uncommitted" ? await uncommitted(checkpoints) : (await Array.fromAsync(spans, ofSpan)).flat();
  const files = [...Map.groupBy(all, ({ path }) => path)].flatMap(([path, history]): ChangedFile[] => {
    const omitted = history.findLast(({ doubt }) => doubt)?.doubt;
    const certain = history.filter(({ doubt }) => !doubt);
    const [before, after] = [certain[0]?.before, certain.at(-1)?.after];
    if (sameState(before, after)) return omitted ? [{ path, omitted }] : [];
    if (before?.kind === "left-out" || after?.kind === "left-out") return [{ path, omitted: LEFT_OUT }];
    const byWriter = history.every(
      (each, at) => each.byWriter && sameState(history[at - 1]?.after ?? before, each.before),
    );
    return [{ path, change: { path, before, after, byWriter }, omitted }];
  });
  return files.sort((a, b) => Number(!a.change) - Number(!b.change) || (a.path < b.path ? -1 : 1));
}

async function uncommitted(checkpoints: Checkpoints): Promise<AttributedChange[]> {
  const { store, tree } = checkpoints;
  if (!existsSync(join(tree.root, ".git"))) {
    throw new UserError(`${tree.root} is not in a git work tree. /diff session shows what the agent changed.`);
  }
  const files = (await Array.fromAsync(uncommittedFiles(tree.root))).filter(({ path }) => !tree.isOurs(path));
  return store.transact(() =>
    files.map(({ path, committed }) => {
      const after = checkpoints.stateOf(path);
      const before = store.stateOf(committed);
      // Of a file's permissions, git keeps only whether it may be run.
      const sameMode = before && after?.kind === before.kind && ((before.mode ^ after.mode) & 0o100) === 0;
      return { path, before: sameMode ? { ...before, mode: after.mode } : before, after };
    }),
  );
}
