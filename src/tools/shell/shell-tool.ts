import * as z from "zod";
import type { Environment } from "../../platform/environment.ts";
import { defineTool, flag } from "../define-tool.ts";
import type { Tool } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import type { BashOperations } from "./operations.ts";

const schema = z.object({
  command: z.string().min(1),
  timeout: z.number().optional(),
  cwd: z.string().optional(),
  env: z.object({}).catchall(z.string()).optional(),
  pty: flag,
  background: flag,
});

export type ShellInput = z.infer<typeof schema> & { timeout_ms?: number | undefined };

/** The agent loop reads `answer`: see run/final-answer.ts. */
const bashSchema = schema.extend({ answer: z.string().optional() });
/** Codex sends a command as a list of words, and its timeout in milliseconds. */
const bashInput = bashSchema.extend({
  command: z.union([schema.shape.command, z.array(z.string()).min(1).transform(quoteWords)], "send it as a string"),
  timeout_ms: z.number().optional(),
});
const ANSWER =
  "With your last check, put your final reply in `answer`: if all calls succeed it is sent and you are done, a request sooner. The command must then be one line, joined only by &&.";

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

const BEHAVIOUR =
  "Each call is a new shell with no input. Passing tests are folded and long output is cut, so use no `| tail`. `timeout` is in seconds (300).";

export function createBashTool({ environment }: ToolSession, options: ShellToolOptions = {}): Tool<ShellInput> {
  return defineTool({
    name: "bash",
    kind: "execute",
    description: `Run a shell command. ${BEHAVIOUR} ${ANSWER}`,
    // A command can set its own folder and variables, so those two are not worth their tokens.
    schema: bashSchema.omit({ cwd: true, env: true }),
    accepts: () => bashInput,
    execute: async (input, invocation) =>
      (await import("./shell-call.ts")).runBash(input, invocation, environment, options),
  });
}

function quoteWords(words: string[]): string {
  if (words.length === 1) return words.join();
  return words.map((word) => (/^[\w./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}

export function createPowerShellTool({ environment }: ToolSession): Tool<ShellInput> {
  return defineTool({
    name: "powershell",
    kind: "execute",
    description: `Run a PowerShell command. ${BEHAVIOUR}`,
    schema,
    execute: async (input, invocation) =>
      (await import("./shell-call.ts")).runPowerShell(input, invocation, environment),
  });
}
