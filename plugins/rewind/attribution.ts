// Which changes were a span's own work, and which only happened while it ran.

import { UserError } from "atomic-agent/plugin";
import ignore from "ignore";
import { type Checkpoints, KEPT_DAYS } from "./checkpoints.ts";
import { type Change, isSettled, JUST_CHANGED, reversed, type State } from "./snapshots/file-state.ts";
import type { Command } from "./snapshots/ledger.ts";
import type { CheckpointStore, Version } from "./snapshots/store.ts";
import type { Step } from "./timeline.ts";

const ARRIVED = "older than the command that brought it here, so it may be the only copy";
const SHARED = "another session may have changed it";
const AFTER_CRASH = "it may have been changed after atomic was killed";

export interface AttributedChange extends Change {
  /** Why this change must not be acted on. */
  doubt?: string | undefined;
  /** The file that gets back the contents which this change removes, as when a move is reversed. */
  returnsTo?: string | undefined;
}

/** What taking a step does to the files, in order. */
export async function changesOf(checkpoints: Checkpoints, step: Step): Promise<AttributedChange[]> {
  const { ledger } = checkpoints.store;
  if (ledger.startOf(step.span) === undefined) {
    throw new UserError(
      `That checkpoint is gone: they are kept for ${KEPT_DAYS} days, on the machine and in the folder where they were taken. /tree still moves the conversation.`,
    );
  }
  let writes = ledger.writesOf(step.span);
  const found: { snapshot: number; change: AttributedChange }[] = [];
  for (const command of ledger.commandsOf(step.span)) {
    const { before } = command;
    const after = await endOf(checkpoints, command);
    const changes = await commandChanges(checkpoints, step, command, after);
    for (const change of changes) found.push({ snapshot: before, change });
    // What was written during a command is in its snapshots too, and must not count twice.
    const seen = new Set(changes.flatMap(({ path, doubt }) => (doubt ? [] : path)));
    writes = writes.filter(({ snapshot, change }) => snapshot < before || snapshot >= after || !seen.has(change.path));
  }
  const inOrder = [...found, ...writes].sort((a, b) => a.snapshot - b.snapshot).map(({ change }) => change);
  return step.direction === "forward" ? inOrder : inOrder.reverse().map(reversed);
}

/** For a command that never ended, the first snapshot after its last sign of life. */
async function endOf(checkpoints: Checkpoints, { before, after, aliveAt }: Command): Promise<number> {
  return after ?? checkpoints.store.snapshotAfter(before, aliveAt) ?? checkpoints.snapshot();
}

async function commandChanges(
  checkpoints: Checkpoints,
  { span, direction }: Step,
  command: Command,
  end: number,
): Promise<AttributedChange[]> {
  const { store } = checkpoints;
  const all = store.changesBetween(command.before, end);
  if (all.length === 0) return [];
  const isBack = direction === "back";
  // A file that a snapshot lacks may only have been ignored then, as .env is until somebody edits .gitignore.
  const ignoredBefore = ignoredIn(store, command.before, all);
  const ignoredAfter = isBack ? undefined : ignoredIn(store, end, all.map(reversed));
  const shared = await changedByOthers(checkpoints, span, command.before, end);
  const startedAt = store.timeOf(command.before);
  const sources = new Map(
    all.flatMap(({ path, before }) => (before ? marksOf(before).map((mark) => [mark, path]) : [])),
  );

  const attribute = (change: Change<Version>): AttributedChange => {
    const { path, before, after } = change;
    if (shared.has(path)) return { ...change, doubt: SHARED };
    if (!after) return change;
    if (!before && ignoredBefore(path)) return { ...change, doubt: ARRIVED };
    if (command.after === null && (after.changedMs === JUST_CHANGED || after.changedMs > command.aliveAt)) {
      return { ...change, doubt: AFTER_CRASH };
    }
    const marks = marksOf(after);
    const wasHere = before && marksOf(before).some((mark) => marks.includes(mark));
    if (!isBack || wasHere || !predates(after, startedAt)) return change;
    const returnsTo = marks.map((mark) => sources.get(mark)).find(Boolean);
    return returnsTo ? { ...change, returnsTo } : { ...change, doubt: ARRIVED };
  };
  const isHidden = ({ path, before, after }: Change): boolean =>
    isBack
      ? !before && hidesItself(store, path, after)
      : !after && (ignoredAfter?.(path) || hidesItself(store, path, before));
  return all.filter((change) => !isHidden(change)).map(attribute);
}

/** Tests for the paths that a snapshot ignored. In an older one, the .gitignore files that then `changed` must tell. */
function ignoredIn(store: CheckpointStore, snapshot: number, changed: Change[]): (path: string) => boolean {
  if (store.listsIgnored(snapshot)) return store.wasIgnored(snapshot);
  const tests = changed.flatMap(({ path, before }) => {
    if (!`/${path}`.endsWith("/.gitignore") || before?.kind !== "file") return [];
    const folder = path.slice(0, -".gitignore".length);
    const rules = ignore({ allowRelativePaths: true }).add(store.getBlob(before.hash).toString());
    return (other: string): boolean => other.startsWith(folder) && rules.ignores(other.slice(folder.length));
  });
  return (path) => tests.some((test) => test(path));
}

/** A file is known again by its identity on disk, or by its contents. */
function marksOf({ hash, inode, bornMs }: Version): string[] {
  return [`${inode}@${bornMs}`, hash];
}

/** A move keeps a file's birth time or, from another file system, its modification time. */
function predates({ bornMs, modifiedMs }: Version, time: number): boolean {
  // A file system that keeps no birth time gives 0.
  return [bornMs || null, modifiedMs].some((own) => own !== null && isSettled(own, time));
}

/** The paths that other spans wrote between two snapshots, or that changed while their commands ran too. */
async function changedByOthers(checkpoints: Checkpoints, span: string, from: number, to: number): Promise<Set<string>> {
  const { store } = checkpoints;
  const written = store.ledger.writesBetween(from, to).filter((write) => write.span !== span);
  const paths = new Set(written.map(({ change }) => change.path));
  for (const other of store.ledger.commandsBeside(span, from, to)) {
    const overlap = store.changesBetween(Math.max(from, other.before), Math.min(to, await endOf(checkpoints, other)));
    for (const { path } of overlap) paths.add(path);
  }
  return paths;
}

/** A tool's cache often holds a .gitignore that hides all of it. The cache stays, so that file must too. */
function hidesItself(store: CheckpointStore, path: string, state: State): boolean {
  return (
    path.endsWith("/.gitignore") && state?.kind === "file" && /^\*\r?$/m.test(store.getBlob(state.hash).toString())
  );
}
