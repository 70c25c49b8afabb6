// Inputs as people type them: `key=value`.

import { tryOr } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import type { Workflow } from "../authoring.ts";
import type { Values } from "../engine/records.ts";
import { fieldsOf, parseValue } from "./fields.ts";

const NEXT_KEY = /(\s+)(?=[A-Za-z_][\w-]*=)/;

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
