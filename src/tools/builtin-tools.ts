// Only the tools' declarations load at start-up. Each imports the code that does its work when it is first called.

import { toolMeant } from "./arguments/spellings.ts";
import { askUserCard } from "./ask-user/ask-user-card.ts";
import { createAskUserTool } from "./ask-user/ask-user-tool.ts";
import type { Card } from "./card.ts";
import { editCard } from "./edit/edit-card.ts";
import { createEditTool } from "./edit/edit-tool.ts";
import type { ToolEnvironment } from "./environment.ts";
import { generalCard } from "./general-card.ts";
import { readCard } from "./read/read-card.ts";
import { createLsTool, createReadTool } from "./read/read-tools.ts";
import { searchCard } from "./search/search-card.ts";
import { createFindTool, createGrepTool, createSearchTool } from "./search/search-tools.ts";
import { shellCard } from "./shell/shell-card.ts";
import { createBashTool, createPowerShellTool } from "./shell/shell-tool.ts";
import { findPowerShell } from "./shell/shells.ts";
import { todoCard } from "./todo/todo-card.ts";
import { createTodoTool } from "./todo/todo-tool.ts";
import type { Tool } from "./tool.ts";
import { ToolSession } from "./tool-session.ts";
import { writeCard } from "./write/write-card.ts";
import { createWriteTool } from "./write/write-tool.ts";

const hasPowerShell = process.platform === "win32" && Boolean(findPowerShell());

const BUILTIN_TOOLS: Record<string, { create(session: ToolSession): Tool; card: Card; isOff?: boolean }> = {
  read: { create: createReadTool, card: readCard },
  bash: { create: createBashTool, card: shellCard() },
  edit: { create: createEditTool, card: editCard },
  write: { create: createWriteTool, card: writeCard },
  find: { create: createFindTool, card: searchCard },
  search: { create: createSearchTool, card: searchCard },
  todo: { create: createTodoTool, card: todoCard },
  grep: { create: createGrepTool, card: searchCard, isOff: true },
  ls: { create: createLsTool, card: searchCard, isOff: true },
  powershell: { create: createPowerShellTool, card: shellCard(), isOff: !hasPowerShell },
  ask_user_question: { create: createAskUserTool, card: askUserCard },
};
const NAMES = Object.keys(BUILTIN_TOOLS);

/** The built-in tools that are on unless the user chooses others. */
export const DEFAULT_TOOL_NAMES: readonly string[] = NAMES.filter((name) => !BUILTIN_TOOLS[name]?.isOff);

/** Every built-in tool, for one session. */
export function createBuiltinTools(environment: ToolEnvironment): Tool[] {
  const session = new ToolSession(environment);
  return Object.values(BUILTIN_TOOLS).map(({ create }) => create(session));
}

/** It goes by name, so it also serves a stored call, and an extension's tool that replaces a built-in one. */
export function toolCard(toolName: string): Card {
  if (toolName === "tool_search") return { isGlance: true, subject: generalCard.subject };
  return BUILTIN_TOOLS[toolMeant(toolName, NAMES) ?? ""]?.card ?? generalCard;
}
