// `ctx.ui`.

import { UserError } from "atomic-agent/plugin";
import type { Gates } from "../authoring.ts";
import type { Question } from "../engine/records.ts";
import { fingerprint } from "./replay.ts";
import { labelIn, type Scope } from "./scope.ts";
import { shielded } from "./shield.ts";

export function gatesOf(scope: Scope): Gates {
  const ask = (question: Question): Promise<unknown> => {
    // The whole question is its name, so that an approval never passes to a different one.
    const key = { name: fingerprint(scope.key, "gate", question), print: "" };
    return scope.run.steps.ask(key, labelIn(scope, question.type), question, scope.signal);
  };
  return {
    input: (prompt) => shielded(async () => String(await ask({ type: "input", prompt: String(prompt) }))),
    confirm: (message) => shielded(async () => (await ask({ type: "confirm", prompt: String(message) })) === true),
    editor: (initial = "") =>
      shielded(async () => String(await ask({ type: "editor", prompt: "Edit the text.", initial: String(initial) }))),
    select: (message, options) =>
      shielded(async () => {
        if (!options?.length) throw new UserError(`ctx.ui.select("${message}") has no options. Give at least one.`);
        const answer = await ask({ type: "select", prompt: String(message), options: options.map(String) });
        const chosen = options.find((option) => String(option) === answer);
        if (chosen === undefined) throw new UserError(`The stored answer to "${message}" is none of its options.`);
        return chosen;
      }),
  };
}
