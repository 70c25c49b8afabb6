// `atomic mcp`: manages servers without a session.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { SecretMasker } from "atomic-agent/internal";
import { CONFIG_DIR_NAME, type ConfigDirs, type SubcommandContext, sanitize, UserError } from "atomic-agent/plugin";
import { editEntry } from "../config/edit.ts";
import { loadConfiguration } from "../config/load.ts";
import { configFileIn, configFiles } from "../config/locations.ts";
import { ServerPool } from "../pool.ts";
import { describeInFull, headline, NO_SERVERS, reportOn, serverNamed } from "../status.ts";
import { entryOf, parseCommandLine, USAGE } from "./options.ts";

const VERBS = ["add", "remove", "list", "login", "logout"];

export async function run(args: string[], ctx: SubcommandContext): Promise<number> {
  const { values: options, positionals } = parseCommandLine(args);
  const [verb, name = "", ...command] = positionals;
  if (verb === undefined || options.help) return print(USAGE);
  if (!VERBS.includes(verb)) throw new UserError(`There is no "atomic mcp ${verb}". Use ${VERBS.join(", ")}.`);
  if (verb !== "list" && positionals.length < 2) throw new UserError("Name the server. See atomic mcp --help.");
  const dirs = await ctx.configDirs(options.approve);
  const file = configFileIn(options.local ? join(dirs.cwd, CONFIG_DIR_NAME) : dirs.agentDir);
  if (verb === "add") {
    const entry = entryOf(name, command, options);
    let done = "Added";
    await editEntry(file, name, (existing) => {
      if (existing) done = "Replaced";
      return entry;
    });
    return print(`${done} "${name}" in ${file}. Check it with: atomic mcp list`);
  }

  const { servers: definitions, errors, warnings } = loadConfiguration(configFiles(dirs));
  if (verb === "remove") {
    await editEntry(file, name, (existing) => {
      if (existing) return undefined;
      const source = definitions.find((server) => server.name === name)?.source;
      throw new UserError(
        `${file} has no server "${name}". ${source ? `It is in ${source}.` : "See atomic mcp list."}`,
      );
    });
    return print(`Removed "${name}" from ${file}.`);
  }

  for (const problem of [...untrustedFiles(dirs), ...errors, ...warnings]) print(problem, process.stderr);
  const held: string[] = [];
  const { maskOutput: maskSecrets } = new SecretMasker({ ...dirs, held: () => held });
  await using pool = new ServerPool();
  const servers = await pool.configure(definitions, { ...dirs, maskSecrets, registerSecret: (key) => held.push(key) });
  if (verb === "list") {
    await Promise.allSettled(servers.map((server) => server.connect()));
    if (options.json) process.stdout.write(`${JSON.stringify({ servers: servers.map(reportOn), errors }, null, 2)}\n`);
    else print(servers.map(describeInFull).join("\n") || NO_SERVERS);
    const isWell = servers.every(({ state }) => state.status === "connected" || state.status === "disabled");
    return isWell && errors.length === 0 ? 0 : 1;
  }
  const server = serverNamed(name, servers);
  if (verb === "logout") return print(await server.logOut());
  await server.logIn({ show: (url) => print(`Log in at:\n${url}`), askForAddress });
  return print(headline(server));
}

/** Gives the exit code of success. */
function print(line: string, stream: NodeJS.WriteStream = process.stdout): 0 {
  stream.write(`${sanitize(line)}\n`);
  return 0;
}

function untrustedFiles(dirs: ConfigDirs): string[] {
  if (dirs.projectDirs.length > 0) return [];
  const read = configFiles(dirs);
  return configFiles({ ...dirs, projectDirs: [join(dirs.cwd, CONFIG_DIR_NAME)] })
    .filter((file) => !read.includes(file) && existsSync(file))
    .map((file) => `${file} is left out, since this project is not trusted. Pass --approve to use it.`);
}

/** Without a terminal nobody can paste, and the browser is the only way. */
async function askForAddress(question: string, signal: AbortSignal): Promise<string | undefined> {
  if (!process.stdin.isTTY) return new Promise(() => {});
  using terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  return await terminal.question(`${question} `, { signal }).catch(() => undefined);
}
