import { Type } from "typebox";
import { workflow } from "../authoring.ts";
import { buildPrompt } from "./prompts.ts";

const ATTEMPT =
  "Do the task in this worktree, and check that the result works. Other agents are trying it in theirs, and only the " +
  "best set of changes is kept. End with a short report of what you changed and how you checked it.";

const COMPARE =
  "Two patches attempt the same task. Decide which meets the rubric better. Neither is applied in this worktree, " +
  "which is yours to try them in. Go by what the patches do: their reports may be wrong, and their order means nothing.";

const Verdict = Type.Object({ reason: Type.String(), winner: Type.Enum(["first", "second"]) });
const Match = Type.Object({ winner: Type.String(), loser: Type.String(), reason: Type.String() });

export const tournament = workflow({
  name: "tournament",
  description: "Makes several attempts in worktrees, judges them in pairs, and returns the winner's patch",
  inputs: {
    prompt: Type.String({ minLength: 1 }),
    rubric: Type.String({ minLength: 1, default: "First correct, then complete, then simple" }),
    num_attempts: Type.Integer({ default: 4, minimum: 2, maximum: 32 }),
    max_concurrency: Type.Integer({ default: 4, minimum: 1, maximum: 50 }),
  },
  outputs: {
    winner: Type.String(),
    patch_path: Type.String({ description: "It is not applied. Use git apply at the repository's root" }),
    matches: Type.Array(Match),
    result: Type.String(),
  },
  async run(ctx) {
    const { prompt: task, rubric, num_attempts, max_concurrency } = ctx.inputs;
    const inWorktrees = { worktree: true, concurrency: max_concurrency, failFast: false };
    const attempts = await ctx.parallel(
      Array.from({ length: num_attempts }, (_, index) => ({ name: `attempt-${index + 1}` })),
      { ...inWorktrees, prompt: buildPrompt(ATTEMPT, { task, rubric }) },
    );
    let field = attempts.flatMap(({ name, text, changes }) =>
      changes ? { name, text, patch: changes.patchFile } : [],
    );

    const matches = [];
    for (let round = 1; field.length > 1; round++) {
      const pairs = field.flatMap((first, index) => {
        const second = field[index + 1];
        return index % 2 === 0 && second ? { first, second } : [];
      });
      const judges = pairs.map(({ first, second }, index) => ({
        name: `judge-${round}-${index + 1}`,
        reads: [first.patch, second.patch],
        prompt: buildPrompt(COMPARE, {
          task,
          rubric,
          first: `Patch: ${first.patch}\n${first.text}`,
          second: `Patch: ${second.patch}\n${second.text}`,
        }),
      }));
      const verdicts = await ctx.parallel(judges, { ...inWorktrees, schema: Verdict });
      // One that had no opponent goes first, so that it has one in the next round.
      field = field.slice(pairs.length * 2);
      for (const [index, { first, second }] of pairs.entries()) {
        const verdict = verdicts[index]?.structured;
        const [winner, loser] = verdict?.winner === "first" ? [first, second] : [second, first];
        matches.push({ winner: winner.name, loser: loser.name, reason: verdict?.reason ?? "" });
        field.push(winner);
      }
    }

    const [winner] = field;
    if (!winner) return ctx.exit({ status: "failed", reason: "No attempt changed a file.", resumable: false });
    return { winner: winner.name, patch_path: winner.patch, matches, result: winner.text };
  },
});
