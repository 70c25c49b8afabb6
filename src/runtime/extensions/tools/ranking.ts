import MiniSearch from "minisearch";
import type { ToolInfo } from "../api/tools.ts";

const FILLER = new Set(["a", "an", "and", "for", "in", "mcp", "of", "on", "or", "the", "to", "with"]);

/** The tools that fit a few words, best first. A tool that the query names in full comes before all others. */
export function rankTools(tools: readonly ToolInfo[], query: string): ToolInfo[] {
  const index = new MiniSearch({ fields: ["name", "description", "context"], tokenize: wordsOf });
  index.addAll(
    tools.map(({ name, description, parameters, namespace }, id) => {
      const context = [namespace?.description, ...Object.keys(parameters.properties ?? {})].join(" ");
      return { id, name, description, context };
    }),
  );
  const hits = index.search(query, {
    boost: { name: 3, context: 0.5 },
    prefix: (word) => word.length > 2,
    fuzzy: (word) => (word.length > 4 ? 0.2 : false),
  });
  const names = query.split(/[^\w-]+/);
  const named = tools.filter(({ name }) => names.includes(name));
  return [...new Set([...named, ...hits.flatMap(({ id }) => tools[id] ?? [])])];
}

function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return (spaced.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !FILLER.has(word));
}
