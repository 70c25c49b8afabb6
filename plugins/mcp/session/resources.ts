// The tools that reach resources, which exist while some server has any.

import { mcpNamespace } from "atomic-agent/internal";
import { type ExtensionAPI, messageOf, type ToolExposure, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import type { ServerRequest } from "../client/connection.ts";
import type { ServerPool } from "../pool.ts";
import type { Server } from "../server.ts";
import { toModelContent } from "./content.ts";

const READ_TOOL = "read_mcp_resource";
const LISTINGS = [
  {
    name: "list_mcp_resources",
    description: "List the resources (files, records, documents) of MCP servers.",
    method: "resources/list",
    key: "resources",
  },
  {
    name: "list_mcp_resource_templates",
    description: "List the URI templates of MCP servers' resources.",
    method: "resources/templates/list",
    key: "resourceTemplates",
  },
] as const;

export const RESOURCE_TOOLS = [READ_TOOL, ...LISTINGS.map(({ name }) => name)];

const items = z.array(z.looseObject({ uri: z.string().optional() })).default([]);
const pageSchema = z.object({ resources: items, resourceTemplates: items, nextCursor: z.string().optional() });

/** Gives a function to call when the servers have changed. */
export function offerResources(pi: ExtensionAPI, pool: ServerPool): () => void {
  const offering = (): Server[] => {
    const servers = pool.servers.filter(({ catalog, config }) => catalog?.hasResources && config.exposure !== "hidden");
    if (!pi.child || servers.length === 0) return servers;
    // A child that is denied a server's tools is denied its resources too.
    const allowed = new Set(pi.getAllTools().map(({ namespace }) => namespace?.name));
    return servers.filter(({ name, catalog }) => catalog?.tools.length === 0 || allowed.has(mcpNamespace(name)));
  };
  let current: ToolExposure | undefined;
  return () => {
    const exposures = offering().map(({ config }) => config.exposure);
    const exposure = exposures.includes("direct") ? "direct" : exposures[0];
    if (exposure === current) return;
    current = exposure;
    if (exposure) registerTools(pi, exposure, offering);
    else for (const name of RESOURCE_TOOLS) pi.unregisterTool(name);
  };
}

function registerTools(pi: ExtensionAPI, exposure: ToolExposure, offering: () => Server[]): void {
  const traits = { exposure, annotations: { readOnlyHint: true } };
  const find = (wanted: string): Server => {
    const servers = offering();
    const found = servers.find(({ name }) => [mcpNamespace(wanted), wanted].includes(mcpNamespace(name)));
    if (found) return found;
    throw new UserError(`"${wanted}" has no resources. Use one of: ${servers.map(({ name }) => name).join(", ")}.`);
  };
  for (const { method, key, ...description } of LISTINGS) {
    pi.registerTool({
      ...traits,
      ...description,
      parameters: z.object({ server: z.string().optional(), cursor: z.string().optional() }),
      async execute(_id, { server: wanted, cursor }, signal, _onUpdate, ctx) {
        if (cursor && !wanted) throw new UserError('A cursor belongs to one server, so give "server" too.');
        const servers = wanted ? [find(wanted)] : offering();
        const list: ServerRequest<z.infer<typeof pageSchema>> = (client, options) =>
          client.request({ method, params: { cursor } }, pageSchema, options);
        const results = await Promise.allSettled(
          servers.map(async (server) => ({ server: server.name, ...(await server.request(list, signal)) })),
        );
        // One server that fails does not take the others' pages with it.
        const errors = results.flatMap((result) => (result.status === "rejected" ? messageOf(result.reason) : []));
        if (servers.length === 1 && errors[0]) throw new UserError(errors[0]);
        const pages = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
        const more = pages.flatMap(({ server, nextCursor }) => (nextCursor ? { server, nextCursor } : []));
        const found = pages.flatMap(({ server, [key]: all }) =>
          all.flatMap(({ icons: _, _meta, ...item }) => (item.uri?.startsWith("ui://") ? [] : { server, ...item })),
        );
        const listed = { [key]: found, ...(more.length > 0 && { more }), ...(errors.length > 0 && { errors }) };
        const content = await toModelContent([{ type: "text", text: JSON.stringify(listed) }], "", ctx);
        return { content, structuredContent: listed };
      },
    });
  }
  pi.registerTool({
    ...traits,
    name: READ_TOOL,
    description: "Read a resource of an MCP server.",
    parameters: z.object({ server: z.string(), uri: z.string() }),
    async execute(_id, { server, uri }, signal, _onUpdate, ctx) {
      const owner = find(server);
      const { contents } = await owner.request((client, options) => client.readResource({ uri }, options), signal);
      const blocks = contents.map((resource) => ({ type: "resource" as const, resource }));
      const content = await toModelContent(blocks, owner.name, ctx);
      return { content, structuredContent: { server: owner.name, uri, contents } };
    },
  });
}
