import { join } from "node:path";
import { type Static, Type } from "typebox";
import { workflow } from "../authoring.ts";
import { deliver, deliveryInputs, howToReview, STAY_LOCAL, worktreeFromInputs } from "./delivery.ts";
import { buildPrompt, bulleted, JUDGE } from "./prompts.ts";

const QUORUM = 2;

/** Each reviewer judges the whole, but looks hardest at one thing, so that they do not all miss the same. */
const ANGLES = {
  completeness: "whether every part of the objective has been done",
  evidence: "whether tests and real runs show that it works",
  risk: "what the change could break, and the cases that it forgets",
};

const IMPLEMENT =
  "Work on the objective in this repository until it is met, and check your work by running it. If reviewers have " +
  `left findings, deal with each. ${STAY_LOCAL} End with what you did and how you checked it.`;

const Vote = Type.Object({
  verdict: Type.Enum(["approve", "revise", "blocked"], {
    description: "blocked: no further work can succeed without something that only a person can supply",
  }),
  findings: Type.Array(Type.String(), { description: "What is still to be done, or what is in the way" }),
});
type Vote = Static<typeof Vote>;

export const goal = workflow({
  name: "goal",
  description: "Works on an objective until two of three fresh reviewers approve",
  inputs: {
    objective: Type.String({ minLength: 1 }),
    max_turns: Type.Integer({ default: 10, minimum: 1 }),
    ...deliveryInputs,
  },
  outputs: {
    status: Type.Enum(["complete", "blocked", "needs_human"]),
    approved: Type.Boolean(),
    turns_completed: Type.Integer(),
    remaining_work: Type.String(),
    ledger_path: Type.String(),
    pull_request: Type.Optional(Type.String()),
    result: Type.String(),
  },
  worktreeFromInputs,
  async run(ctx) {
    const { objective, acceptance_criteria, max_turns, base_branch } = ctx.inputs;
    const ledger_path = join(ctx.artifactsDir, "ledger.json");
    const turns: { report: string; votes: Vote[] }[] = [];
    let findings = "";

    for (let turn = 1; ; turn++) {
      const prompt = buildPrompt(IMPLEMENT, { objective, acceptance_criteria, findings });
      const { text: report } = await ctx.task(`implement-${turn}`, { prompt });
      const reviewers = Object.entries(ANGLES).map(([name, angle]) => ({
        name: `review-${name}-${turn}`,
        prompt: buildPrompt(
          `Judge whether the objective has been met. Look hardest at ${angle}. ${howToReview(base_branch)}`,
          { objective, acceptance_criteria, report },
        ),
      }));
      const reviews = await ctx.parallel(reviewers, { ...JUDGE, schema: Vote, failFast: false });
      const votes = reviews.map(({ structured }) => structured);
      turns.push({ report, votes });
      await ctx.tool(`ledger-${turn}`, {}, () => Bun.write(ledger_path, JSON.stringify({ objective, turns }, null, 2)));

      findings = bulleted([...new Set(votes.flatMap((vote) => (vote.verdict === "approve" ? [] : vote.findings)))]);
      const status = decide(votes, turn >= max_turns);
      if (!status) continue;
      const approved = status === "complete";
      const remaining_work = approved ? "" : findings || "The reviewers did not approve, and named nothing.";
      const pull_request = approved ? await deliver(ctx, objective) : undefined;
      return { status, approved, turns_completed: turn, remaining_work, ledger_path, pull_request, result: report };
    }
  },
});

function decide(votes: readonly Vote[], lastTurn: boolean): "complete" | "blocked" | "needs_human" | undefined {
  const carries = (verdict: Vote["verdict"]): boolean =>
    votes.filter((vote) => vote.verdict === verdict).length >= QUORUM;
  if (carries("approve")) return "complete";
  if (carries("blocked")) return "blocked";
  return lastTurn ? "needs_human" : undefined;
}
