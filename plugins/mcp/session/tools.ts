// A server's tools, as the session's.

import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { mcpNamespace } from "atomic-agent/internal";
import { type ToolDefinition, textResult } from "atomic-agent/plugin";
import type { ServerTool } from "../client/tool-list.ts";
import { exposureOf } from "../exposure.ts";
import { toModelContent } from "./content.ts";
import type { Offer } from "./offers.ts";

export function toolDefinition(name: string, { server, item: tool }: Offer<ServerTool>): ToolDefinition {
  const { config, catalog } = server;
  const { $schema: _dialect, ...schema } = tool.inputSchema;
  return {
    name,
    label: `${server.name}: ${tool.title ?? tool.name}`,
    description: tool.description ?? tool.title ?? tool.name,
    parameters: { ...schema, type: "object" },
    exactIntegers: true,
    exposure: exposureOf(tool, config),
    annotations: tool.annotations,
    namespace: {
      name: mcpNamespace(server.name),
      description: config.description,
      instructions: catalog?.instructions,
    },
    async execute(_id, args, signal, onUpdate, ctx) {
      const result = await server.request(
        (client, options) => client.callTool({ name: tool.name, arguments: args }, options),
        signal,
        ({ progress, total, message }) =>
          onUpdate(textResult(`${progress}${total ? ` of ${total}` : ""}${message ? `: ${message}` : ""}`)),
      );
      return {
        content: await toModelContent(blocksOf(result), server.name, ctx),
        details: { server: server.name, tool: tool.name },
        structuredContent: result,
        isError: result.isError === true,
      };
    },
  };
}

/** Most servers repeat their structured content as text, and the model needs it only once. Some give only a summary. */
function blocksOf({ content, structuredContent: data }: CallToolResult): ContentBlock[] {
  if (data === undefined) return content.length > 0 ? content : [{ type: "text", text: "(no output)" }];
  const text = content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
  return text && holdsEveryValue(text, data) ? content : [...content, { type: "text", text: JSON.stringify(data) }];
}

function holdsEveryValue(written: string, data: unknown): boolean {
  // Python writes JSON with every letter beyond ASCII escaped.
  const text = written.replace(/\\u([\da-f]{4})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
  let position = 0;
  // The values mostly come in order, so each search starts where the last one ended.
  const isFound = (word: string): boolean => {
    const next = text.indexOf(word, position);
    position = next >= 0 ? next : text.indexOf(word);
    return position >= 0;
  };
  const holds = (value: unknown): boolean =>
    typeof value === "object"
      ? Object.values(value ?? {}).every(holds)
      : isFound(JSON.stringify(String(value)).slice(1, -1)) || isFound(String(value));
  return holds(data);
}
