import { plural, rankTools, settleWithin } from "atomic-agent/internal";
import { type ExtensionAPI, type ToolInfo, textResult } from "atomic-agent/plugin";
import * as z from "zod";

const DEFAULT_HITS = 5;
const MAX_HITS = 20;
const MAX_OTHER_NAMES = 40;
const MAX_DESCRIPTION_CHARS = 4_000;
const ARRIVAL_WAIT_MS = 30_000;
/** When there is already something to show, a slow server is not worth a long wait. */
const STRAGGLER_WAIT_MS = 3_000;

export function undeclaredTools(pi: ExtensionAPI): ToolInfo[] {
  const active = pi.getActiveTools();
  const isDeferred = ({ exposure }: ToolInfo): boolean => exposure === "deferred" || exposure === "codemode";
  return pi.getAllTools().filter((tool) => isDeferred(tool) || (tool.summary && active.includes(tool.name)));
}

/** `failures` says, by namespace, why its tools never came. */
export function registerTools(pi: ExtensionAPI, failures: ReadonlyMap<string, string>): void {
  const pending = (): Promise<unknown>[] => pi.getPendingNamespaces().map(({ ready }) => ready);
  /** Waits for the groups that are on their way, until `isEnough` or a limit. */
  const awaitArrivals = async (signal: AbortSignal, isEnough: () => Promise<boolean> | boolean): Promise<void> => {
    const deadline = Date.now() + ARRIVAL_WAIT_MS;
    while (pending().length > 0 && Date.now() < deadline && !(await isEnough())) {
      await settleWithin([Promise.race(pending())], deadline - Date.now(), signal);
    }
  };

  pi.registerTool({
    name: "tool_search",
    kind: "control",
    label: "Tool search",
    description: "Get the full arguments of tools for call_tool, by name or keywords.",
    parameters: z.object({ query: z.string(), limit: z.int().positive().optional() }),
    exposure: "model-only",
    annotations: { readOnlyHint: true },
    async execute(_id, { query, limit = DEFAULT_HITS }, signal) {
      await awaitArrivals(signal, async () => (await rankTools(undeclaredTools(pi), query)).length > 0);
      await settleWithin(pending(), STRAGGLER_WAIT_MS, signal);

      const tools = undeclaredTools(pi);
      const hits = await rankTools(tools, query);
      // A tool that is asked for by its name comes alone.
      const shown = hits[0]?.name === query.trim() ? 1 : Math.min(limit, MAX_HITS);
      const found = hits.length > 0 ? describeHits(hits, shown) : [`No tool fits "${query}".`, ...listNames(tools)];
      const present = new Set(tools.map(({ namespace }) => namespace?.name));
      const absent = [
        ...pi.getPendingNamespaces().map(({ namespace }) => `${namespace.name} is still connecting.`),
        ...[...failures].filter(([name]) => !present.has(name)).map(([, reason]) => reason),
      ];
      return textResult([...found, ...absent].join("\n\n"), { tools: hits.slice(0, shown).map(({ name }) => name) });
    },
  });

  pi.registerTool({
    name: "call_tool",
    kind: "control",
    label: "Call tool",
    description: "Run a tool that is listed here or that tool_search found.",
    parameters: z.object({ name: z.string(), arguments: z.looseObject({}).optional() }),
    exposure: "model-only",
    // The runtime runs a call of a tool that it knows as a call of that tool. Only the rest get here.
    async execute(_id, { name, arguments: args = {} }, signal, onUpdate, ctx) {
      await awaitArrivals(signal, () => ctx.tools.some((tool) => tool.name === name));
      return ctx.executeTool(name, args, { signal, onUpdate });
    },
  });
}

function describeHits(hits: readonly ToolInfo[], limit: number): string[] {
  const shown = hits.slice(0, limit);
  const instructions = new Map(shown.map(({ namespace }) => [namespace?.name, namespace?.instructions]));
  return [
    ...shown.map(describeTool),
    ...[...instructions].flatMap(([name, text]) =>
      text ? `From ${name}:\n${text.slice(0, MAX_DESCRIPTION_CHARS)}` : [],
    ),
    ...listNames(hits.slice(limit)),
  ];
}

function describeTool({ name, description, parameters }: ToolInfo): string {
  return `## ${name}\n${description.slice(0, MAX_DESCRIPTION_CHARS)}\nArguments: ${JSON.stringify(parameters)}`;
}

function listNames(tools: readonly ToolInfo[]): string[] {
  const names = tools.slice(0, MAX_OTHER_NAMES).map(({ name }) => name);
  const rest = tools.length > names.length ? ", …" : "";
  return names.length > 0 ? [`${plural(tools.length, "other tool")}: ${names.join(", ")}${rest}`] : [];
}
