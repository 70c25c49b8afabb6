import { join } from "node:path";
import { Type } from "typebox";
import { workflow } from "../authoring.ts";
import { deliver, deliveryInputs, howToReview, STAY_LOCAL, worktreeFromInputs } from "./delivery.ts";
import { buildPrompt, bulleted, JUDGE } from "./prompts.ts";

const RESEARCH =
  "Study this repository for the request, and change nothing. Write the notes that an engineer needs to carry it " +
  "out: the files and functions concerned, the conventions to follow, what is done already, the steps that remain, " +
  "and the commands that check the result. If a review has left findings, find the cause of each.";

const IMPLEMENT =
  "Carry out the request, starting from the research notes. Run the checks that they name, and fix what fails. " +
  `${STAY_LOCAL} End with what you did and how you checked it.`;

const Review = Type.Object({
  approved: Type.Boolean({ description: "True only if the request is met and nothing important is wrong" }),
  findings: Type.Array(Type.String(), { description: "What must change, each with its place" }),
});

export const ralph = workflow({
  name: "ralph",
  description: "Researches, implements and reviews, each with a fresh context, until the review approves",
  inputs: {
    prompt: Type.String({ minLength: 1 }),
    max_loops: Type.Integer({ default: 10, minimum: 1 }),
    ...deliveryInputs,
  },
  outputs: {
    approved: Type.Boolean(),
    iterations_completed: Type.Integer(),
    remaining_work: Type.String(),
    research_path: Type.String(),
    pull_request: Type.Optional(Type.String()),
    result: Type.String(),
  },
  worktreeFromInputs,
  async run(ctx) {
    const { prompt: request, acceptance_criteria, max_loops, base_branch } = ctx.inputs;
    let findings = "";

    for (let loop = 1; ; loop++) {
      const material = { request, acceptance_criteria, findings };
      const research_path = join(ctx.artifactsDir, `research-${loop}.md`);
      await ctx.task(`research-${loop}`, { ...JUDGE, prompt: buildPrompt(RESEARCH, material), output: research_path });
      const work = await ctx.task(`implement-${loop}`, {
        prompt: buildPrompt(IMPLEMENT, material),
        reads: [research_path],
      });
      const instruction = `Review the work done on the request. ${howToReview(base_branch)}`;
      const { structured: review } = await ctx.task(`review-${loop}`, {
        ...JUDGE,
        prompt: buildPrompt(instruction, { request, acceptance_criteria, report: work.text }),
        schema: Review,
      });

      const { approved } = review;
      findings = approved ? "" : bulleted(review.findings);
      if (!approved && loop < max_loops) continue;
      const pull_request = approved ? await deliver(ctx, request) : undefined;
      return {
        approved,
        iterations_completed: loop,
        remaining_work: findings,
        research_path,
        pull_request,
        result: work.text,
      };
    }
  },
});
