// Other agents, and older versions of this format, spell a server's entry in their own ways.

import { isJsonObject, listOf, readJsonObject } from "atomic-agent/internal";
import { type JsonObject, UserError } from "atomic-agent/plugin";

const RENAMED_KEYS: Record<string, string> = {
  environment: "env",
  httpUrl: "url",
  serverUrl: "url",
  transportType: "type",
};

const RENAMED_TYPES: Record<string, string> = { local: "stdio", remote: "http", streamablehttp: "http" };

/** The key that holds a file's servers; undefined if the file is the bare list. VS Code calls it `servers`. */
export function serversKeyOf(file: JsonObject): string | undefined {
  const key =
    "mcpServers" in file ? "mcpServers" : Object.keys(file).find((name) => /^(mcp[-_]?)?servers$/i.test(name));
  const isBare = Object.values(file).some((value) => isJsonObject(value) && ("command" in value || "url" in value));
  return key ?? (isBare ? undefined : "mcpServers");
}

export function readServers(file: string): JsonObject {
  return serversOf(readJsonObject(file, { comments: true }) ?? {}, file);
}

export function serversOf(contents: JsonObject, file: string): JsonObject {
  const key = serversKeyOf(contents);
  const servers = key === undefined ? contents : (contents[key] ?? {});
  if (isJsonObject(servers)) return servers;
  throw new UserError(`${file}: "${key}" must be an object, with an entry under each server's name.`);
}

/** The entry in today's keys. Where both spellings are given, today's wins. */
export function normalizeEntry(written: JsonObject): JsonObject {
  const present = Object.entries(written).filter(([, value]) => value !== null);
  const renamed = Object.fromEntries(present.map(([key, value]) => [RENAMED_KEYS[key] ?? key, value]));
  const { disabled, timeoutMs, bearerToken, bearerTokenEnv, directTools, excludeTools, disabledTools, ...entry } =
    renamed;

  if (typeof entry.type === "string") {
    const type = entry.type.toLowerCase().replace(/[-_]/g, "");
    entry.type = RENAMED_TYPES[type] ?? type;
  }
  if (Array.isArray(entry.command)) [entry.command, ...entry.args] = [...entry.command, ...listOf(entry.args)];
  if (typeof disabled === "boolean") entry.enabled ??= !disabled;
  if (typeof timeoutMs === "number") entry.timeout ??= timeoutMs / 1000;
  if (directTools === true) entry.exposure ??= "direct";
  if (entry.auth === "oauth" || entry.auth === "bearer") delete entry.auth;

  const token = typeof bearerTokenEnv === "string" ? `\${${bearerTokenEnv}}` : bearerToken;
  if (typeof token === "string") {
    const value = token.startsWith("!") ? `!echo "Bearer $(${token.slice(1)})"` : `Bearer ${token}`;
    entry.headers = withDefaults(entry.headers, { Authorization: value });
  }
  const exposures = [
    ...listOf(directTools).map((tool) => [tool, "direct"]),
    ...[...listOf(excludeTools), ...listOf(disabledTools)].map((tool) => [tool, "hidden"]),
  ];
  if (exposures.length > 0) entry.toolExposure = withDefaults(entry.toolExposure, Object.fromEntries(exposures));
  return entry;
}

/** A value of the wrong type is left for the schema to report. */
function withDefaults(value: unknown, defaults: JsonObject): unknown {
  return value === undefined || isJsonObject(value) ? { ...defaults, ...value } : value;
}
