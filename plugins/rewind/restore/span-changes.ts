import { UserError } from "atomic-agent/plugin";
import { type Checkpoints, KEPT_DAYS } from "../checkpoints.ts";
import { ignoredUnder } from "../git.ts";
import type { Change } from "../snapshots/store.ts";
import type { Step } from "../timeline.ts";

/** What taking a step does to the files. */
export async function changesOf(checkpoints: Checkpoints, step: Step): Promise<Change[]> {
  const { before, after } = await boundsOf(checkpoints, step.span);
  const forward = checkpoints.store.changesBetween(before, after);
  if (step.direction === "forward") return withoutFalseDeletions(checkpoints, forward, after);
  const back = forward.map((change) => ({ ...change, before: change.after, after: change.before }));
  return withoutFalseDeletions(checkpoints, back, before);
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

async function boundsOf(checkpoints: Checkpoints, id: string): Promise<{ before: number; after: number }> {
  const span = checkpoints.store.getSpan(id);
  if (!span)
    throw new UserError(
      `That checkpoint is gone: they are kept for ${KEPT_DAYS} days, on the machine and in the folder where they were taken. /tree still moves the conversation.`,
    );
  if (span.after !== null) return { before: span.before, after: span.after };
  // The work is still going on, or its process died. The next snapshot after it is the nearest thing to its end.
  return {
    before: span.before,
    after: checkpoints.store.head > span.before ? span.before + 1 : await checkpoints.snapshot(),
  };
}
