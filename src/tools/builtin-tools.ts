// Only the tools' declarations load at start-up. Each imports the code that does its work when it is first called.

import { createEditTool } from "./edit/edit-tool.ts";
import type { ToolEnvironment } from "./environment.ts";
import { createLsTool, createReadTool } from "./read/read-tools.ts";
import { createFindTool, createGrepTool, createSearchTool } from "./search/search-tools.ts";
import { createBashTool, createPowerShellTool } from "./shell/shell-tool.ts";
import { findPowerShell } from "./shell/shells.ts";
import { createTodoTool } from "./todo/todo-tool.ts";
import type { Tool } from "./tool.ts";
import { ToolSession } from "./tool-session.ts";
import { createWriteTool } from "./write/write-tool.ts";

/** The built-in tools that are on unless the user chooses others. */
export const DEFAULT_TOOL_NAMES: readonly string[] = [
  "read",
  "bash",
  "edit",
  "write",
  "find",
  "search",
  "todo",
  ...(process.platform === "win32" && findPowerShell() ? ["powershell"] : []),
];

/** Every built-in tool, for one session. */
export function createBuiltinTools(environment: ToolEnvironment): Tool[] {
  const session = new ToolSession(environment);
  return [
    createReadTool(session),
    createBashTool(environment),
    createEditTool(session),
    createWriteTool(session),
    createFindTool(session),
    createSearchTool(session),
    createTodoTool(environment),
    createGrepTool(session),
    createLsTool(session),
    createPowerShellTool(environment),
  ];
}
