import { describeIssues } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import * as z from "zod";

const OPTIONS_LINE = /^\s*\/\/\s*@options:(.*)/;
const DAY_MS = 86_400_000;

const optionsSchema = z.strictObject({
  max_output_tokens: z.int().positive().default(10_000),
  timeout_ms: z.int().positive().max(DAY_MS).optional(),
});
export type ScriptOptions = z.infer<typeof optionsSchema>;

export function optionsOf(code: string): ScriptOptions {
  const wrong = (problem: string): UserError =>
    new UserError(`Invalid @options line: ${problem}. Write it as // @options: {"timeout_ms": 60000}`);
  let written: unknown;
  try {
    written = JSON.parse(OPTIONS_LINE.exec(code)?.[1] ?? "{}");
  } catch {
    throw wrong("it is not JSON");
  }
  const { data, error } = optionsSchema.safeParse(written);
  if (error) throw wrong(describeIssues(error));
  return data;
}
