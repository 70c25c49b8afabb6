import * as z from "zod";
import type { Environment } from "../../platform/environment.ts";
import { flag } from "../define-tool.ts";
import type { BashOperations } from "./operations.ts";

export const shellSchema = z.object({
  command: z.string().min(1),
  timeout: z.number().optional(),
  cwd: z.string().optional(),
  env: z.object({}).catchall(z.string()).optional(),
  pty: flag,
  background: flag,
});

export type ShellInput = z.infer<typeof shellSchema> & { timeout_ms?: number | undefined };

/** The agent loop reads `answer`: see run/final-answer.ts. */
export const bashSchema = shellSchema.extend({ answer: z.string().optional() });
/** Codex sends a command as a list of words, and its timeout in milliseconds. */
export const bashInput = bashSchema.extend({
  command: z.union(
    [shellSchema.shape.command, z.array(z.string()).min(1).transform(quoteWords)],
    "send it as a string",
  ),
  timeout_ms: z.number().optional(),
});

interface SpawnRequest {
  command: string;
  cwd: string;
  env: Environment;
}

export interface ShellToolOptions {
  operations?: BashOperations | undefined;
  /** Has the last word on what is run. */
  spawnHook?: ((request: SpawnRequest) => SpawnRequest) | undefined;
}

function quoteWords(words: string[]): string {
  if (words.length === 1) return words.join();
  return words.map((word) => (/^[\w./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}
