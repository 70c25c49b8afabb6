import { toolMeant } from "../../tools/arguments/spellings.ts";
import { impliesGateway, isMcpItem, isPlainName, MCP_PREFIX, matchesTool } from "../../tools/tool-matcher.ts";
import type { TaskToolChoice } from "./api.ts";

/** `grep` and `ls` are usually off, so an allowlist that names one gets the tool that does its job. */
const STAND_INS = new Map([
  ["grep", "search"],
  ["ls", "find"],
]);

/** Whether a task's own options let it have a tool. Its parent's limits come on top, and `known` are its parent's tools. */
export function choosesTool(choice: TaskToolChoice, name: string, builtin: boolean, known: readonly string[]): boolean {
  const { tools, excludedTools = [], noTools, mcp = {} } = choice;
  // Agents' files that were written for other programs say `Glob` or `WebFetch`.
  const covers = (items: readonly string[]): boolean =>
    items.some((item) => matchesTool(toolMeant(item, known) ?? item, name));
  const [allowedServers, deniedServers = []] = [mcp.allow, mcp.deny].map((servers) =>
    servers?.map((id) => `mcp:${id}`),
  );
  if (noTools === "all" || (noTools === "builtin" && builtin)) return false;
  if (covers([...excludedTools, ...deniedServers])) return false;
  if (allowedServers && name.startsWith(MCP_PREFIX)) return covers(allowedServers);
  return !tools || covers(tools.flatMap(withStandIn)) || impliesGateway([...tools, ...(allowedServers ?? [])], name);
}

/** The plain names in the allowlist that the task did not get. */
export function missingTools({ tools = [] }: TaskToolChoice, given: readonly string[]): string[] {
  const plain = tools.filter((item) => isPlainName(item) && !isMcpItem(item));
  return plain.filter((item) => !withStandIn(item).some((name) => toolMeant(name, given)));
}

function withStandIn(item: string): string[] {
  return [item, STAND_INS.get(item.toLowerCase()) ?? item];
}
