import { Type } from "typebox";
import { workflow } from "../authoring.ts";
import { buildPrompt, JUDGE } from "./prompts.ts";

const TOP_SCORE = 10;

const GENERATE =
  "Propose one candidate for the request. Other agents are proposing theirs now, and repeats are thrown away, so the " +
  "higher your number, the further you should go from the obvious one. Change no file. Answer with the candidate alone.";

const FILTER =
  `Score each candidate, in order, from 1 to ${TOP_SCORE} by the rubric alone. Length and position earn nothing. If ` +
  "one is an earlier candidate in other words, give that one's number as same_as, and otherwise 0.";

const Rating = Type.Object({
  reason: Type.String(),
  score: Type.Integer({ minimum: 1, maximum: TOP_SCORE }),
  same_as: Type.Integer({ minimum: 0 }),
});

export const generateAndFilter = workflow({
  name: "generate-and-filter",
  description: "Generates candidates side by side, drops duplicates, and keeps the best by a rubric",
  inputs: {
    prompt: Type.String({ minLength: 1 }),
    rubric: Type.String({ minLength: 1, default: "It meets the request, is correct, and is practical" }),
    num_candidates: Type.Integer({ default: 6, minimum: 1, maximum: 50 }),
    keep: Type.Integer({ default: 3, minimum: 1 }),
    max_concurrency: Type.Integer({ default: 4, minimum: 1, maximum: 50 }),
  },
  outputs: {
    shortlist: Type.Array(Type.Object({ text: Type.String(), score: Type.Integer(), reason: Type.String() })),
    duplicates_dropped: Type.Integer(),
    result: Type.String(),
  },
  async run(ctx) {
    const { prompt: request, rubric, num_candidates, keep, max_concurrency } = ctx.inputs;
    const generators = Array.from({ length: num_candidates }, (_, index) => ({
      name: `generate-${index + 1}`,
      prompt: buildPrompt(GENERATE, { request, rubric, your_number: `${index + 1} of ${num_candidates}` }),
    }));
    const results = await ctx.parallel(generators, { ...JUDGE, concurrency: max_concurrency, failFast: false });
    const generated = results.map(({ text }) => text.trim()).filter(Boolean);
    const texts = [...new Set(generated)];
    if (texts.length === 0) {
      return ctx.exit({ status: "failed", reason: "No agent gave a candidate.", resumable: false });
    }

    const candidates = Object.fromEntries(texts.map((text, index) => [`candidate_${index + 1}`, text]));
    const { structured } = await ctx.task("filter", {
      ...JUDGE,
      prompt: buildPrompt(FILTER, { request, rubric, ...candidates }),
      schema: Type.Object({ ratings: Type.Array(Rating, { minItems: texts.length, maxItems: texts.length }) }),
    });

    // Duplicates share the index of the first of them, and the best one stands for all.
    const groups: number[] = [];
    const rated = structured.ratings.map(({ score, reason, same_as }, index) => {
      groups.push(groups[same_as - 1] ?? index);
      return { group: groups[index], candidate: { text: texts[index] ?? "", score, reason } };
    });
    rated.sort((a, b) => b.candidate.score - a.candidate.score);
    const distinct = rated.filter(({ group }, rank) => rated.findIndex((other) => other.group === group) === rank);
    const shortlist = distinct.slice(0, keep).map(({ candidate }) => candidate);
    const result = shortlist.map(({ text, score }, rank) => `## ${rank + 1} (${score}/${TOP_SCORE})\n\n${text}`);
    return { shortlist, duplicates_dropped: generated.length - distinct.length, result: result.join("\n\n") };
  },
});
