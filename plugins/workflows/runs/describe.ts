// Runs put into words, for the model, the chat and the command line.

import { formatCount, formatDuration, plural } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import { describeQuestion } from "./answers.ts";
import { openQuestions, type RunView, type StageView, shortId } from "./view.ts";

export function describeStatus(status: string): string {
  return status.replace("_", " ");
}

export function describeSpending({ tokens, cost }: RunView): string {
  return `${formatCount(tokens)} tokens${cost > 0 ? `, $${cost.toFixed(2)}` : ""}`;
}

export function figuresOf(run: RunView): string {
  return `${plural(run.stages.length, "step")}, ${describeSpending(run)}`;
}

export function runLine(run: RunView): string {
  const age = formatDuration(Date.now() - Date.parse(run.createdAt));
  return `${shortId(run.id)} ${run.name}: ${describeStatus(run.status)} (${figuresOf(run)}, begun ${age} ago)`;
}

export function stageLine({ id, name, kind, status, durationMs, question, error }: StageView): string {
  const detail = question ? describeQuestion(question) : error;
  return `${id} ${name} (${kind}): ${describeStatus(status)}, ${formatDuration(durationMs)}${detail ? `. ${detail}` : ""}`;
}

/** Where a run stands and why, without its outputs. */
export function describeState(run: RunView): string {
  const questions = openQuestions(run).map(({ id, question }) => `Question ${id}: ${describeQuestion(question)}`);
  const head = `Workflow ${run.name}, run ${run.id}: ${describeStatus(run.status)}.`;
  return [[head, run.reason].filter(Boolean).join(" "), ...questions].join("\n");
}

export function describeRun(run: RunView): string {
  const hasOutputs = run.outputs && Object.keys(run.outputs).length > 0;
  return hasOutputs ? `${describeState(run)}\nOutputs: ${JSON.stringify(run.outputs, null, 2)}` : describeState(run);
}

/** The run, and a line for each of its stages. */
export function describeStages(run: RunView): string {
  return [describeRun(run), ...run.stages.map(stageLine)].join("\n");
}

/** By its id, or else the latest of that name. */
export function findStage(run: RunView, reference: string): StageView {
  const stage = run.stages.find(({ id }) => id === reference) ?? run.stages.findLast(({ name }) => name === reference);
  if (stage) return stage;
  throw new UserError(
    `Run ${shortId(run.id)} has no stage "${reference}". It has:\n${run.stages.map(stageLine).join("\n")}`,
  );
}
