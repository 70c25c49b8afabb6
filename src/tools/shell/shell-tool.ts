import * as z from "zod";
import type { Environment } from "../../platform/environment.ts";
import { defineTool, flag, unquoting } from "../define-tool.ts";
import type { ToolEnvironment } from "../environment.ts";
import type { Tool } from "../tool.ts";
import type { BashOperations } from "./operations.ts";

const schema = z.object({
  command: z.string().min(1),
  timeout: unquoting(z.number()).optional(),
  cwd: z.string().optional(),
  env: unquoting(z.object({}).catchall(z.coerce.string())).optional(),
  pty: flag,
});

export type ShellInput = z.infer<typeof schema>;

/** The agent loop reads `answer`: see run/final-answer.ts. */
const bashSchema = schema.extend({ answer: z.string().optional() });
const ANSWER =
  "With your last check, put your final reply in `answer`: if all calls succeed it is sent and you are done, a request sooner. Join commands only with &&.";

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
  "Each call is a new shell with no input. Passing tests and build progress are folded and long output is cut in the middle, so use no `| tail`. `timeout` is in seconds (300, at most 3600).";

export function createBashTool(environment: ToolEnvironment, options: ShellToolOptions = {}): Tool<ShellInput> {
  return defineTool({
    name: "bash",
    kind: "execute",
    description: `Run a shell command. ${BEHAVIOUR} ${ANSWER}`,
    schema: bashSchema,
    execute: async (input, invocation) =>
      (await import("./shell-call.ts")).runBash(input, invocation, environment, options),
  });
}

export function createPowerShellTool(environment: ToolEnvironment): Tool<ShellInput> {
  return defineTool({
    name: "powershell",
    kind: "execute",
    description: `Run a PowerShell command. ${BEHAVIOUR}`,
    schema,
    execute: async (input, invocation) =>
      (await import("./shell-call.ts")).runPowerShell(input, invocation, environment),
  });
}
