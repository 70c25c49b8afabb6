import type { TaskToolChoice } from "./api.ts";

const MCP_PREFIX = "mcp__";
/** The way to tools that are not declared to the model, as most of MCP's are not. */
const DEFERRED_TOOL_GATEWAYS = ["tool_search", "call_tool"];
/** Names that agent files written for other programs use. */
const ALIASES: Record<string, string> = { grep: "search", glob: "find", ls: "find" };

/** Whether a task's own options let it have a tool. Its parent's limits come on top. */
export function choosesTool(choice: TaskToolChoice, name: string, builtin: boolean): boolean {
  const { tools, excludedTools = [], noTools, mcp = {} } = choice;
  if (noTools === "all" || (noTools === "builtin" && builtin) || covers(excludedTools, name)) return false;
  if (name.startsWith(MCP_PREFIX)) {
    if (covers((mcp.deny ?? []).map(toolsOfServer), name)) return false;
    if (mcp.allow) return covers(mcp.allow.map(toolsOfServer), name);
  }
  if (!tools) return true;
  const hasMcp = mcp.allow?.length || tools.some((item) => toPattern(item).startsWith(MCP_PREFIX));
  return covers(tools, name) || (Boolean(hasMcp) && DEFERRED_TOOL_GATEWAYS.includes(name));
}

/** The plain names in the allowlist that the task did not get. */
export function missingTools({ tools = [] }: TaskToolChoice, given: readonly string[]): string[] {
  const plain = tools.filter((item) => !toPattern(item).includes("*") && !toPattern(item).startsWith(MCP_PREFIX));
  return plain.filter((item) => !given.some((name) => covers([item], name)));
}

function covers(items: readonly string[], name: string): boolean {
  const lowered = name.toLowerCase();
  const patterns = items.map(toPattern);
  return patterns.some((pattern) =>
    pattern.endsWith("*") ? lowered.startsWith(pattern.slice(0, -1)) : pattern === lowered,
  );
}

function toPattern(item: string): string {
  const name = item.toLowerCase();
  if (name === "mcp") return `${MCP_PREFIX}*`;
  return name.startsWith("mcp:") ? toolsOfServer(name.slice("mcp:".length)) : (ALIASES[name] ?? name);
}

function toolsOfServer(server: string): string {
  return server === "*" ? `${MCP_PREFIX}*` : `${MCP_PREFIX}${server.replace(/\W/g, "_")}__*`;
}
