import type { ToolEnvironment } from "./environment.ts";
import type { Tool } from "./tool.ts";

/** The built-in tools that are on unless the user chooses others. */
export const DEFAULT_TOOL_NAMES: readonly string[] = ["read", "bash", "edit", "write", "find", "search", "todo"];

/** Every built-in tool, for one session. */
export function createBuiltinTools(_environment: ToolEnvironment): Tool[] {
  return [];
}
