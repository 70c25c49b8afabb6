// Putting a run's questions, and a workflow's missing inputs, to the user.

import type { ExtensionUI } from "atomic-agent/plugin";
import type { Workflow } from "../authoring.ts";
import { fieldsOf, parseValue } from "../catalog/fields.ts";
import type { Question, Values } from "../engine/records.ts";
import type { GateResponse } from "../runs/answers.ts";
import { openQuestions, type RunView } from "../runs/view.ts";
import { resultsBefore } from "./graph.ts";

/** Stops at the first that is dismissed, which stays open. */
export async function askOpenQuestions(
  ui: ExtensionUI,
  run: RunView,
  record: (answer: GateResponse, stageId: string) => Promise<unknown>,
  { signal, only }: { signal?: AbortSignal; only?: string } = {},
): Promise<void> {
  for (const gate of openQuestions(run).filter(({ id }) => id === (only ?? id))) {
    const { id, question } = gate;
    const title = `${run.name}: ${question.prompt}\n\n${resultsBefore(run.stages, gate)}`.trim();
    const answer = await ask(ui, title, question, signal);
    if (answer === undefined) return;
    await record(answer, id);
  }
}

/** Undefined if the user thinks better of it. */
export async function askMissingInputs(
  ui: ExtensionUI,
  definition: Workflow,
  given: Values,
): Promise<Values | undefined> {
  const inputs = { ...given };
  for (const field of fieldsOf(definition.inputs).filter(({ name, required }) => required && !(name in given))) {
    const title = `${definition.name}: ${field.name}`;
    const choices = field.type === "boolean" ? [true, false] : field.choices;
    const text = await (choices
      ? ui.select(title, choices.map(String))
      : ui.input(title, field.description ?? field.type));
    if (text === undefined) return undefined;
    inputs[field.name] = parseValue(field, text);
  }
  return inputs;
}

function ask(ui: ExtensionUI, title: string, question: Question, signal?: AbortSignal): Promise<string | undefined> {
  switch (question.type) {
    case "input":
      return ui.input(title, undefined, { signal });
    case "editor":
      return ui.editor(title, question.initial);
    case "select":
      return ui.select(title, question.options, { signal });
    case "confirm":
      // A confirm dialog would give "no" for Escape, and an answer cannot be taken back.
      return ui.select(title, ["Yes", "No"], { signal });
  }
}
