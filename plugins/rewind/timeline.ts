// Which spans lie between two points of a session. The session holds only their ids; the store holds the rest.

import { objectOf } from "atomic-agent/internal";
import { type SessionEntry, textOf } from "atomic-agent/plugin";

/** Appended once a prompt is about to change files. */
export const CHECKPOINT_ENTRY = "atomic.checkpoint";
/** Appended where an undo, or a restore from /tree, arrives. */
export const REWIND_ENTRY = "atomic.rewind";

/** Appended before an undo writes, so that one which fails or is killed can be finished as the same span. */
export const ATTEMPT_ENTRY = "atomic.rewind-attempt";

export interface Rewind {
  /** The leaf that was left. */
  fromId: string;
  /** The restore's own span; absent if it changed no file. */
  span?: string;
}

export interface Step {
  span: string;
  direction: "back" | "forward";
}

type Branch = readonly SessionEntry[];

export function spansOn(branch: Branch): string[] {
  return branch.flatMap((entry) => stringField(entry, CHECKPOINT_ENTRY, "span") ?? []);
}

export function rewindOf(entry: SessionEntry, customType = REWIND_ENTRY): Rewind | undefined {
  const fromId = stringField(entry, customType, "fromId");
  return fromId === undefined ? undefined : { fromId, span: stringField(entry, customType, "span") };
}

/** The entries from the last prompt on. */
export function lastPrompt(branch: Branch): Branch {
  return branch.slice(Math.max(0, branch.findLastIndex(isPrompt)));
}

export function stepsBack(branch: Branch): Step[] {
  return spansOn(branch.toReversed()).map((span) => ({ span, direction: "back" }));
}

export function promptText(entry: SessionEntry): string {
  return entry.type === "message" && entry.message.role === "user" ? textOf(entry.message.content) : "";
}

export function isPrompt(entry: SessionEntry): boolean {
  return entry.type === "message" && entry.message.role === "user";
}

/**
 * What takes the files from the end of one branch to the end of another. A prompt counts whole, from
 * its checkpoint on.
 */
export function stepsBetween(from: Branch, to: Branch, branchTo: (id: string) => Branch): Step[] {
  const shared = from.findLastIndex((entry, depth) => entry.id === to[depth]?.id) + 1;
  const forward = spansOn(to.slice(shared)).map((span): Step => ({ span, direction: "forward" }));

  // To return to where a restore set out from, reverse that restore: it also brings back what it overwrote.
  const wanted = spansOn(to).join();
  for (const [depth, entry] of [...from.entries()].slice(shared).reverse()) {
    const rewind = rewindOf(entry);
    if (rewind?.span === undefined || spansOn(branchTo(rewind.fromId)).join() !== wanted) continue;
    return [...stepsBack(from.slice(depth)), { span: rewind.span, direction: "back" }];
  }
  return [...stepsBack(from.slice(shared)), ...forward];
}

function stringField(entry: SessionEntry, customType: string, field: string): string | undefined {
  const value = entry.type === "custom" && entry.customType === customType && objectOf(entry.data)[field];
  return typeof value === "string" ? value : undefined;
}
