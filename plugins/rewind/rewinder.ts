import { plural } from "atomic-agent/internal";
import {
  canonicalPath,
  type ExtensionAPI,
  type ExtensionCommandContext,
  type ExtensionContext,
  isInside,
  resolvePath,
  type SessionEntry,
  UserError,
} from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";
import { listChanges, listPaths, listReasons } from "./report.ts";
import { applyPlan } from "./restore/apply.ts";
import { planChanges, planRestore, type RestorePlan } from "./restore/plan.ts";
import { type Change, reversed } from "./snapshots/file-state.ts";
import {
  ATTEMPT_ENTRY,
  CHECKPOINT_ENTRY,
  isPrompt,
  lastPrompt,
  promptText,
  REWIND_ENTRY,
  type Rewind,
  rewindOf,
  stepsBack,
  stepsBetween,
} from "./timeline.ts";

/** A program that moves in the tree over RPC may not expect a question, and must not hang on one. */
const RPC_OFFER_TIMEOUT_MS = 30_000;
const RESTORE_QUESTION = "Restore the files to this point too?";
const BOOKMARK_ENTRY = "atomic.bookmark";

/** Moves the files along with the conversation. The files go first, so that a failure leaves it to be tried again. */
export class Rewinder {
  readonly #pi: ExtensionAPI;
  readonly #checkpoints: Checkpoints;
  /** Set while one of our own commands moves the conversation, which must not set off the offer. */
  #moving = false;

  constructor(pi: ExtensionAPI, checkpoints: Checkpoints) {
    this.#pi = pi;
    this.#checkpoints = checkpoints;
  }

  async undo(ctx: ExtensionCommandContext): Promise<void> {
    const branch = ctx.sessionManager.getBranch();
    const prompt = branch.findLast(isPrompt);
    if (!prompt) throw new UserError("There is no prompt to undo.");
    const plan = await this.#plan(ctx, ctx.sessionManager.getLeafId(), prompt.parentId);
    if (!(await approve(ctx, plan))) return;
    const leaf = branch.at(-1);
    const unfinished = leaf && rewindOf(leaf, ATTEMPT_ENTRY);
    const rewind = unfinished ?? { fromId: this.#returnPoint(ctx), span: this.#spanFor(plan) };
    if (!unfinished && rewind.span) this.#pi.appendEntry(ATTEMPT_ENTRY, rewind);
    if (!(await this.#restoreAndMove(ctx, plan, rewind.span, prompt.id))) return;
    this.#pi.appendEntry(REWIND_ENTRY, rewind);
    ctx.ui.setEditorText(promptText(prompt));
    ctx.ui.notify(`Undid the last prompt; /redo brings it back. ${this.#report(plan)}`);
  }

  /** Takes back what the last prompt did to one file or folder. The conversation stays. */
  async undoFile(ctx: ExtensionCommandContext, name: string): Promise<void> {
    const { tree } = this.#checkpoints;
    const target = resolvePath(name.replace(/^@/, ""), canonicalPath(ctx.cwd));
    const steps = stepsBack(lastPrompt(ctx.sessionManager.getBranch()));
    const plan = await planRestore(this.#checkpoints, steps, (path) => isInside(target, tree.absolute(path)));
    if (plan.changes.length + plan.kept.size === 0) {
      throw new UserError(
        `The last prompt left no change in ${name}. /diff lists its files, and /undo alone takes back all.`,
      );
    }
    if (await this.#restoreInPlace(ctx, plan)) this.#tellModel(`the last prompt's changes to ${name}`);
  }

  /**
   * Takes back changes of a change set, and keeps what has happened to their files since. To revert one hunk, give a
   * change whose `before` is the file without that hunk. `what` names them for the model. False if no file was changed.
   */
  async revert(ctx: ExtensionContext, changes: readonly Change[], what: string): Promise<boolean> {
    const done = await this.#restoreInPlace(ctx, await planChanges(this.#checkpoints, changes.map(reversed)));
    if (done) this.#tellModel(what);
    return done;
  }

  async redo(ctx: ExtensionCommandContext): Promise<void> {
    const last = ctx.sessionManager.getBranch().findLast((entry) => isPrompt(entry) || rewindOf(entry));
    const rewind = last && rewindOf(last);
    if (!rewind || !ctx.sessionManager.getEntry(rewind.fromId)) {
      throw new UserError("There is nothing to redo. After a new prompt, /tree goes back to what was undone.");
    }
    const plan = await planRestore(this.#checkpoints, rewind.span ? [{ span: rewind.span, direction: "back" }] : []);
    if (!(await approve(ctx, plan))) return;
    const span = this.#spanFor(plan);
    if (!(await this.#restoreAndMove(ctx, plan, span, rewind.fromId))) return;
    // A redo that overwrites something becomes a rewind of its own, so that this too can be had back.
    if (plan.conflicts.length > 0) this.#pi.appendEntry(REWIND_ENTRY, { fromId: last.id, span } satisfies Rewind);
    const returned = ctx.sessionManager.getBranch().findLast(isPrompt);
    if (returned && ctx.ui.getEditorText() === promptText(returned)) ctx.ui.setEditorText("");
    ctx.ui.notify(`Redone. ${this.#report(plan)}`);
  }

  /** After the user has moved in the tree, asks whether the files should follow. */
  async offerRestore(ctx: ExtensionContext, oldLeafId: string | null, newLeafId: string | null): Promise<void> {
    if (this.#moving || oldLeafId === null) return;
    const plan = await this.#plan(ctx, oldLeafId, newLeafId);
    if (plan.changes.length === 0) return;
    const options = ctx.mode === "rpc" ? { timeout: RPC_OFFER_TIMEOUT_MS } : undefined;
    const accepted = await ctx.ui.confirm(
      RESTORE_QUESTION,
      listChanges(this.#checkpoints.store, plan.changes),
      options,
    );
    if (!accepted || !(await approve(ctx, plan))) return;
    const span = this.#checkpoints.store.ledger.addSpan();
    this.#pi.appendEntry(REWIND_ENTRY, { fromId: oldLeafId, span } satisfies Rewind);
    await applyPlan(this.#checkpoints, plan, span, ctx);
    ctx.ui.notify(`${this.#report(plan)}\n/redo reverses this.`);
  }

  /** The restore is recorded in the session that is left, since the fork has none of the prompts that it takes back. */
  async offerBeforeFork(ctx: ExtensionContext, targetId: string | null): Promise<void> {
    const plan = await this.#plan(ctx, ctx.sessionManager.getLeafId(), targetId);
    if (plan.changes.length === 0) return;
    const files = `${listChanges(this.#checkpoints.store, plan.changes)}\n/redo in the session that you leave reverses this.`;
    if (await ctx.ui.confirm(RESTORE_QUESTION, files)) await this.#restoreInPlace(ctx, plan);
  }

  /** It counts among the prompt's changes, so that /diff and a later /undo allow for it. */
  async #restoreInPlace(ctx: ExtensionContext, plan: RestorePlan): Promise<boolean> {
    if (!(await approve(ctx, plan))) return false;
    const span = this.#spanFor(plan);
    if (!span) {
      ctx.ui.notify(this.#report(plan));
      return false;
    }
    const fromId = this.#returnPoint(ctx);
    this.#pi.appendEntry(CHECKPOINT_ENTRY, { span });
    this.#pi.appendEntry(REWIND_ENTRY, { fromId, span } satisfies Rewind);
    await applyPlan(this.#checkpoints, plan, span, ctx);
    ctx.ui.notify(`${this.#report(plan)}\n/redo reverses this.`);
    return true;
  }

  /** A redo goes back to before this message, and so takes it back too. */
  #tellModel(what: string): void {
    const content = `The user reverted ${what}. Do not make that change again unless asked.`;
    this.#pi.sendMessage({ customType: "atomic.reverted", content, display: false });
  }

  /** False if an extension cancelled the move. The files are then put back. */
  async #restoreAndMove(
    ctx: ExtensionCommandContext,
    plan: RestorePlan,
    span: string | undefined,
    targetId: string,
  ): Promise<boolean> {
    if (span) await applyPlan(this.#checkpoints, plan, span, ctx);
    if (await this.#move(ctx, targetId)) return true;
    if (span) await applyPlan(this.#checkpoints, { ...plan, changes: plan.changes.map(reversed) }, span, ctx);
    return false;
  }

  #spanFor({ changes }: RestorePlan): string | undefined {
    return changes.length > 0 ? this.#checkpoints.store.ledger.addSpan() : undefined;
  }

  #plan({ sessionManager }: ExtensionContext, fromId: string | null, toId: string | null): Promise<RestorePlan> {
    const branchTo = (id: string | null): SessionEntry[] => sessionManager.getBranch(id);
    return planRestore(this.#checkpoints, stepsBetween(branchTo(fromId), branchTo(toId), branchTo));
  }

  /** An entry to come back to. Navigating to a message that a user or an extension sent would stop short of it. */
  #returnPoint({ sessionManager }: ExtensionContext): string {
    const leaf = sessionManager.getLeafEntry();
    if (leaf?.type !== "message" || leaf.message.role !== "assistant") this.#pi.appendEntry(BOOKMARK_ENTRY);
    return sessionManager.getLeafId() ?? "";
  }

  async #move(ctx: ExtensionCommandContext, targetId: string): Promise<boolean> {
    this.#moving = true;
    try {
      return !(await ctx.navigateTree(targetId)).cancelled;
    } finally {
      this.#moving = false;
    }
  }

  #report({ changes, kept }: RestorePlan): string {
    const { store, caveat } = this.#checkpoints;
    return [
      changes.length > 0
        ? `Restored ${plural(changes.length, "file")}:\n${listChanges(store, changes)}`
        : "No file was changed.",
      kept.size > 0 && `Kept:\n${listReasons(kept)}`,
      caveat,
    ]
      .filter(Boolean)
      .join("\n");
  }
}

/** Asks before it writes to another branch or over the user's own changes, and refuses if there is nobody to ask. */
async function approve(ctx: ExtensionContext, { conflicts, switched }: RestorePlan): Promise<boolean> {
  const problems = switched.map(
    ({ repository, from, to }) =>
      `${repository} was on ${from} and is now on ${to}. The files of ${from} would be written over it.`,
  );
  if (conflicts.length > 0) {
    problems.push(`Changes made since the agent finished overlap with the restore in:\n${listPaths(conflicts)}`);
  }
  if (problems.length === 0) return true;
  const problem = problems.join("\n");
  if (!ctx.hasUI) {
    throw new UserError(
      `${problem}\nNothing was changed. Run the command in the terminal interface to go ahead anyway.`,
    );
  }
  const question = conflicts.length > 0 ? "Overwrite your changes?" : "Restore the files on this branch?";
  const accepted = await ctx.ui.confirm(question, `${problem}\n/redo would reverse it.`);
  if (!accepted) ctx.ui.notify("No file was changed.");
  return accepted;
}
