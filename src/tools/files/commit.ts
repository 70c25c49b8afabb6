// Changes the user's files: all of them, or none.
// It is synchronous, so that no signal handler or other call can come between its steps.

import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "../../platform/errors.ts";
import { ancestorsOf, isDirectory } from "../../platform/paths.ts";
import { hasSameContent, type NamedChange, readFileVersion } from "./file-change.ts";
import { fileError, mutationConflict } from "./file-errors.ts";
import { exists } from "./file-path.ts";
import { openJournal } from "./journal.ts";
import { rollBack } from "./roll-back.ts";
import { CreationConflict, type Step, stage } from "./staged-write.ts";

export function commitChanges(changes: readonly NamedChange[], journalDir: string): void {
  // Deletions come first, since a new folder may take the name of a deleted file.
  const steps = changes.toSorted((a, b) => Number(Boolean(a.after)) - Number(Boolean(b.after))).map(stepOf);
  using _journal = openJournal(journalDir, steps);
  const started: Step[] = [];
  let current: Step | undefined;
  try {
    const staged = new Map<Step, () => void>();
    for (current of steps) staged.set(current, stage(current));
    for (current of steps) if (current.before) assertUnchanged(current);
    for (const [step, apply] of staged) {
      current = step;
      started.unshift(step);
      apply();
    }
  } catch (error) {
    if (error instanceof CreationConflict) started.shift();
    const stuck = started.flatMap(undo);
    const outcome = stuck.length === 0 ? "Nothing was changed." : stuck.join(" ");
    throw new UserError(`${fileError("write", current?.name ?? "", error).message} ${outcome}`);
  } finally {
    for (const { spare } of steps) if (exists(spare)) rmSync(spare);
  }
}

function stepOf(change: NamedChange): Step {
  const folder = dirname(change.path);
  const spare = join(folder, `.atomic-${crypto.randomUUID().slice(0, 8)}.tmp`);
  const newFolders = change.before ? [] : ancestorsOf(folder).filter((path) => !isDirectory(path));
  return { ...change, spare, newFolders };
}

function assertUnchanged({ name, path, before }: NamedChange): void {
  if (hasSameContent(readFileVersion(path), before)) return;
  throw mutationConflict("changed_since_observation", `Another program changed ${name} just now. Read it again.`);
}

function undo(step: Step): string[] {
  try {
    return rollBack(step) ? [] : [`${step.name} was changed by another program meanwhile, and is left as it is.`];
  } catch (error) {
    return [`${step.name} could NOT be put back as it was (${messageOf(error)}); tell the user.`];
  }
}
