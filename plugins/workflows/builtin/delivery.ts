// What the workflows that change a repository share: where they work, and the pull request at the end.

import { Type } from "typebox";
import type { Values, WorkflowContext } from "../authoring.ts";
import { buildPrompt } from "./prompts.ts";

export const deliveryInputs = {
  acceptance_criteria: Type.Optional(Type.String({ description: "What must hold for the work to count as done" })),
  base_branch: Type.String({
    default: "origin/main",
    description: "What the work is compared with, and branches from",
  }),
  git_worktree_dir: Type.Optional(Type.String({ description: "A worktree to work in, outside this checkout" })),
  create_pr: Type.Boolean({ default: false, description: "Push, and open a pull request, once the work is approved" }),
};

export const worktreeFromInputs = { gitWorktreeDir: "git_worktree_dir", baseBranch: "base_branch" };

export const STAY_LOCAL = "Do not push, and do not open a pull request.";

export function howToReview(baseBranch: string): string {
  return (
    `Read what has changed since ${baseBranch} (or since HEAD, if there is no such branch), uncommitted and new files ` +
    "included, and run the project's checks yourself. Take no claim on trust, and change no file."
  );
}

/** Opens the pull request if the user asked for one, and gives the report of it. */
export async function deliver(
  ctx: Pick<WorkflowContext<Values<typeof deliveryInputs>>, "inputs" | "task">,
  goal: string,
): Promise<string | undefined> {
  if (!ctx.inputs.create_pr) return undefined;
  const instruction =
    "The work in this checkout has been reviewed and approved, and the user has asked for a pull request. Commit it " +
    `on a branch of its own, push that branch, and open a pull request against ${ctx.inputs.base_branch}, unless the ` +
    "branch has one already. Never force a push. Answer with its address, or with what stopped you.";
  return (await ctx.task("pull-request", { prompt: buildPrompt(instruction, { goal }) })).text;
}
