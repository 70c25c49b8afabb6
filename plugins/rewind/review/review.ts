// What the review screen shows and does: one scope's files, the user's comments, and reverts.

import type { HunkRow } from "atomic-agent/internal";
import { type ChangedFile, changedFiles, type Scope } from "../change-sets.ts";
import { type Host, redo, revert } from "../commands.ts";
import { type TextDiff, textDiffOf } from "../report.ts";
import type { Change } from "../snapshots/file-state.ts";

const MAX_QUOTED_LENGTH = 500;
/** A subagent's report can start a run while the screen is open. */
const BUSY = "The agent is working. Try again when it has finished.";

export class Review {
  scope: Scope = "prompt";
  files: ChangedFile[] = [];
  /** How many reverts `undo` can reverse. */
  reverts = 0;
  /** By the place that each is about, as the model will read it. */
  readonly comments = new Map<string, string>();
  private readonly diffs = new WeakMap<Change, TextDiff | undefined>();

  constructor(private readonly host: Host) {}

  async load(scope = this.scope): Promise<void> {
    const { checkpoints, ctx } = this.host;
    this.scope = scope;
    this.files = [];
    this.files = await changedFiles(checkpoints, scope, ctx.sessionManager.getBranch());
  }

  /** A file is compared when it first comes into sight. */
  diffOf({ change }: ChangedFile): TextDiff | undefined {
    return change && this.diffs.getOrInsertComputed(change, () => textDiffOf(this.host.checkpoints.store, change));
  }

  /** Reverts one hunk, or else the whole file. Returns what to tell the user. */
  async revert(file: ChangedFile, hunk?: readonly HunkRow[]): Promise<string> {
    const { checkpoints, ctx } = this.host;
    if (!ctx.isIdle()) return BUSY;
    const [diff, first] = [this.diffOf(file), hunk?.find(({ sign }) => sign !== " ")];
    let { change } = file;
    let what = `all changes to ${file.path}`;
    if (diff && hunk && first && change?.after && change.before?.kind === change.after.kind) {
      change = { ...change, before: { ...change.after, hash: checkpoints.store.putBlob(withoutHunk(diff, hunk)) } };
      what = `the hunk at ${file.path}:${first.newNumber}`;
    }
    if (!change || !(await revert(this.host, change, what))) return "No file was changed.";
    this.reverts++;
    await this.load();
    return `Reverted ${what}.`;
  }

  async undo(): Promise<string> {
    const { ctx } = this.host;
    if (!ctx.isIdle()) return BUSY;
    const leaf = ctx.sessionManager.getLeafId();
    await redo(this.host);
    if (ctx.sessionManager.getLeafId() === leaf) return "No file was changed.";
    this.reverts--;
    await this.load();
    return "Brought the change back.";
  }

  get message(): string {
    // What the user sends is not masked, but they did not type these lines.
    const quote = (place: string): string =>
      this.host.ctx.maskSecrets(place).slice(0, MAX_QUOTED_LENGTH).toWellFormed();
    const comments = [...this.comments].map(([place, comment]) => `${quote(place)}\n${comment}`);
    return ["Please address my review comments.", ...comments].join("\n\n");
  }
}

export function placeOf(path: string, { sign, oldNumber, newNumber, text }: HunkRow): string {
  const line = sign === "-" ? `${oldNumber} (a removed line)` : newNumber;
  return `${path}:${line}\n> ${text.split("\n")[0]?.trim()}`;
}

function withoutHunk({ old, next, encoding }: TextDiff, hunk: readonly HunkRow[]): Buffer {
  const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const countWithout = (other: string): number => hunk.filter(({ sign }) => sign !== other).length;
  const [from, at] = [(hunk[0]?.oldNumber ?? 1) - 1, (hunk[0]?.newNumber ?? 1) - 1];
  const restored = linesOf(old).slice(from, from + countWithout("+"));
  return Buffer.from(linesOf(next).toSpliced(at, countWithout("-"), restored.join("")).join(""), encoding);
}
