// The one writer of the user's files: all of them change, or none does.
// It is synchronous, so that no signal handler or other call can come between its steps.

import { readFileSync } from "node:fs";
import { isMissingFile, messageOf, UserError } from "../../platform/errors.ts";
import { fileError, mutationConflict } from "./file-errors.ts";
import { realPathOf } from "./file-path.ts";
import { type FileWrite, type StagedWrite, stageWrite } from "./staged-write.ts";

export function commitWrites(writes: readonly FileWrite[]): void {
  const staged: [FileWrite, StagedWrite][] = [];
  const applied: typeof staged = [];
  let current: FileWrite | undefined;
  try {
    for (current of writes) staged.push([current, stageWrite(current)]);
    for (current of writes) assertUnchanged(current);
    for (const entry of staged) {
      current = entry[0];
      applied.unshift(entry);
      entry[1].apply();
    }
  } catch (error) {
    const stuck = applied.flatMap(([write, step]) => undo(write, step));
    const outcome = stuck.length === 0 ? "Nothing was changed." : stuck.join(" ");
    throw new UserError(`${fileError("write", current?.name ?? "", error).message} ${outcome}`);
  } finally {
    for (const [, step] of staged) step.discard();
  }
}

/** Replaces or creates one file, whatever it held. */
export function writeUserFile(path: string, after: Uint8Array): void {
  const realPath = realPathOf(path);
  commitWrites([{ name: path, realPath, before: currentBytes(realPath), after }]);
}

function assertUnchanged({ name, realPath, before }: FileWrite): void {
  if (!before || currentBytes(realPath)?.equals(before)) return;
  throw mutationConflict("changed_since_observation", `Another program changed ${name} just now. Read it again.`);
}

function currentBytes(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (isMissingFile(error)) return undefined;
    throw error;
  }
}

function undo({ name }: FileWrite, step: StagedWrite): string[] {
  try {
    step.undo();
    return [];
  } catch (error) {
    return [`${name} could NOT be put back as it was (${messageOf(error)}); tell the user.`];
  }
}
