// `atomic-agent/mcp`: how other extensions read and change an mcp.json.

import { readJsonObject } from "atomic-agent/internal";
import type { JsonObject } from "atomic-agent/plugin";
import { serversOf } from "./config/formats.ts";

export { editEntry as editMcpServer } from "./config/edit.ts";

export function readMcpServers(file: string): JsonObject {
  return serversOf(readJsonObject(file, { comments: true }) ?? {}, file);
}
