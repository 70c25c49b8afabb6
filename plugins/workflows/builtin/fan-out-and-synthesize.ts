import { join } from "node:path";
import { Type } from "typebox";
import { workflow } from "../authoring.ts";
import { buildPrompt, bulleted, JUDGE } from "./prompts.ts";

const WORK =
  "Do your part of the request, and only that: other agents are doing the other parts at this moment. Your answer " +
  "is all that will be passed on, so put your results and the evidence for them in it.";

const SYNTHESIZE =
  "Each file that you were told to read is the result of one part of the request. Merge them into one answer to the " +
  "whole. Say once what they repeat, keep their evidence, and point out where they disagree or leave a gap.";

export const fanOutAndSynthesize = workflow({
  name: "fan-out-and-synthesize",
  description: "Splits a request into independent parts, runs them side by side, and merges the results",
  inputs: {
    prompt: Type.String({ minLength: 1 }),
    max_branches: Type.Integer({ default: 4, minimum: 1, maximum: 50 }),
    max_concurrency: Type.Integer({ default: 4, minimum: 1, maximum: 50 }),
  },
  outputs: {
    partitions: Type.Array(Type.String()),
    branch_artifact_paths: Type.Array(Type.String()),
    synthesis_path: Type.String(),
    result: Type.String(),
  },
  async run(ctx) {
    const { prompt: request, max_branches, max_concurrency } = ctx.inputs;
    const split =
      `Split the request into at most ${max_branches} parts that separate agents can do at the same time. Together ` +
      "they must cover it, and no two may change the same file. Describe each so that it stands alone. Do none of them.";
    const { structured } = await ctx.task("split", {
      ...JUDGE,
      prompt: buildPrompt(split, { request }),
      schema: Type.Object({
        partitions: Type.Array(Type.String({ minLength: 1 }), { minItems: 1, maxItems: max_branches }),
      }),
    });
    const { partitions } = structured;

    const branches = partitions.map((your_part, index) => ({
      name: `branch-${index + 1}`,
      prompt: buildPrompt(WORK, { request, your_part }),
      output: join(ctx.artifactsDir, `branch-${index + 1}.md`),
    }));
    await ctx.parallel(branches, { concurrency: max_concurrency, failFast: false, outputMode: "file-only" });

    const branch_artifact_paths = branches.map(({ output }) => output);
    const synthesis_path = join(ctx.artifactsDir, "synthesis.md");
    const synthesis = await ctx.task("synthesize", {
      prompt: buildPrompt(SYNTHESIZE, { request, parts: bulleted(partitions) }),
      reads: branch_artifact_paths,
      output: synthesis_path,
    });
    return { partitions, branch_artifact_paths, synthesis_path, result: synthesis.text };
  },
});
