// The client's own `listTools` refuses a whole server over one tool's schema. It also arms a check of results, which
// reports a call as failed after it has had its effect.

import type { Client, RequestOptions } from "@modelcontextprotocol/client";
import { isTooDeep, MAX_JSON_DEPTH } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import * as z from "zod";

export const MAX_LISTED = 5_000;
export const MAX_LIST_PAGES = 500;

const text = z.string().optional().catch(undefined);
const hint = z.boolean().optional().catch(undefined);

const toolSchema = z.object({
  name: z.string(),
  title: text,
  description: text,
  inputSchema: z.looseObject({ properties: z.looseObject({}).catch({}) }).catch({ properties: {} }),
  annotations: z
    .object({ readOnlyHint: hint, destructiveHint: hint, idempotentHint: hint, openWorldHint: hint })
    .optional()
    .catch(undefined),
});
export type ServerTool = z.infer<typeof toolSchema>;

const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: text });

export async function listTools(client: Client, options: RequestOptions): Promise<ServerTool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools: ServerTool[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_LIST_PAGES; pages++) {
    const page = await client.request({ method: "tools/list", params: { cursor } }, pageSchema, options);
    if (tools.length + page.tools.length > MAX_LISTED) throw new UserError(`it lists over ${MAX_LISTED} tools`);
    if (isTooDeep(page)) throw new UserError(`a tool's schema is nested more than ${MAX_JSON_DEPTH} levels deep`);
    tools.push(...page.tools.flatMap((tool) => toolSchema.safeParse(tool).data ?? []));
    cursor = page.nextCursor;
    if (!cursor) return tools;
  }
  throw new UserError(`its list of tools has over ${MAX_LIST_PAGES} pages`);
}
