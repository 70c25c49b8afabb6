// Inputs and budgets as people type them: `key=value`.

import { describeIssues, tryOr } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import type { Workflow } from "../authoring.ts";
import { Budget, type Resumption, type Values } from "../engine/records.ts";
import { fieldsOf, parseValue } from "./fields.ts";

const NEXT_KEY = /(\s+)(?=[A-Za-z_][\w-]*=)/;
const LIMIT = /(?<=^|\s)(maxDurationMs|maxTokens|maxCost|warnAtPercent)=\S+/g;

/** From words that a shell has already split. */
export function parseAssignments({ inputs }: Workflow, words: readonly string[]): Values {
  const fields = fieldsOf(inputs);
  const pairs = words.map((word) => {
    const [, key, text] = /^([^=\s]+)=(.*)$/s.exec(word) ?? [];
    if (key === undefined || text === undefined) throw new UserError(`Write "${word}" as key=value.`);
    const field = fields.find(({ name }) => name === key);
    return [key, parseValue(field, text)] as const;
  });
  const twice = pairs.find(([key], index) => pairs.findIndex(([other]) => other === key) < index);
  if (twice) throw new UserError(`The input "${twice[0]}" is given twice. Give it once.`);
  return Object.fromEntries(pairs);
}

/** From words such as `maxCost=5`. */
export function parseBudget(words: readonly string[] = []): Budget | undefined {
  if (words.length === 0) return undefined;
  const pairs = words.map((word) => word.split("="));
  const parsed = Budget.safeParse(
    Object.fromEntries(pairs.map(([key, text]) => [key, text?.trim() ? Number(text) : text])),
  );
  if (parsed.success) return parsed.data;
  const keys = Object.keys(Budget.shape).join(", ");
  throw new UserError(`Invalid budget: ${describeIssues(parsed.error)}. Write key=number, with one of ${keys}.`);
}

/** From what is typed after a run's id: new limits, and any other words as a message for its agents. */
export function parseResumption(text: string): Resumption {
  return { budget: parseBudget(text.match(LIMIT) ?? []), message: text.replace(LIMIT, "").trim() || undefined };
}

/** Splits a typed line into such words. A value runs to the next `key=`, unless that is within its quotes or brackets. */
export function splitAssignments(line: string): string[] {
  const words: string[] = [];
  let word = "";
  for (const piece of line.trim().split(NEXT_KEY)) {
    if (piece.trim() || isUnclosed(valueIn(word))) word += piece;
    else {
      words.push(word);
      word = "";
    }
  }
  return [...words, word].filter(Boolean).map(unquoted);
}

function valueIn(word: string): string {
  return word.slice(word.indexOf("=") + 1);
}

function isUnclosed(value: string): boolean {
  if (value.startsWith("'")) return !value.includes("'", 1);
  return /^["[{]/.test(value) && value.replace(/\\./gs, "").split('"').length % 2 === 0;
}

/** Double quotes are left to the JSON parser, where it would take them. */
function unquoted(word: string): string {
  const value = valueIn(word);
  const [, quote, text] = /^(['"])(.*)\1$/s.exec(value) ?? [];
  if (text === undefined || (quote === '"' && tryOr(() => JSON.parse(value)) !== undefined)) return word;
  return word.slice(0, -value.length) + text;
}
