// Works out what a restore would write, keeping whatever else has happened to the files. It writes none of them.

import type { Checkpoints } from "../checkpoints.ts";
import { mergeText } from "../git.ts";
import { type FileState, readState, sameState } from "../snapshots/file-state.ts";
import type { Change, CheckpointStore } from "../snapshots/store.ts";
import type { Step } from "../timeline.ts";
import { changesOf } from "./span-changes.ts";

export interface RestorePlan {
  /** From what is on disk now. */
  changes: Change[];
  /** Those of the changed paths where somebody else's change would be overwritten. */
  conflicts: string[];
  /** Files that should change, but that no checkpoint holds. */
  leftOut: string[];
  /** Files that were written after a crash, so that the agent's part in them is unknown. */
  changedLater: string[];
}

type State = FileState | undefined;

export async function planRestore(checkpoints: Checkpoints, steps: readonly Step[]): Promise<RestorePlan> {
  const { tree, store } = checkpoints;
  const taken = await Array.fromAsync(steps, (step) => changesOf(checkpoints, step));
  const all = taken.flatMap((step) => step.changes);
  const changedLater = [...new Set(taken.flatMap((step) => step.changedLater))];
  const plan: RestorePlan = { changes: [], conflicts: [], leftOut: [], changedLater };

  for (const [path, history] of Map.groupBy(all, (change) => change.path)) {
    const status = tree.statusOf(path);
    const before = status && readState(tree.absolute(path), status, (bytes) => store.putBlob(bytes));
    const states = [before, ...history.flatMap((change) => [change.before, change.after])];
    if (states.some((state) => state?.kind === "left-out")) {
      plan.leftOut.push(path);
      continue;
    }
    const { after, overwrites } = await replay(store, before, history);
    if (sameState(before, after)) continue;
    // Throws if the store is damaged, which must be known before any file is written.
    if (after) store.getBlob(after.hash);
    plan.changes.push({ path, before, after });
    if (overwrites) plan.conflicts.push(path);
  }
  plan.changes.sort((a, b) => (a.path < b.path ? -1 : 1));
  return plan;
}

async function replay(
  store: CheckpointStore,
  start: State,
  history: readonly Change[],
): Promise<{ after: State; overwrites: boolean }> {
  // A file that is already where the steps would leave it was rewound by hand, or never brought forward.
  if (sameState(start, history.at(-1)?.after)) return { after: start, overwrites: false };
  let state = start;
  let overwrites = false;
  for (const { before, after } of history) {
    const untouched = sameState(state, before) || sameState(state, after);
    const merged = untouched ? undefined : await merge(store, state, before, after);
    overwrites ||= !untouched && !merged;
    state = merged ?? after;
  }
  return { after: state, overwrites };
}

/** Undefined if the two changes overlap. */
async function merge(store: CheckpointStore, current: State, base: State, wanted: State): Promise<State> {
  if (current?.kind !== "file" || base?.kind !== "file" || wanted?.kind !== "file") return undefined;
  const mode = current.mode === base.mode ? wanted.mode : current.mode;
  if (current.hash === base.hash) return { ...wanted, mode };
  if (wanted.hash === base.hash) return { ...current, mode };
  const bytes = await mergeText(store.getBlob(current.hash), store.getBlob(base.hash), store.getBlob(wanted.hash));
  return bytes && { kind: "file", mode, hash: store.putBlob(bytes) };
}
