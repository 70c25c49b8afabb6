// The commands that change mcp.json.

import { join } from "node:path";
import { CONFIG_DIR_NAME, type ConfigDirs, type JsonObject, messageOf, UserError } from "atomic-agent/plugin";
import { editEntry } from "../config/edit.ts";
import { parseEntry } from "../config/entry.ts";
import { checkName, loadConfiguration } from "../config/load.ts";
import { configFileIn, configFiles } from "../config/locations.ts";
import { type CommandLine, print, requireName } from "./command-line.ts";

export async function add(line: CommandLine, dirs: ConfigDirs): Promise<number> {
  const name = requireName(line);
  const entry = entryOf(line);
  try {
    checkName(name);
    parseEntry(entry);
  } catch (error) {
    throw new UserError(`"${name}" was not added: ${messageOf(error)}.`);
  }
  const file = fileOf(line, dirs);
  let verb = "Added";
  await editEntry(file, name, (existing) => {
    if (existing) verb = "Replaced";
    return entry;
  });
  print(`${verb} "${name}" in ${file}. Check it with: atomic mcp list`);
  return 0;
}

export async function remove(line: CommandLine, dirs: ConfigDirs): Promise<number> {
  const name = requireName(line);
  const file = fileOf(line, dirs);
  await editEntry(file, name, (existing) => {
    if (existing) return undefined;
    const elsewhere = loadConfiguration(configFiles(dirs)).servers.find((server) => server.name === name);
    const remedy = elsewhere ? `It is in ${elsewhere.source}.` : "See atomic mcp list.";
    throw new UserError(`${file} has no server "${name}". ${remedy}`);
  });
  print(`Removed "${name}" from ${file}.`);
  return 0;
}

function fileOf({ options }: CommandLine, { cwd, agentDir }: ConfigDirs): string {
  return configFileIn(options.local ? join(cwd, CONFIG_DIR_NAME) : agentDir);
}

function entryOf({ rest: [command, ...args], options }: CommandLine): JsonObject {
  const { url, cwd, exposure, description } = options;
  if ((url === undefined) === (command === undefined)) {
    throw new UserError("Give either --url <url>, or -- and the server's command.");
  }
  const isForCommand = (option: string): boolean => option === "env" || option === "cwd";
  const isForUrl = (option: string): boolean => /^(header|bearer|oauth)/.test(option);
  const misplaced = Object.keys(options).find(url === undefined ? isForUrl : isForCommand);
  if (misplaced) throw new UserError(`--${misplaced} does not go with ${url === undefined ? "a command" : "--url"}.`);
  const target = url === undefined ? { command, args, env: unlessEmpty(pairsOf(options.env)), cwd } : remoteOf(options);
  return { ...target, exposure, description };
}

function remoteOf(options: CommandLine["options"]): JsonObject {
  const variable = options["bearer-token-env-var"];
  const headers = { ...pairsOf(options.header), ...(variable && { Authorization: `Bearer \${${variable}}` }) };
  const port = options["oauth-callback-port"];
  const oauth = {
    clientId: options["oauth-client-id"],
    clientSecret: options["oauth-client-secret"],
    callbackPort: port && Number(port),
  };
  return { url: options.url, headers: unlessEmpty(headers), oauth: unlessEmpty(oauth) };
}

function pairsOf(items: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(
    items.map((item) => {
      const [, name, value] = /^([\w.-]+)(?:=|:\s*)(.*)$/s.exec(item) ?? [];
      if (name === undefined || value === undefined) throw new UserError("Write --env and --header as NAME=value.");
      return [name, value];
    }),
  );
}

function unlessEmpty(object: JsonObject): JsonObject | undefined {
  return Object.values(object).some((value) => value !== undefined) ? object : undefined;
}
