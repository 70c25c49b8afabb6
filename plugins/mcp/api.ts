// `atomic-agent/mcp`: how other extensions read and change an mcp.json.

export { editEntry as editMcpServer } from "./config/edit.ts";
export { readServers as readMcpServers } from "./config/formats.ts";
