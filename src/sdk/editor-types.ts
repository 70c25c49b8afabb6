// What the build and `atomic types` agree on.

export const TYPES_ARCHIVE = { folder: "editor-types", file: "types.tar.gz" };

/** The names that an extension imports, and the source file behind each. */
export const TYPED_MODULES: Record<string, string> = {
  "atomic-agent": "src/sdk/index",
  "atomic-agent/plugin": "src/sdk/plugin",
  "atomic-agent/ui": "src/sdk/ui",
  "atomic-agent/pi": "src/sdk/pi/agent-module",
  "atomic-agent/hooks": "plugins/hooks/api",
  "atomic-agent/mcp": "plugins/mcp/api",
  "atomic-agent/workflows": "plugins/workflows/authoring",
};
