// Which tools a session may ever use, and which it starts with.

import { isToolEdit } from "../../config/settings.ts";

/** Names may hold `*`. */
export interface ToolChoice {
  /** An allowlist; or, if it holds only `+name` and `-name`, changes to the usual set. */
  tools?: readonly string[];
  excludeTools?: readonly string[];
  /** `builtin` only turns tools off, and an extension may turn them on again. */
  noTools?: "all" | "builtin";
  /** A further limit, which also holds for tools that are registered later. */
  allowTool?(name: string): boolean;
}

/** These only lead to other tools, so a list that allows an MCP tool allows them too. */
const GATEWAY_TOOLS = ["tool_search", "call_tool"];

export class ToolPolicy {
  readonly #choice: ToolChoice;
  readonly #chosen: readonly string[];

  constructor(choice: ToolChoice) {
    this.#choice = choice;
    this.#chosen = choice.tools ?? [];
  }

  allows(name: string): boolean {
    const { tools, excludeTools = [], noTools, allowTool } = this.#choice;
    if (allowTool?.(name) === false || excludeTools.some((pattern) => matches(pattern, name))) return false;
    const reachesMcp = GATEWAY_TOOLS.includes(name) && this.#chosen.some((item) => /^\+?mcp__/.test(item));
    return (
      verdict(this.#chosen, name) ?? (reachesMcp || !(noTools === "all" || (tools !== undefined && isAllowlist(tools))))
    );
  }

  /** Whether the user asked for this very tool, and not just for a pattern that covers it. */
  names(name: string, defaults: readonly string[] = []): boolean {
    return [...this.#chosen, ...defaults].some((item) => item === name || item === `+${name}`);
  }

  /** `defaults` is the `defaultTools` setting. */
  startsActive(tool: { name: string; builtin: boolean; onByDefault: boolean }, defaults?: readonly string[]): boolean {
    if (verdict(this.#chosen, tool.name)) return true;
    if (tool.builtin && this.#choice.noTools === "builtin") return false;
    const replacesBuiltins = tool.builtin && defaults !== undefined && isAllowlist(defaults);
    return verdict(defaults ?? [], tool.name) ?? (tool.onByDefault && !replacesBuiltins);
  }

  /** The plain names that the user gave and that no tool has. */
  unknownNames(known: readonly string[]): string[] {
    return [...this.#chosen, ...(this.#choice.excludeTools ?? [])]
      .map(withoutSign)
      .filter((name) => !name.includes("*") && !known.includes(name));
  }
}

function isAllowlist(items: readonly string[]): boolean {
  return items.length === 0 || !items.every(isToolEdit);
}

/** What the last item that covers `name` says of it. */
function verdict(items: readonly string[], name: string): boolean | undefined {
  const item = items.findLast((candidate) => matches(withoutSign(candidate), name));
  return item === undefined ? undefined : !item.startsWith("-");
}

function withoutSign(item: string): string {
  return isToolEdit(item) ? item.slice(1) : item;
}

function matches(pattern: string, name: string): boolean {
  return pattern === name || (pattern.includes("*") && new Bun.Glob(pattern).match(name));
}
