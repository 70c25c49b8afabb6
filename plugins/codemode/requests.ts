// Answers what a script asks for: tool calls, and lookups among the tools.

import { Limiter, rankTools, settleWithin } from "atomic-agent/internal";
import {
  type ExtensionAPI,
  type ExtensionToolContext,
  type ToolInfo,
  type ToolResult,
  textOf,
} from "atomic-agent/plugin";
import type { ScriptRequest } from "./sandbox/protocol.ts";

const MAX_CALLS_AT_ONCE = 16;
const DEFAULT_HITS = 8;
const ARRIVAL_WAIT_MS = 30_000;
/** Each of these waits for a person or another agent, or starts one. */
const NOT_CALLABLE = ["ask_user_question", "codemode", "contact_supervisor", "intercom", "subagent", "workflow"];

export class ScriptServices {
  private readonly calls = new Limiter(MAX_CALLS_AT_ONCE);

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly ctx: ExtensionToolContext,
  ) {}

  get tools(): ToolInfo[] {
    return this.ctx.tools.filter(({ name }) => !NOT_CALLABLE.includes(name));
  }

  /** `ALL_TOOLS` is fixed when a script starts, so one that reads it waits for the servers that are connecting. */
  async prepareFor(code: string, signal: AbortSignal): Promise<void> {
    if (code.includes("ALL_TOOLS")) await this.awaitArrivals(undefined, signal);
  }

  async serve(request: ScriptRequest, signal: AbortSignal): Promise<unknown> {
    await this.awaitArrivals(request.kind === "searchTools" ? request.namespace : request.name, signal);
    switch (request.kind) {
      case "tool":
        return this.calls.run(() => this.call(request, signal));
      case "searchTools": {
        const { query, namespace, limit = DEFAULT_HITS } = request;
        const ranked = await rankTools(namespace === undefined ? this.tools : this.toolsIn(namespace), query);
        return ranked.slice(0, limit).map(summaryOf);
      }
      case "describeTool": {
        const tool = this.find(request.name);
        if (!tool) return undefined;
        return { ...summaryOf(tool), parameters: tool.parameters, guidelines: tool.promptGuidelines };
      }
      case "describeNamespace": {
        const tools = this.toolsIn(request.name);
        return tools[0] && { ...tools[0].namespace, tools: tools.map(({ name }) => identifierOf(name)) };
      }
    }
  }

  private async call({ name, args }: Extract<ScriptRequest, { kind: "tool" }>, signal: AbortSignal): Promise<unknown> {
    signal.throwIfAborted();
    const tool = this.find(name);
    if (!tool) throw new Error(`A script has no tool "${name}". See ALL_TOOLS for the list.`);
    return scriptValueOf(await this.ctx.executeTool(tool.name, args, { signal }));
  }

  private find(wanted: string): ToolInfo | undefined {
    const { tools } = this;
    return tools.find(({ name }) => name === wanted) ?? tools.find(({ name }) => identifierOf(name) === wanted);
  }

  private toolsIn(wanted: string): ToolInfo[] {
    return this.tools.filter(({ namespace }) => namespace && isNamespace(namespace.name, wanted));
  }

  /** Waits for the groups of tools that are on their way and that `name` may mean; without one, for all. */
  private awaitArrivals(name: string | undefined, signal: AbortSignal): Promise<void> {
    const meant = this.pi
      .getPendingNamespaces()
      .filter(({ namespace }) => !name || name.startsWith(namespace.name) || isNamespace(namespace.name, name));
    const arrivals = meant.map(({ ready }) => ready);
    return settleWithin(arrivals, ARRIVAL_WAIT_MS, signal);
  }
}

export function summaryOf({ name, description }: ToolInfo): { name: string; description: string } {
  return { name: identifierOf(name), description };
}

function identifierOf(name: string): string {
  return name.replace(/[^\w$]/g, "_");
}

/** An MCP server's namespace also answers to the server's bare name. */
function isNamespace(namespace: string, wanted: string): boolean {
  return [wanted, `mcp__${wanted}`].map(identifierOf).includes(identifierOf(namespace));
}

function scriptValueOf({ content, structuredContent, isError }: ToolResult): unknown {
  // A command's exit code and an MCP result's isError are for the script to judge.
  if (structuredContent !== undefined) return structuredContent;
  if (isError) throw new Error(textOf(content));
  const image = content.find(({ type }) => type === "image");
  return image ? { ...image, note: textOf(content) } : textOf(content);
}
