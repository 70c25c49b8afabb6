import { plural } from "atomic-agent/internal";
import {
  canonicalPath,
  type ExtensionAPI,
  type ExtensionCommandContext,
  type ExtensionContext,
  type SessionEntry,
  textOf,
  UserError,
} from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";
import { describeLeftOut, listChanges, listPaths } from "./report.ts";
import { applyChanges } from "./restore/apply.ts";
import { planRestore, type RestorePlan } from "./restore/plan.ts";
import { isPrompt, REWIND_ENTRY, type Rewind, rewindOf, stepsBetween } from "./timeline.ts";

/** A program that moves in the tree over RPC may not expect a question, and must not hang on one. */
const RPC_OFFER_TIMEOUT_MS = 30_000;
const BOOKMARK_ENTRY = "atomic.bookmark";

/** A plan that is ready to be carried out. It has no span of its own if it changes no file. */
interface Restore extends RestorePlan {
  paths: string[];
  span: string | undefined;
}

/** Moves the files along with the conversation. */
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
    const prompt = ctx.sessionManager.getBranch().findLast(isPrompt);
    if (!prompt) throw new UserError("There is no prompt to undo.");
    const plan = await this.#plan(ctx, ctx.sessionManager.getLeafId(), prompt.parentId);
    const restore = await this.#approve(ctx, plan);
    if (!restore) return;
    const fromId = this.#returnPoint(ctx);
    if (!(await this.#move(ctx, prompt.id))) return;
    const report = await this.#restore(ctx, restore, fromId);
    ctx.ui.setEditorText(promptText(prompt));
    ctx.ui.notify(`Undid the last prompt; /redo brings it back. ${report}`);
  }

  async redo(ctx: ExtensionCommandContext): Promise<void> {
    const last = ctx.sessionManager.getBranch().findLast((entry) => isPrompt(entry) || rewindOf(entry));
    const rewind = last && rewindOf(last);
    if (!rewind || !ctx.sessionManager.getEntry(rewind.fromId)) {
      throw new UserError("There is nothing to redo. After a new prompt, /tree goes back to what was undone.");
    }
    const plan = await planRestore(
      this.#checkpoints,
      rewind.span === undefined ? [] : [{ span: rewind.span, direction: "back" }],
    );
    const restore = await this.#approve(ctx, plan);
    if (!restore || !(await this.#move(ctx, rewind.fromId))) return;
    // A redo that overwrites something becomes a rewind of its own, so that this too can be had back.
    const report = await this.#restore(ctx, restore, plan.conflicts.length > 0 ? last.id : undefined);
    const returned = ctx.sessionManager.getBranch().findLast(isPrompt);
    if (returned && ctx.ui.getEditorText() === promptText(returned)) ctx.ui.setEditorText("");
    ctx.ui.notify(`Redone. ${report}`);
  }

  /** After the user has moved in the tree, asks whether the files should follow. */
  async offerRestore(ctx: ExtensionContext, oldLeafId: string | null, newLeafId: string | null): Promise<void> {
    if (this.#moving || oldLeafId === null) return;
    const plan = await this.#plan(ctx, oldLeafId, newLeafId);
    if (plan.changes.length === 0) return;
    const options = ctx.mode === "rpc" ? { timeout: RPC_OFFER_TIMEOUT_MS } : undefined;
    const accepted = await ctx.ui.confirm(
      "Restore the files to this point too?",
      listChanges(this.#checkpoints.store, plan.changes),
      options,
    );
    const restore = accepted && (await this.#approve(ctx, plan));
    if (restore) ctx.ui.notify(`${await this.#restore(ctx, restore, oldLeafId)}\n/redo reverses this.`);
  }

  /** Asks about conflicts, then checkpoints the files: if that fails, the conversation has not moved without them. */
  async #approve(ctx: ExtensionContext, plan: RestorePlan): Promise<Restore | undefined> {
    if (!(await mayOverwrite(ctx, plan))) return undefined;
    const paths = plan.changes.map(({ path }) => path);
    return { ...plan, paths, span: paths.length > 0 ? await this.#checkpoints.beginSpan(paths) : undefined };
  }

  #plan({ sessionManager }: ExtensionContext, fromId: string | null, toId: string | null): Promise<RestorePlan> {
    const branchTo = (id: string | null): SessionEntry[] => sessionManager.getBranch(id);
    return planRestore(this.#checkpoints, stepsBetween(branchTo(fromId), branchTo(toId), branchTo));
  }

  /** An entry to come back to. Navigating to a message that a user or an extension sent would stop short of it. */
  #returnPoint({ sessionManager }: ExtensionContext): string | undefined {
    const leaf = sessionManager.getLeafEntry();
    if (leaf?.type !== "message" || leaf.message.role !== "assistant") this.#pi.appendEntry(BOOKMARK_ENTRY);
    return sessionManager.getLeafId() ?? undefined;
  }

  async #move(ctx: ExtensionCommandContext, targetId: string): Promise<boolean> {
    this.#moving = true;
    try {
      return !(await ctx.navigateTree(targetId)).cancelled;
    } finally {
      this.#moving = false;
    }
  }

  /** Writes the files, and says what it did. With `fromId`, /redo can reverse it. */
  async #restore(
    ctx: ExtensionContext,
    { changes, leftOut, changedLater, paths, span }: Restore,
    fromId: string | undefined,
  ): Promise<string> {
    const checkpoints = this.#checkpoints;
    if (fromId !== undefined) this.#pi.appendEntry(REWIND_ENTRY, { fromId, span } satisfies Rewind);
    const failures = applyChanges(checkpoints, changes, canonicalPath(ctx.cwd));
    if (span !== undefined) await checkpoints.endSpan(span, paths);

    const made = changes.filter(({ path }) => !failures.has(path));
    return [
      made.length > 0
        ? `Restored ${plural(made.length, "file")}:\n${listChanges(checkpoints.store, made)}`
        : "No file was changed.",
      failures.size > 0 &&
        `Could not restore:\n${listPaths([...failures].map(([path, cause]) => `${path}: ${cause}`))}`,
      leftOut.length > 0 && describeLeftOut(leftOut),
      changedLater.length > 0 && `Kept, since they changed after atomic crashed:\n${listPaths(changedLater)}`,
    ]
      .filter(Boolean)
      .join("\n");
  }
}

/** Asks where the user's own changes overlap the restore, and refuses if there is nobody to ask. */
async function mayOverwrite(ctx: ExtensionContext, { conflicts }: RestorePlan): Promise<boolean> {
  if (conflicts.length === 0) return true;
  const problem = `Changes made since the agent finished overlap with the restore in:\n${listPaths(conflicts)}`;
  if (!ctx.hasUI) {
    throw new UserError(
      `${problem}\nNothing was changed. Run the command in the terminal interface to overwrite them.`,
    );
  }
  const accepted = await ctx.ui.confirm("Overwrite your changes?", `${problem}\n/redo would bring them back.`);
  if (!accepted) ctx.ui.notify("No file was changed.");
  return accepted;
}

function promptText(entry: SessionEntry): string {
  return entry.type === "message" && entry.message.role === "user" ? textOf(entry.message.content) : "";
}
