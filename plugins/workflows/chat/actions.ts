// What the `workflow` tool does.

import { parseArguments, readTranscript } from "atomic-agent/internal";
import { type ToolInput, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import { describeWorkflow, describeWorkflows } from "../catalog/describe.ts";
import { Budget, Values } from "../engine/records.ts";
import { describeQuestion, parseAnswer } from "../runs/answers.ts";
import { describeRun, describeState, findStage, runLine, stageLine } from "../runs/describe.ts";
import type { Run } from "../runs/run.ts";
import { openQuestions, type RunView, type StageView } from "../runs/view.ts";
import type { Chat } from "./commands.ts";
import { ACTIONS } from "./declaration.ts";

const RECENT_RUNS = 20;

const Arguments = z.object({
  action: z.enum([...ACTIONS, "inputs", "interrupt"]),
  workflow: z.string().optional(),
  inputs: Values.default({}),
  budget: Budget.optional(),
  runId: z.string().optional(),
  stageId: z.string().optional(),
  promptId: z.string().optional(),
  response: z.union([z.string(), z.boolean()]).optional(),
  message: z.string().optional(),
  tail: z.int().positive().default(20),
});
type Arguments = z.output<typeof Arguments>;

type Call = Chat & { signal: AbortSignal };

export async function perform(input: ToolInput, call: Call): Promise<string> {
  const args = parseArguments("workflow", Arguments, input);
  const { action, inputs, budget } = args;
  const { runs } = call;
  switch (action) {
    case "list":
    case "reload": {
      const catalog = await runs.catalog({ reload: action === "reload" });
      return [describeWorkflows(catalog), ...catalog.remarks].join("\n");
    }
    case "get":
    case "inputs":
      return describeWorkflow((await runs.catalog()).get(needed(args, "workflow")));
    case "run": {
      const launch = (await runs.catalog()).launchOf(needed(args, "workflow"), inputs, { budget });
      return reportStart(await runs.start(launch, call), call);
    }
    case "status":
      if (args.runId) return describeRun(await (await runs.store.find(args.runId)).view());
      return (await runs.store.list(RECENT_RUNS)).map(runLine).join("\n") || "There are no runs.";
    default:
      return actOn(await runs.store.find(needed(args, "runId")), args, call);
  }
}

async function actOn(run: Run, args: Arguments, call: Call): Promise<string> {
  const { action, message, budget, tail } = args;
  const { runs } = call;
  if (action === "stages") return (await run.view()).stages.map(stageLine).join("\n") || "It has no stages yet.";
  if (action === "stage" || action === "transcript") {
    const stage = findStage(await run.view(), needed(args, "stageId"));
    const body = action === "stage" ? JSON.stringify(stage.value) : await transcriptOf(stage, tail);
    return `${stageLine(stage)}\n${body ?? ""}`;
  }
  if (action === "resume") return reportStart(await runs.resume(run, { message, budget }, call), call);
  if (action === "answer") return answerWithConsent(run, args, call);
  await (action === "quit" ? runs.quit(run) : runs.pause(run));
  return describeState(await run.view());
}

/** A gate is there to put a person in the way, so the model's answer counts only once the user agrees to it. */
async function answerWithConsent(run: Run, args: Arguments, { ctx, runs, signal }: Call): Promise<string> {
  const wanted = args.promptId ?? args.stageId;
  const view = await run.view();
  const [gate, rival] = openQuestions(view).filter(({ id, name }) => !wanted || id === wanted || name === wanted);
  if (!gate || rival) throw new UserError(`Give the stageId of one open question.\n${describeState(view)}`);
  const answer = parseAnswer(gate.question, needed(args, "response"));
  const proposal = `${describeQuestion(gate.question)}\n\nThe model would answer: ${answer}`;
  if (!(await ctx.ui.confirm(`Answer for you in the workflow ${view.name}?`, proposal, { signal }))) {
    throw new UserError("Only the user may answer, and did not approve. Tell them the question, and leave it to them.");
  }
  await runs.answer(run, answer, gate.id, { signal });
  return "The user agreed, and the answer is recorded.";
}

function reportStart(view: RunView, { runs, ctx }: Call): string {
  if (view.status === "running") return `${describeState(view)} A message will say how it ends, so do not poll.`;
  if (view.status === "awaiting_input" && !ctx.hasUI) {
    runs.pi.warn(`${describeState(view)}\nAnswer with: atomic workflow answer ${view.id} <response>`);
    process.exitCode = 1;
  }
  return describeRun(view);
}

async function transcriptOf({ sessionFile }: StageView, tail: number): Promise<string> {
  const items = sessionFile ? await readTranscript(sessionFile) : [];
  const lines = items.slice(-tail).map(({ speaker, text }) => `[${speaker}] ${text}`);
  return lines.join("\n") || "It has no transcript.";
}

function needed<Key extends keyof Arguments>(args: Arguments, key: Key): NonNullable<Arguments[Key]> {
  const value = args[key];
  if (value === undefined) throw new UserError(`The action ${args.action} needs ${key}.`);
  return value;
}
