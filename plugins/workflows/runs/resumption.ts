import { describeIssues } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import { Budget, type Resumption } from "../engine/records.ts";

const LIMIT = /(?<=^|\s)(maxDurationMs|maxTokens|maxCost|warnAtPercent)=\S+/g;

/** From words such as `maxCost=5`. */
export function parseBudget(words: readonly string[]): Budget | undefined {
  if (words.length === 0) return undefined;
  const pairs = words
    .map((word) => word.split("="))
    .map(([key, value]) => [key, value?.trim() ? Number(value) : value]);
  const parsed = Budget.safeParse(Object.fromEntries(pairs));
  if (parsed.success) return parsed.data;
  const keys = Object.keys(Budget.shape).join(", ");
  throw new UserError(`Invalid budget: ${describeIssues(parsed.error)}. Write key=number, with one of ${keys}.`);
}

/** From what is typed after a run's id: new limits, and any other words as a message for its agents. */
export function parseResumption(text: string): Resumption {
  return { budget: parseBudget(text.match(LIMIT) ?? []), message: text.replace(LIMIT, "").trim() || undefined };
}
