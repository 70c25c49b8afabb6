import { UserError } from "atomic-agent/plugin";
import type { Question } from "../engine/records.ts";

const YES = /^(y|yes|true|approve|approved|ok)$/i;
const NO = /^(n|no|false|reject|rejected|deny)$/i;

export type GateResponse = string | boolean;

/** A response as a person types it, made into what the gate returns. */
export function parseAnswer(question: Question, response: GateResponse): GateResponse {
  const text = String(response);
  switch (question.type) {
    case "input":
    case "editor":
      return text;
    case "confirm":
      if (YES.test(text.trim())) return true;
      if (NO.test(text.trim())) return false;
      throw new UserError(`"${text}" does not answer "${question.prompt}". Say yes or no.`);
    case "select":
      return choose(question.options, text);
  }
}

export function describeQuestion(question: Question): string {
  if (question.type === "confirm") return `${question.prompt} (yes or no)`;
  if (question.type === "select") return `${question.prompt} (${question.options.join(" | ")})`;
  return question.prompt;
}

function choose(options: readonly string[], text: string): string {
  if (options.includes(text)) return text;
  const [match, rival] = options.filter((option) => option.trim().toLowerCase() === text.trim().toLowerCase());
  if (match !== undefined && rival === undefined) return match;
  throw new UserError(`"${text}" is not one of the choices. Answer with one of: ${options.join(" | ")}`);
}
