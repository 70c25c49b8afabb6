// Moves the files along with the conversation. The files go first, so that a failure leaves it to be tried again.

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
import { backupsOf } from "./restore/backup.ts";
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
const LABEL_LENGTH = 200;

export interface Host<Context extends ExtensionContext = ExtensionCommandContext> {
  pi: ExtensionAPI;
  ctx: Context;
  checkpoints: Checkpoints;
}

type AnyHost = Host<ExtensionContext>;

export async function undo(host: Host): Promise<void> {
  const { pi, ctx } = host;
  const branch = ctx.sessionManager.getBranch();
  const prompt = branch.findLast(isPrompt);
  if (!prompt) throw new UserError("There is no prompt to undo.");
  const plan = await planMove(host, ctx.sessionManager.getLeafId(), prompt.parentId);
  if (!(await approve(ctx, plan))) return;
  const leaf = branch.at(-1);
  const unfinished = leaf && rewindOf(leaf, ATTEMPT_ENTRY);
  const rewind = unfinished ?? { fromId: returnPoint(host), span: spanFor(host, plan) };
  if (!unfinished && rewind.span) pi.appendEntry(ATTEMPT_ENTRY, rewind);
  if (!(await restoreAndMove(host, plan, rewind.span, prompt.id))) return;
  pi.appendEntry(REWIND_ENTRY, rewind);
  ctx.ui.setEditorText(promptText(prompt));
  ctx.ui.notify(`Undid the last prompt; /redo brings it back. ${report(host, plan, rewind.span)}`);
}

/** Takes back what the last prompt did to one file or folder. The conversation stays. */
export async function undoFile(host: Host, name: string): Promise<void> {
  const { ctx, checkpoints } = host;
  const target = resolvePath(name.replace(/^@/, ""), canonicalPath(ctx.cwd));
  const steps = stepsBack(lastPrompt(ctx.sessionManager.getBranch()));
  const plan = await planRestore(checkpoints, steps, (path) => isInside(target, checkpoints.tree.absolute(path)));
  if (plan.changes.length + plan.kept.size === 0) {
    throw new UserError(
      `The last prompt left no change in ${name}. /diff lists its files, and /undo alone takes back all.`,
    );
  }
  await restoreInPlace(host, plan, `the last prompt's changes to ${name}`);
}

/**
 * Takes back a change, and keeps what has happened to its file since. To revert one hunk, give a change whose `before`
 * is the file without that hunk. `what` names it for the model. False if no file was changed.
 */
export async function revert(host: Host, change: Change, what: string): Promise<boolean> {
  return restoreInPlace(host, await planChanges(host.checkpoints, [reversed(change)]), what);
}

export async function redo(host: Host): Promise<void> {
  const { pi, ctx, checkpoints } = host;
  const last = ctx.sessionManager.getBranch().findLast((entry) => isPrompt(entry) || rewindOf(entry));
  const rewind = last && rewindOf(last);
  if (!rewind || !ctx.sessionManager.getEntry(rewind.fromId)) {
    throw new UserError("There is nothing to redo. After a new prompt, /tree goes back to what was undone.");
  }
  const plan = await planRestore(checkpoints, rewind.span ? [{ span: rewind.span, direction: "back" }] : []);
  if (!(await approve(ctx, plan))) return;
  const span = spanFor(host, plan);
  if (!(await restoreAndMove(host, plan, span, rewind.fromId))) return;
  // A redo that overwrites something becomes a rewind of its own, so that this too can be had back.
  if (plan.conflicts.length > 0) pi.appendEntry(REWIND_ENTRY, { fromId: last.id, span } satisfies Rewind);
  const returned = ctx.sessionManager.getBranch().findLast(isPrompt);
  if (returned && ctx.ui.getEditorText() === promptText(returned)) ctx.ui.setEditorText("");
  ctx.ui.notify(`Redone. ${report(host, plan, span)}`);
}

/** `/rewind`. The move sets off the offer to restore the files, as one in /tree does. */
export async function rewindToPrompt(ctx: ExtensionCommandContext): Promise<void> {
  if (!ctx.hasUI) throw new UserError("/rewind asks which prompt to go back to. Without a terminal, use /undo.");
  const prompts = ctx.sessionManager.getBranch().filter(isPrompt);
  if (prompts.length === 0) throw new UserError("There is no prompt to go back to.");
  const labels = prompts.map(
    (prompt, index) => `${index + 1}. ${promptText(prompt).slice(0, LABEL_LENGTH).replace(/\s+/g, " ")}`,
  );
  const chosen = prompts[labels.indexOf((await ctx.ui.select("Go back to before", labels.toReversed())) ?? "")];
  if (chosen) await ctx.navigateTree(chosen.id);
}

/** After the user has moved in the tree, asks whether the files should follow. */
export async function offerRestore(host: AnyHost, fromId: string, toId: string | null): Promise<void> {
  const { ctx, checkpoints } = host;
  const plan = await planMove(host, fromId, toId);
  if (plan.changes.length === 0) return;
  const options = ctx.mode === "rpc" ? { timeout: RPC_OFFER_TIMEOUT_MS } : undefined;
  const accepted = await ctx.ui.confirm(RESTORE_QUESTION, listChanges(checkpoints.store, plan.changes), options);
  if (accepted && (await approve(ctx, plan))) await restore(host, plan, fromId, checkpoints.store.ledger.addSpan());
}

/** The restore is recorded in the session that is left, since the fork has none of the prompts that it takes back. */
export async function offerBeforeFork(host: AnyHost, targetId: string | null): Promise<void> {
  const { ctx, checkpoints } = host;
  const plan = await planMove(host, ctx.sessionManager.getLeafId(), targetId);
  if (plan.changes.length === 0) return;
  const files = `${listChanges(checkpoints.store, plan.changes)}\n/redo in the session that you leave reverses this.`;
  if (await ctx.ui.confirm(RESTORE_QUESTION, files)) await restoreInPlace(host, plan);
}

/** It counts among the prompt's changes, so that /diff and a later /undo allow for it. The model is told of `what`. */
async function restoreInPlace(host: AnyHost, plan: RestorePlan, what?: string): Promise<boolean> {
  const { pi, ctx } = host;
  if (!(await approve(ctx, plan))) return false;
  const span = spanFor(host, plan);
  if (!span) {
    ctx.ui.notify(report(host, plan, span));
    return false;
  }
  const fromId = returnPoint(host);
  pi.appendEntry(CHECKPOINT_ENTRY, { span });
  await restore(host, plan, fromId, span);
  // A redo goes back to before this message, and so takes it back too.
  const content = `The user reverted ${what}. Do not make that change again unless asked.`;
  if (what) pi.sendMessage({ customType: "atomic.reverted", content, display: false });
  return true;
}

async function restore(host: AnyHost, plan: RestorePlan, fromId: string, span: string): Promise<void> {
  host.pi.appendEntry(REWIND_ENTRY, { fromId, span } satisfies Rewind);
  await applyPlan(host.checkpoints, plan, span, host.ctx);
  host.ctx.ui.notify(`${report(host, plan, span)}\n/redo reverses this.`);
}

/** False if an extension cancelled the move. The files are then put back. */
async function restoreAndMove(host: Host, plan: RestorePlan, span: string | undefined, toId: string): Promise<boolean> {
  const { ctx, checkpoints } = host;
  if (span) await applyPlan(checkpoints, plan, span, ctx);
  const { cancelled } = await ctx.navigateTree(toId);
  if (cancelled && span) await applyPlan(checkpoints, { ...plan, changes: plan.changes.map(reversed) }, span, ctx);
  return !cancelled;
}

function spanFor({ checkpoints }: AnyHost, { changes }: RestorePlan): string | undefined {
  return changes.length > 0 ? checkpoints.store.ledger.addSpan() : undefined;
}

function planMove({ ctx, checkpoints }: AnyHost, fromId: string | null, toId: string | null): Promise<RestorePlan> {
  const branchTo = (id: string | null): SessionEntry[] => ctx.sessionManager.getBranch(id);
  return planRestore(checkpoints, stepsBetween(branchTo(fromId), branchTo(toId), branchTo));
}

/** An entry to come back to. Navigating to a message that a user or an extension sent would stop short of it. */
function returnPoint({ pi, ctx: { sessionManager } }: AnyHost): string {
  const leaf = sessionManager.getLeafEntry();
  if (leaf?.type !== "message" || leaf.message.role !== "assistant") pi.appendEntry(BOOKMARK_ENTRY);
  return sessionManager.getLeafId() ?? "";
}

function report({ checkpoints }: AnyHost, { changes, kept }: RestorePlan, span: string | undefined): string {
  const backups = span ? backupsOf(checkpoints, span) : [];
  const parts = [
    changes.length > 0
      ? `Restored ${plural(changes.length, "file")}:\n${listChanges(checkpoints.store, changes)}`
      : "No file was changed.",
    kept.size > 0 && `Kept:\n${listReasons(kept)}`,
    backups.length > 0 && `What this removed or overwrote is saved in:\n${listPaths(backups)}`,
    checkpoints.caveat,
  ];
  return parts.filter(Boolean).join("\n");
}

/** Asks before it writes to another branch or over the user's own changes, and refuses if there is nobody to ask. */
async function approve(ctx: ExtensionContext, { conflicts, switched }: RestorePlan): Promise<boolean> {
  const overlap = `Changes made since the agent finished overlap with the restore in:\n${listPaths(conflicts)}`;
  const problem = switched.concat(conflicts.length > 0 ? overlap : []).join("\n");
  if (!problem) return true;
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
