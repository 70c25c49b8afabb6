import { defineTool } from "../define-tool.ts";
import type { Tool } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { bashInput, bashSchema, type ShellInput, type ShellToolOptions, shellSchema } from "./shell-input.ts";

const ANSWER =
  "With your last check, put your final reply in `answer`: if all calls succeed it is sent and you are done, a request sooner. The command must then be one line, joined only by &&.";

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
      (await import("./shell-call.ts")).runShell("bash", input, invocation, environment, options),
  });
}

export function createPowerShellTool({ environment }: ToolSession): Tool<ShellInput> {
  return defineTool({
    name: "powershell",
    kind: "execute",
    description: `Run a PowerShell command. ${BEHAVIOUR}`,
    schema: shellSchema,
    execute: async (input, invocation) =>
      (await import("./shell-call.ts")).runShell("powershell", input, invocation, environment),
  });
}
