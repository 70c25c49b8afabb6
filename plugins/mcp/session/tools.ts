import type { Progress } from "@modelcontextprotocol/client";
import { type ExtensionAPI, type ToolDefinition, textResult } from "atomic-agent/plugin";
import type { ServerTool } from "../client/tool-list.ts";
import { exposureOf } from "../exposure.ts";
import { byOfferedName, namespaceOf } from "../names.ts";
import type { ServerPool } from "../pool.ts";
import type { Server } from "../server.ts";
import { toModelContent } from "./content.ts";

interface Offer {
  server: string;
  name: string;
  owner: Server;
  tool: ServerTool;
}

/** Keeps the session's tools the same as the servers'. */
export class ServerTools {
  #offered = new Map<string, Offer>();

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly pool: ServerPool,
  ) {}

  update(): void {
    const offers = this.pool.servers.flatMap((owner) =>
      (owner.catalog?.tools ?? []).map((tool): Offer => ({ server: owner.name, name: tool.name, owner, tool })),
    );
    const before = this.#offered;
    this.#offered = byOfferedName(offers);
    for (const name of before.keys()) if (!this.#offered.has(name)) this.pi.unregisterTool(name);
    for (const [name, offer] of this.#offered) {
      if (before.get(name)?.tool !== offer.tool) this.pi.registerTool(definitionOf(name, offer));
    }
  }
}

function definitionOf(name: string, { owner, tool }: Offer): ToolDefinition {
  const { config } = owner.definition;
  const { $schema: _dialect, ...schema } = tool.inputSchema;
  return {
    name,
    label: `${owner.name}: ${tool.title ?? tool.name}`,
    description: tool.description ?? tool.title ?? tool.name,
    parameters: { ...schema, type: "object" },
    exposure: exposureOf(tool, config),
    annotations: tool.annotations,
    namespace: {
      name: namespaceOf(owner.name),
      description: config.description,
      instructions: owner.catalog?.instructions,
    },
    async execute(_id, args, signal, onUpdate, ctx) {
      const result = await owner.request(
        (client, options) => client.callTool({ name: tool.name, arguments: args }, options),
        signal,
        (progress) => onUpdate(textResult(describeProgress(progress))),
      );
      const blocks = result.content.length > 0 ? result.content : [textOfData(result.structuredContent)];
      return {
        content: await toModelContent(blocks, owner.name, ctx.saveOutput),
        details: { server: owner.name, tool: tool.name },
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
