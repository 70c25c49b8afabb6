// Which tools a session may ever use, and which it starts with.

import { impliesGateway, isPlainName, matchesTool } from "../../../tools/tool-matcher.ts";
import { isToolEdit } from "../../config/settings.ts";

/** Each item is read by `matchesTool`. */
export interface ToolChoice {
  /** An allowlist; or, if it holds only `+name` and `-name`, changes to the usual set. */
  tools?: readonly string[];
  excludeTools?: readonly string[];
  /** `builtin` only turns tools off, and an extension may turn them on again. */
  noTools?: "all" | "builtin";
  /** A further limit, which also holds for tools that are registered later. */
  allowTool?(name: string): boolean;
}

export class ToolPolicy {
  private readonly chosen: readonly string[];

  constructor(private readonly choice: ToolChoice) {
    this.chosen = choice.tools ?? [];
  }

  allows(name: string): boolean {
    const { tools, excludeTools = [], noTools, allowTool } = this.choice;
    if (allowTool?.(name) === false || excludeTools.some((pattern) => matchesTool(pattern, name))) return false;
    const reachesMcp = impliesGateway(this.chosen.filter((item) => !item.startsWith("-")).map(withoutSign), name);
    return (
      verdict(this.chosen, name) ?? (reachesMcp || !(noTools === "all" || (tools !== undefined && isAllowlist(tools))))
    );
  }

  /** Whether the user asked for this very tool, and not just for a pattern that covers it. */
  names(name: string, defaults: readonly string[] = []): boolean {
    return [...this.chosen, ...defaults].some((item) => item.replace(/^\+/, "").toLowerCase() === name.toLowerCase());
  }

  /** `defaults` is the `defaultTools` setting. */
  startsActive(tool: { name: string; builtin: boolean; onByDefault: boolean }, defaults?: readonly string[]): boolean {
    if (verdict(this.chosen, tool.name)) return true;
    if (tool.builtin && this.choice.noTools === "builtin") return false;
    const replacesBuiltins = tool.builtin && defaults !== undefined && isAllowlist(defaults);
    return verdict(defaults ?? [], tool.name) ?? (tool.onByDefault && !replacesBuiltins);
  }

  /** The plain names that the user gave and that no tool has. */
  unknownNames(known: readonly string[]): string[] {
    return [...this.chosen, ...(this.choice.excludeTools ?? [])]
      .map(withoutSign)
      .filter((item) => isPlainName(item) && !known.some((name) => matchesTool(item, name)));
  }
}

function isAllowlist(items: readonly string[]): boolean {
  return items.length === 0 || !items.every(isToolEdit);
}

/** What the last item that covers `name` says of it. */
function verdict(items: readonly string[], name: string): boolean | undefined {
  const item = items.findLast((candidate) => matchesTool(withoutSign(candidate), name));
  return item === undefined ? undefined : !item.startsWith("-");
}

function withoutSign(item: string): string {
  return isToolEdit(item) ? item.slice(1) : item;
}
