// The sets of changes that a user can look at. `revert` takes any part of one back.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type SessionEntry, UserError } from "atomic-agent/plugin";
import { changesOf } from "./attribution.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { uncommittedFiles } from "./git.ts";
import { type Change, LEFT_OUT, sameState } from "./snapshots/file-state.ts";
import { lastPrompt, spansOn } from "./timeline.ts";

export type Scope = "prompt" | "session" | "uncommitted";

export interface ChangeSet {
  /** One for each file, sorted by path. The store has the contents of both sides. */
  changes: Change[];
  /** Why each of the other changed files is not among them. */
  omitted: Map<string, string>;
}

export async function changeSet(
  checkpoints: Checkpoints,
  scope: Scope,
  branch: readonly SessionEntry[],
): Promise<ChangeSet> {
  const omitted = new Map<string, string>();
  const net = new Map<string, Change>();
  if (scope === "uncommitted") for (const change of await uncommitted(checkpoints)) net.set(change.path, change);
  else {
    for (const span of spansOn(scope === "prompt" ? lastPrompt(branch) : branch)) {
      for (const { path, before, after, byWriter, doubt } of await changesOf(checkpoints, {
        span,
        direction: "forward",
      })) {
        const earlier = net.get(path) ?? { path, before, after: before, byWriter };
        const isOwn = byWriter && earlier.byWriter && sameState(earlier.after, before);
        if (doubt) omitted.set(path, doubt);
        else net.set(path, { ...earlier, after, byWriter: isOwn });
      }
    }
  }
  const changes: Change[] = [];
  for (const change of net.values()) {
    if (sameState(change.before, change.after)) continue;
    if (change.before?.kind === "left-out" || change.after?.kind === "left-out") omitted.set(change.path, LEFT_OUT);
    else changes.push(change);
  }
  return { changes: changes.sort((a, b) => (a.path < b.path ? -1 : 1)), omitted };
}

async function uncommitted(checkpoints: Checkpoints): Promise<Change[]> {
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
