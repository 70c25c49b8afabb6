import { abbreviateHome, isJsonObject, mcpNamespace } from "atomic-agent/internal";
import { type Finding, messageOf, type RegisteredMcpServer, UserError } from "atomic-agent/plugin";
import { checkName, parseEntry, parsePatch, type ServerConfig } from "./entry.ts";
import { normalizeEntry, readServers } from "./formats.ts";

export interface ServerDefinition {
  name: string;
  config: ServerConfig;
  /** The file, or the extension, that had the last word on it. */
  source: string;
}

export interface Configuration {
  servers: ServerDefinition[];
  /** Files and entries that were skipped. */
  errors: string[];
  warnings: string[];
}

/** Merges extensions' servers and then `files`, weakest first. A bad file or entry costs only itself. */
export function loadConfiguration(files: readonly string[], registered: RegisteredMcpServer[] = []): Configuration {
  const servers = new Map<string, ServerDefinition>();
  const errors: string[] = [];
  const warnings: string[] = [];

  const add = (name: string, written: unknown, source: string): void => {
    const key = mcpNamespace(name);
    const earlier = servers.get(key);
    try {
      checkName(name);
      if (!isJsonObject(written)) throw new UserError("its entry must be an object");
      if (earlier?.source === source)
        throw new UserError(`its tool names would collide with those of "${earlier.name}"`);
      const entry = normalizeEntry(written);
      const patch = parsePatch(entry);
      // A project may patch a server that only some of its people have.
      if (!patch) {
        const { config, ignored } = parseEntry(entry);
        servers.set(key, { name, config, source });
        if (ignored.length > 0) warnings.push(`${source}: MCP server "${name}": ignoring ${ignored.join(", ")}.`);
      } else if (earlier) {
        // The first pattern that matches wins, so the patch's rules go first as well as last.
        const toolExposure = { ...patch.toolExposure, ...earlier.config.toolExposure, ...patch.toolExposure };
        servers.set(key, { ...earlier, config: { ...earlier.config, ...patch, toolExposure }, source });
      }
    } catch (error) {
      // The broken entry may have been meant to turn off, or to hide the tools of, the one that it replaces.
      if (earlier?.source !== source) servers.delete(key);
      errors.push(`${source}: MCP server "${name}" is skipped: ${messageOf(error)}. Correct its entry.`);
    }
  };

  for (const { name, config, extensionPath } of registered) add(name, config, extensionPath);
  for (const file of files) {
    try {
      for (const [name, entry] of Object.entries(readServers(file))) add(name, entry, file);
    } catch (error) {
      errors.push(messageOf(error));
    }
  }
  return { servers: [...servers.values()], errors, warnings };
}

/** For `atomic doctor`. No server is started. */
export function checkFiles(files: readonly string[]): Finding[] {
  const { errors, warnings } = loadConfiguration(files);
  const sound = files.filter((file) => !errors.some((error) => error.includes(file)));
  return [
    ...sound.map((file): Finding => ({ status: "good", text: abbreviateHome(file) })),
    ...warnings.map((text): Finding => ({ status: "warning", text })),
    ...errors.map((text): Finding => ({ status: "error", text })),
  ];
}
