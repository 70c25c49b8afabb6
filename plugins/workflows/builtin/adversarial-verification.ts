import { type Static, type TArray, type TBoolean, type TObject, type TString, Type } from "typebox";
import { workflow } from "../authoring.ts";
import { buildPrompt, bulleted, JUDGE } from "./prompts.ts";

const TOP_SCORE = 20;

const DEFAULT_CRITERIA = [
  "It does all that the task asks",
  "It is correct, at the edges as well",
  "What the report claims can be confirmed",
];

const WORK =
  "Do the task. Others will then try to find fault with the result, so end with how each claim can be checked.";

const REPAIR =
  "Verifiers have found fault with the work on this task. Put right the cause of each objection, or show that it is " +
  "mistaken. End with a report of the work as it now stands.";

const VERIFY =
  "Try to show that the work on this task is wrong. Examine it yourself, run it, and feed it what its author would " +
  `not have thought of; change nothing. Then score each criterion, in order, from 1 (fails) to ${TOP_SCORE} (survived ` +
  "all that you tried). Veto only for a fault that you have demonstrated and that makes the work unusable.";

const Score = Type.Object({ score: Type.Integer({ minimum: 1, maximum: TOP_SCORE }), evidence: Type.String() });

type VerdictSchema = TObject<{ scores: TArray<typeof Score>; veto: TBoolean; objections: TArray<TString> }>;

export const adversarialVerification = workflow({
  name: "adversarial-verification",
  description: "Does a task, has fresh verifiers attack and score the result, and repairs it until it passes",
  inputs: {
    task: Type.String({ minLength: 1 }),
    criteria: Type.Union([Type.Array(Type.String(), { minItems: 1 }), Type.String({ pattern: "\\S" })], {
      default: DEFAULT_CRITERIA,
      description: "A list, or one on each line",
    }),
    verifier_count: Type.Integer({ default: 3, minimum: 1, maximum: 50 }),
    max_repairs: Type.Integer({ default: 2, minimum: 0 }),
    accept_mean: Type.Number({ default: 14, minimum: 1, maximum: TOP_SCORE }),
  },
  outputs: {
    approved: Type.Boolean(),
    mean_score: Type.Number(),
    repairs_completed: Type.Integer(),
    remaining_work: Type.String(),
    result: Type.String(),
  },
  async run(ctx) {
    const { task, criteria: given, verifier_count, max_repairs, accept_mean } = ctx.inputs;
    const list = typeof given === "string" ? given.split("\n").filter((line) => line.trim()) : given;
    const criteria = list.map((criterion, index) => `${index + 1}. ${criterion.trim()}`).join("\n");
    let report = (await ctx.task("work", { prompt: buildPrompt(WORK, { task, criteria }) })).text;

    for (let repairs = 0; ; repairs++) {
      const verifiers = Array.from({ length: verifier_count }, (_, index) => ({
        name: `verify-${repairs + 1}-${index + 1}`,
      }));
      const prompt = buildPrompt(VERIFY, { task, criteria, report });
      const results = await ctx.parallel(verifiers, { ...JUDGE, prompt, schema: verdictOn(list), failFast: false });
      const verdicts = results.map(({ structured }) => structured);
      const scores = verdicts.flatMap((verdict) => verdict.scores);
      const mean_score = scores.reduce((sum, { score }) => sum + score, 0) / scores.length;
      const approved = mean_score >= accept_mean && !verdicts.some(({ veto }) => veto);

      const objections = approved ? "" : objectionsIn(verdicts, accept_mean);
      if (approved || repairs >= max_repairs) {
        return { approved, mean_score, repairs_completed: repairs, remaining_work: objections, result: report };
      }
      const repair = buildPrompt(REPAIR, { task, criteria, report, objections });
      report = (await ctx.task(`repair-${repairs + 1}`, { prompt: repair })).text;
    }
  },
});

function verdictOn({ length }: readonly string[]): VerdictSchema {
  return Type.Object({
    scores: Type.Array(Score, { minItems: length, maxItems: length }),
    veto: Type.Boolean(),
    objections: Type.Array(Type.String()),
  });
}

function objectionsIn(verdicts: readonly Static<VerdictSchema>[], passMark: number): string {
  const objections = verdicts.flatMap(({ objections, scores }) => [
    ...objections,
    ...scores.filter(({ score }) => score < passMark).map(({ evidence }) => evidence),
  ]);
  return bulleted([...new Set(objections)]);
}
