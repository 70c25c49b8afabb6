import type { ServerTool } from "./client/tool-list.ts";
import type { Exposure, ServerConfig } from "./config/entry.ts";

const PORTABLE_PARAMETER = /^[\w.-]{1,64}$/;

/** An exact name wins, then the first pattern that matches, then the server's own setting. */
export function exposureOf(tool: ServerTool, { exposure, toolExposure }: ServerConfig): Exposure {
  const rules = Object.entries(toolExposure);
  const rule = rules.find(([key]) => key === tool.name) ?? rules.find(([key]) => matches(key, tool.name));
  const wanted = rule?.[1] ?? exposure;
  return wanted === "direct" && !canBeDeclared(tool) ? "deferred" : wanted;
}

/** Whether any of a server's tools may have such an exposure, before they are known. */
export function mayExpose({ exposure, toolExposure }: ServerConfig, ...wanted: Exposure[]): boolean {
  return [exposure, ...Object.values(toolExposure)].some((each) => wanted.includes(each));
}

function matches(pattern: string, name: string): boolean {
  return new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`).test(name);
}

/** Some providers refuse the whole request over one such tool, and would refuse every later one too. */
function canBeDeclared({ inputSchema }: ServerTool): boolean {
  const isUnion = ["anyOf", "oneOf", "allOf"].some((keyword) => keyword in inputSchema);
  return !isUnion && Object.keys(inputSchema.properties).every((name) => PORTABLE_PARAMETER.test(name));
}
