import { Type } from "typebox";
import { workflow } from "../authoring.ts";
import { buildPrompt, bulleted, JUDGE } from "./prompts.ts";

const NONE = "(none of these)";

const CLASSIFY =
  `Decide which one category the request belongs to, or "${NONE}". Each is listed with the action that it leads to. ` +
  "Look at the project if that helps, but take no action. Give your confidence from 0 to 1: below the threshold a " +
  "person decides, which is better than a wrong action.";

const ACT = "Carry out the action for this request, and report what you did.";

export const classifyAndAct = workflow({
  name: "classify-and-act",
  description: "Puts a request in one of the given categories and runs its action. Asks when it is unsure",
  inputs: {
    prompt: Type.String({ minLength: 1 }),
    categories: Type.Record(Type.String(), Type.String({ minLength: 1 }), {
      minProperties: 2,
      description: 'The action of each, such as {"bug": "Fix it", "question": "Answer it"}',
    }),
    min_confidence: Type.Number({ default: 0.75, minimum: 0, maximum: 1 }),
  },
  outputs: {
    category: Type.String(),
    confidence: Type.Number(),
    chosen_by: Type.Enum(["model", "user"]),
    result: Type.String(),
  },
  async run(ctx) {
    const { prompt: request, min_confidence } = ctx.inputs;
    const actions = new Map(Object.entries(ctx.inputs.categories));
    const choices = [...actions.keys(), NONE];
    const categories = bulleted([...actions].map(([name, action]) => `${name}: ${action}`));
    const { structured } = await ctx.task("classify", {
      ...JUDGE,
      prompt: buildPrompt(CLASSIFY, { request, categories }),
      schema: Type.Object({
        reason: Type.String(),
        category: Type.Unsafe<string>({ type: "string", enum: choices }),
        confidence: Type.Number({ minimum: 0, maximum: 1 }),
      }),
    });

    const { reason, category: guess, confidence } = structured;
    const isSure = guess !== NONE && confidence >= min_confidence;
    const question = `Which category is it? The best guess is ${guess}: ${reason}`;
    const category = isSure ? guess : await ctx.ui.select(question, choices);
    const action = actions.get(category);
    if (action === undefined) return ctx.exit({ status: "skipped", reason: "The request fits no category." });

    const { text } = await ctx.task("act", { prompt: buildPrompt(ACT, { request, category, action }) });
    return { category, confidence, chosen_by: isSure ? ("model" as const) : ("user" as const), result: text };
  },
});
