import { UserError } from "atomic-agent/plugin";
import { type Checkpoints, KEPT_DAYS } from "../checkpoints.ts";
import { ignoredUnder } from "../git.ts";
import { type Change, JUST_CHANGED, type Stamp } from "../snapshots/store.ts";
import { HEARTBEAT_MS, type Step } from "../timeline.ts";

export interface StepChanges {
  changes: Change[];
  /** Paths that are left out of `changes`, since they were written after the process that did the work had died. */
  changedLater: string[];
}

/** What taking a step does to the files. */
export async function changesOf(checkpoints: Checkpoints, step: Step): Promise<StepChanges> {
  const { before, after, endedBy } = await boundsOf(checkpoints, step.span);
  const { own = [], later = [] } = Object.groupBy(checkpoints.store.changesBetween(before, after), (change) =>
    change.after && writtenAt(change.after) > endedBy ? "later" : "own",
  );
  const changes =
    step.direction === "forward"
      ? await withoutFalseDeletions(checkpoints, own, after)
      : await withoutFalseDeletions(checkpoints, own.map(reversed), before);
  return { changes, changedLater: later.map(({ path }) => path) };
}

function writtenAt({ changedMs }: Stamp): number {
  return changedMs === JUST_CHANGED ? Date.now() : changedMs;
}

function reversed({ path, before, after }: Change): Change {
  return { path, before: after, after: before };
}

/** A file that a snapshot lacks may only have been ignored then, as .env is until somebody edits .gitignore. */
async function withoutFalseDeletions(
  { store, tree }: Checkpoints,
  changes: Change[],
  snapshot: number,
): Promise<Change[]> {
  const deleted = changes.filter(({ after }) => !after).map(({ path }) => path);
  if (deleted.length === 0) return changes;
  const rules = new Map(
    store
      .ignoreFilesAt(snapshot)
      .flatMap(({ path, kind, hash }) => (kind === "file" ? [[path, store.getBlob(hash)]] : [])),
  );
  const ignored = new Set(await ignoredUnder(tree.root, rules, deleted));
  // A tool's cache often holds a .gitignore that hides all of it. The cache stays, so that file must too.
  const hidesItself = ({ path, before }: Change): boolean =>
    path.endsWith("/.gitignore") && before?.kind === "file" && /^\*\r?$/m.test(store.getBlob(before.hash).toString());
  return changes.filter((change) => change.after || !(ignored.has(change.path) || hidesItself(change)));
}

interface Bounds {
  before: number;
  after: number;
  /** A time by which the work had stopped. It matters only where `after` was taken long after that. */
  endedBy: number;
}

async function boundsOf(checkpoints: Checkpoints, id: string): Promise<Bounds> {
  const { store } = checkpoints;
  const span = store.getSpan(id);
  if (!span) {
    throw new UserError(
      `That checkpoint is gone: they are kept for ${KEPT_DAYS} days, on the machine and in the folder where they were taken. /tree still moves the conversation.`,
    );
  }
  const { before, after } = span;
  if (after !== null) return { before, after, endedBy: Number.POSITIVE_INFINITY };
  // The work is still going on, or its process died. The next snapshot after it is the nearest thing to its end.
  const next = store.head > before ? before + 1 : await checkpoints.snapshot();
  return { before, after: next, endedBy: (store.lastHeartbeat(id) ?? Number.POSITIVE_INFINITY) + 2 * HEARTBEAT_MS };
}
