// Works out what a restore would write, keeping whatever else has happened to the files. It writes none of them.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isInside } from "atomic-agent/plugin";
import { type AttributedChange, changesOf } from "../attribution.ts";
import type { Checkpoints } from "../checkpoints.ts";
import { branchOf, mergeText } from "../git.ts";
import { type Change, LEFT_OUT, MAX_WRITTEN_BYTES, type State, sameState, statusOf } from "../snapshots/file-state.ts";
import type { CheckpointStore } from "../snapshots/store.ts";
import type { WorkTree } from "../snapshots/work-tree.ts";
import type { Step } from "../timeline.ts";
import { findVanished } from "./vanished.ts";

const OVERLAPPED = "somebody else changed it between the agent's changes";
const IN_USE = "it is a SQLite database that a program has open, or left open, and a restore could corrupt it";
const SQLITE_LOGS = ["-wal", "-journal"];

export interface RestorePlan {
  /** From what is on disk now. */
  changes: Change[];
  /** Those of the changed paths where somebody else's change would be overwritten. */
  conflicts: string[];
  /** Why each file is not restored, or only in part. */
  kept: Map<string, string>;
  /** A warning for each repository that is no longer on the branch where the changes were made. */
  switched: string[];
  /** When the work began. A folder that is older was not made by it. */
  since: number;
}

/** `wanted` picks the paths to restore. */
export async function planRestore(
  checkpoints: Checkpoints,
  steps: readonly Step[],
  wanted = (_path: string): boolean => true,
): Promise<RestorePlan> {
  const all = (await Array.fromAsync(steps, (step) => changesOf(checkpoints, step))).flat();
  const { ledger } = checkpoints.store;
  const [first] = steps
    .toReversed()
    .flatMap(({ span, direction }) => (direction === "back" ? ledger.commandsOf(span) : []));
  const chosen = all.filter(({ path }) => wanted(path));
  const mayLoseSource = first && chosen.some(({ after, byWriter }) => !after || byWriter);
  const vanished = mayLoseSource ? findVanished(checkpoints, first.before, all) : undefined;
  const plan = await planChanges(checkpoints, chosen, vanished);
  const since = Math.min(plan.since, ...steps.map(({ span }) => ledger.startOf(span) ?? 0));
  return { ...plan, since, switched: await switchedBranches(checkpoints, steps, plan.changes) };
}

/**
 * Fits changes, which were made for earlier versions of the files, to what is on disk now. If something has `vanished`,
 * no file that a command created is removed, and what the model wrote is backed up too, as it may be a copy of that.
 */
export async function planChanges(
  checkpoints: Checkpoints,
  all: AttributedChange[],
  vanished?: string,
): Promise<RestorePlan> {
  const { tree, store } = checkpoints;
  const changes = new Map<string, Change>();
  const kept = new Map<string, string>();
  const conflicts: string[] = [];

  for (const [path, history] of Map.groupBy(all, (change) => change.path)) {
    const doubt = history.find((change) => change.doubt)?.doubt;
    if (doubt) kept.set(path, doubt);
    const steps = joined(history.filter((change) => !change.doubt));
    if (steps.length === 0) continue;
    const before = checkpoints.stateOf(path, MAX_WRITTEN_BYTES);
    if ([before, ...steps.flatMap((step) => [step.before, step.after])].some((state) => state?.kind === "left-out")) {
      kept.set(path, LEFT_OUT);
      continue;
    }
    const { after, overwrites, stopped } = await replay(store, before, steps, doubt === undefined);
    if (stopped) kept.set(path, doubt ?? OVERLAPPED);
    if (sameState(before, after)) continue;
    const creation = history.at(-1);
    if (vanished && !after && !creation?.byWriter && !creation?.returnsTo) {
      kept.set(path, `it may be all that is left of ${vanished}`);
      continue;
    }
    // Throws if the store is damaged, which must be known before any file is written.
    if (after) store.getBlob(after.hash);
    const byWriter = !overwrites && !vanished && history.every((change) => change.byWriter);
    changes.set(path, { path, before, after, byWriter });
    if (overwrites) conflicts.push(path);
  }

  const keep = (path: string, reason: string): void => void (changes.delete(path) && kept.set(path, reason));
  for (const path of changes.keys()) {
    const database = path.replace(/-(wal|shm|journal)$/, "");
    const isRemoved = changes.has(database) && !changes.get(database)?.after;
    const exists = (suffix: string): boolean => statusOf(tree.absolute(database + suffix))?.isFile() === true;
    if (isRemoved || !SQLITE_LOGS.some(exists) || !exists("")) continue;
    changes.delete(path);
    kept.set(database, IN_USE);
  }
  const moves = all.filter(({ returnsTo }) => returnsTo);
  const planned = new Set(all.map(({ path }) => path));
  // Keeping one file may put it in the way of another, or leave another as the only copy.
  for (let count = 0; count !== changes.size; ) {
    count = changes.size;
    for (const { path, after } of changes.values()) {
      const obstacle =
        after && obstaclesTo(tree, path).find((other) => !changes.has(other) || changes.get(other)?.after);
      if (obstacle) keep(path, `${obstacle} is in its way`);
    }
    for (const { path, returnsTo = "" } of moves) {
      const isStuck = !planned.has(returnsTo) || (kept.has(returnsTo) && !changes.has(returnsTo));
      if (isStuck) keep(path, `it was moved from ${returnsTo}, which is not restored`);
    }
  }
  return {
    changes: [...changes.values()].sort((a, b) => (a.path < b.path ? -1 : 1)),
    conflicts: conflicts.filter((path) => changes.has(path)),
    kept,
    switched: [],
    since: Date.now(),
  };
}

/** The files that must go before `path` can be written: one in the place of its folder, or those in a folder in its place. */
export function obstaclesTo(tree: WorkTree, path: string): string[] {
  const blocker = tree.blockerOf(path);
  if (blocker) return [blocker];
  if (!statusOf(tree.absolute(path))?.isDirectory()) return [];
  return readdirSync(tree.absolute(path), { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => tree.pathOf(join(parentPath, name)));
}

/** Makes one change of each run that nobody else came between. */
function joined(history: readonly Change[]): Change[] {
  const runs: Change[] = [];
  for (const change of history) {
    const first = sameState(runs.at(-1)?.after, change.before) ? runs.pop() : undefined;
    runs.push({ ...(first ?? change), after: change.after });
  }
  return runs.filter(({ before, after }) => !sameState(before, after));
}

/** Only what was changed after the last step may be overwritten. Any other overlap stops the replay there. */
async function replay(
  store: CheckpointStore,
  start: State,
  steps: readonly Change[],
  mayOverwrite: boolean,
): Promise<{ after: State; overwrites: boolean; stopped: boolean }> {
  let state = start;
  let overwrites = false;
  for (const [index, { before, after }] of steps.entries()) {
    const untouched = sameState(state, before) || sameState(state, after);
    const merged = untouched ? undefined : await merge(store, state, before, after);
    const overlaps = !untouched && !merged;
    if (overlaps && (index > 0 || !mayOverwrite)) return { after: state, overwrites, stopped: true };
    overwrites ||= overlaps;
    state = merged ?? after;
  }
  return { after: state, overwrites, stopped: false };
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

async function switchedBranches(
  checkpoints: Checkpoints,
  steps: readonly Step[],
  changes: Change[],
): Promise<string[]> {
  const { store, tree } = checkpoints;
  const switched: string[] = [];
  const recorded = steps.flatMap(({ span }) => store.ledger.branchesOf(span));
  for (const [repository, branches] of Map.groupBy(recorded, (branch) => branch.repository)) {
    if (!changes.some(({ path }) => isInside(repository, tree.absolute(path)))) continue;
    const to = await branchOf(repository);
    const from = branches.find(({ name }) => name !== to)?.name;
    if (!from || !to) continue;
    switched.push(`${repository} was on ${from} and is now on ${to}. The files of ${from} would be written over it.`);
  }
  return switched;
}
