import type { Client, RequestOptions } from "@modelcontextprotocol/client";
import { type ExtensionAPI, messageOf, type ToolExposure, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import { namespaceOf } from "../names.ts";
import type { ServerPool } from "../pool.ts";
import type { Server } from "../server.ts";
import { toModelContent } from "./content.ts";

const READ_TOOL = "read_mcp_resource";

interface Listing {
  tool: string;
  description: string;
  /** The field of the result that holds the items. */
  key: string;
  list(client: Client, params: { cursor?: string }, options: RequestOptions): Promise<Page>;
}

interface Page {
  items: { icons?: unknown; _meta?: unknown }[];
  nextCursor?: string | undefined;
}

const LISTINGS: Listing[] = [
  {
    tool: "list_mcp_resources",
    description: "List the resources (files, records, documents) of MCP servers.",
    key: "resources",
    async list(client, params, options) {
      const { resources, nextCursor } = await client.request({ method: "resources/list", params }, options);
      return { items: resources.filter(({ uri }) => !uri.startsWith("ui://")), nextCursor };
    },
  },
  {
    tool: "list_mcp_resource_templates",
    description: "List the URI templates of MCP servers' resources.",
    key: "resourceTemplates",
    async list(client, params, options) {
      const page = await client.request({ method: "resources/templates/list", params }, options);
      return { items: page.resourceTemplates, nextCursor: page.nextCursor };
    },
  },
];

export const RESOURCE_TOOLS = [READ_TOOL, ...LISTINGS.map(({ tool }) => tool)];

/** The tools that reach resources, which exist while some server has any. */
export class ResourceTools {
  #exposure: ToolExposure | undefined;

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly pool: ServerPool,
  ) {}

  update(): void {
    const exposures = this.#servers().map(({ definition }) => definition.config.exposure);
    const exposure = exposures.includes("direct") ? "direct" : exposures[0];
    if (exposure === this.#exposure) return;
    this.#exposure = exposure;
    if (exposure) this.#register(exposure);
    else for (const name of RESOURCE_TOOLS) this.pi.unregisterTool(name);
  }

  #register(exposure: ToolExposure): void {
    const traits = { exposure, annotations: { readOnlyHint: true } };
    for (const listing of LISTINGS) {
      this.pi.registerTool({
        ...traits,
        name: listing.tool,
        description: listing.description,
        parameters: z.object({ server: z.string().optional(), cursor: z.string().optional() }),
        execute: async (_id, { server, cursor }, signal, _onUpdate, ctx) => {
          if (cursor && !server) throw new UserError('A cursor belongs to one server, so give "server" too.');
          const listed = await listAll(listing, server ? [this.#find(server)] : this.#servers(), cursor, signal);
          const content = await toModelContent([{ type: "text", text: JSON.stringify(listed) }], "", ctx);
          return { content, structuredContent: listed };
        },
      });
    }
    this.pi.registerTool({
      ...traits,
      name: READ_TOOL,
      description: "Read a resource of an MCP server.",
      parameters: z.object({ server: z.string(), uri: z.string() }),
      execute: async (_id, { server, uri }, signal, _onUpdate, ctx) => {
        const owner = this.#find(server);
        const { contents } = await owner.request((client, options) => client.readResource({ uri }, options), signal);
        const blocks = contents.map((resource) => ({ type: "resource" as const, resource }));
        const content = await toModelContent(blocks, owner.name, ctx);
        return { content, structuredContent: { server: owner.name, uri, contents } };
      },
    });
  }

  #servers(): Server[] {
    const offering = this.pool.servers.filter(
      ({ catalog, definition }) => catalog?.hasResources && definition.config.exposure !== "hidden",
    );
    if (!this.pi.child || offering.length === 0) return offering;
    // A child that is denied a server's tools is denied its resources too.
    const allowed = new Set(this.pi.getAllTools().map(({ namespace }) => namespace?.name));
    return offering.filter(({ name, catalog }) => catalog?.tools.length === 0 || allowed.has(namespaceOf(name)));
  }

  #find(wanted: string): Server {
    const servers = this.#servers();
    const found = servers.find(({ name }) => [namespaceOf(wanted), wanted].includes(namespaceOf(name)));
    if (found) return found;
    throw new UserError(`"${wanted}" has no resources. Use one of: ${servers.map(({ name }) => name).join(", ")}.`);
  }
}

/** A page from each server. One that fails does not take the others' with it. */
async function listAll(
  { list, key }: Listing,
  servers: readonly Server[],
  cursor: string | undefined,
  signal: AbortSignal,
): Promise<object> {
  const errors: string[] = [];
  const pages = await Promise.all(
    servers.map(async (server) => {
      const page = await server
        .request((client, options) => list(client, { cursor }, options), signal)
        .catch((error): Page => {
          if (servers.length === 1) throw error;
          errors.push(messageOf(error));
          return { items: [] };
        });
      return { server: server.name, ...page };
    }),
  );
  const more = pages.flatMap(({ server, nextCursor }) => (nextCursor ? { server, nextCursor } : []));
  return {
    [key]: pages.flatMap(({ server, items }) =>
      items.map(({ icons: _icons, _meta, ...item }) => ({ server, ...item })),
    ),
    ...(more.length > 0 && { more }),
    ...(errors.length > 0 && { errors }),
  };
}
