// Every tool factory under pi's names. For us a tool and its definition are the same thing.

import type { JsonSchema } from "../../../providers/messages.ts";
import { textResult } from "../../../tools/tool.ts";
import { createBashTool, createFindTool, createGrepTool, createLsTool } from "./borrowed-tools.ts";
import type { WrappableTool } from "./definition.ts";
import { createEditTool, createReadTool, createWriteTool } from "./file-tools.ts";

export { localShell as createLocalBashOperations } from "../../../tools/shell/local-shell.ts";
export * from "./borrowed-tools.ts";
export * from "./file-tools.ts";
export {
  createBashTool as createBashToolDefinition,
  createEditTool as createEditToolDefinition,
  createFindTool as createFindToolDefinition,
  createGrepTool as createGrepToolDefinition,
  createLsTool as createLsToolDefinition,
  createReadTool as createReadToolDefinition,
  createWriteTool as createWriteToolDefinition,
};

export function createCodingTools(cwd: string): WrappableTool[] {
  return [createReadTool(cwd), createBashTool(cwd), createEditTool(cwd), createWriteTool(cwd)];
}

export function createReadOnlyTools(cwd: string): WrappableTool[] {
  return [createReadTool(cwd), createGrepTool(cwd), createFindTool(cwd), createLsTool(cwd)];
}

/** A tool that ends the run, with its arguments as the answer. */
export function createStructuredOutputTool(options: { schema: JsonSchema; name?: string }): WrappableTool {
  const { schema, name = "structured_output" } = options;
  return {
    name,
    label: name,
    description: "Give your final answer in this shape. Call it once, as your last action.",
    parameters: schema,
    execute: async (_id, answer) => ({
      ...textResult(JSON.stringify(answer), answer),
      structuredContent: answer,
      terminate: true,
    }),
  };
}
