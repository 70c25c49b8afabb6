import { Type } from "typebox";
import { workflow } from "../authoring.ts";
import { buildPrompt, JUDGE } from "./prompts.ts";

const WORK =
  "Take the request as far as you can. If there was an earlier round, its report and what it left are below: go on " +
  "from there. End with what is done and how you know.";

const EVALUATE =
  "Decide whether the request is wholly done. The report is only a claim: look at the results, and run whatever " +
  "would show it to be false. Change nothing.";

const Evaluation = Type.Object({
  done: Type.Boolean(),
  remaining_work: Type.String({ description: "What the next round must do; empty if it is done" }),
});

export const loopUntilDone = workflow({
  name: "loop-until-done",
  description: "Works on a request in rounds, until a fresh evaluator finds it done",
  inputs: {
    prompt: Type.String({ minLength: 1 }),
    max_iterations: Type.Integer({ default: 5, minimum: 1 }),
  },
  outputs: {
    status: Type.Enum(["complete", "failed"]),
    iterations_completed: Type.Integer(),
    remaining_work: Type.String(),
    result: Type.String(),
  },
  async run(ctx) {
    const { prompt: request, max_iterations } = ctx.inputs;
    let report = "";
    let remaining_work = "";

    for (let round = 1; round <= max_iterations; round++) {
      report = (await ctx.task(`work-${round}`, { prompt: buildPrompt(WORK, { request, report, remaining_work }) }))
        .text;
      const { structured } = await ctx.task(`evaluate-${round}`, {
        ...JUDGE,
        prompt: buildPrompt(EVALUATE, { request, report }),
        schema: Evaluation,
      });
      if (structured.done) {
        return { status: "complete", iterations_completed: round, remaining_work: "", result: report } as const;
      }
      remaining_work = structured.remaining_work;
    }
    return { status: "failed", iterations_completed: max_iterations, remaining_work, result: report } as const;
  },
});
