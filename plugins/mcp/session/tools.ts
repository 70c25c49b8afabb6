// A server's tools, as the session's.

import type { Progress } from "@modelcontextprotocol/client";
import { type ExtensionAPI, type ToolDefinition, textResult } from "atomic-agent/plugin";
import type { ServerTool } from "../client/tool-list.ts";
import { exposureOf } from "../exposure.ts";
import { namespaceOf } from "../names.ts";
import { toModelContent } from "./content.ts";
import { RegistrationSync, type ServerItem } from "./registration-sync.ts";

export function syncTools(pi: ExtensionAPI): RegistrationSync<ServerTool> {
  return new RegistrationSync<ServerTool>({
    itemsOf: ({ catalog }) => catalog?.tools,
    register: (name, offer) => pi.registerTool(definitionOf(name, offer)),
    unregister: (name) => pi.unregisterTool(name),
  });
}

function definitionOf(name: string, { server, item: tool }: ServerItem<ServerTool>): ToolDefinition {
  const { config } = server.definition;
  const { $schema: _dialect, ...schema } = tool.inputSchema;
  return {
    name,
    label: `${server.name}: ${tool.title ?? tool.name}`,
    description: tool.description ?? tool.title ?? tool.name,
    parameters: { ...schema, type: "object" },
    exposure: exposureOf(tool, config),
    annotations: tool.annotations,
    namespace: {
      name: namespaceOf(server.name),
      description: config.description,
      instructions: server.catalog?.instructions,
    },
    async execute(_id, args, signal, onUpdate, ctx) {
      const result = await server.request(
        (client, options) => client.callTool({ name: tool.name, arguments: args }, options),
        signal,
        (progress) => onUpdate(textResult(describeProgress(progress))),
      );
      const blocks = result.content.length > 0 ? result.content : [textOfData(result.structuredContent)];
      return {
        content: await toModelContent(blocks, server.name, ctx),
        details: { server: server.name, tool: tool.name },
        structuredContent: result,
        isError: result.isError === true,
      };
    },
  };
}

function describeProgress({ progress, total, message }: Progress): string {
  return [total ? `${progress} of ${total}` : `${progress}`, message].filter(Boolean).join(": ");
}

function textOfData(data: unknown): { type: "text"; text: string } {
  return { type: "text", text: data === undefined ? "(no output)" : JSON.stringify(data) };
}
