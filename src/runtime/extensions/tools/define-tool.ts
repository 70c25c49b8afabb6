import type { ParameterSchema, ToolDefinition } from "../api/tools.ts";

/** Types a tool that is written apart from its `registerTool` call, so that `execute` knows its parameters. */
export function defineTool<Schema extends ParameterSchema, Details = unknown>(
  tool: ToolDefinition<Schema, Details>,
): ToolDefinition<Schema, Details> {
  return tool;
}
