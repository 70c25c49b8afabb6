// The commands that connect to servers.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { SecretMasker } from "atomic-agent/internal";
import { CONFIG_DIR_NAME, type ConfigDirs } from "atomic-agent/plugin";
import { loadConfiguration } from "../config/load.ts";
import { configFiles } from "../config/locations.ts";
import { logOut } from "../oauth/login.ts";
import { ServerPool } from "../pool.ts";
import type { Server } from "../server.ts";
import { describeInFull, headline, NO_SERVERS, reportOn, serverNamed } from "../status.ts";
import { type CommandLine, print, requireName } from "./command-line.ts";

export function list({ options }: CommandLine, dirs: ConfigDirs): Promise<number> {
  return withServers(dirs, async (servers, errors) => {
    await Promise.allSettled(servers.map((server) => server.connect()));
    const reports = servers.map(reportOn);
    if (options.json) process.stdout.write(`${JSON.stringify({ servers: reports, errors }, null, 2)}\n`);
    else print(reports.map(describeInFull).join("\n") || NO_SERVERS);
    const isWell = reports.every(({ status }) => status === "connected" || status === "disabled");
    return isWell && errors.length === 0 ? 0 : 1;
  });
}

export function login(line: CommandLine, dirs: ConfigDirs): Promise<number> {
  return withServers(dirs, async (servers) => {
    const server = serverNamed(requireName(line), servers);
    await server.logIn({ show: (url) => print(`Log in at:\n${url}`), askForAddress });
    print(headline(reportOn(server)));
    return 0;
  });
}

export function logout(line: CommandLine, dirs: ConfigDirs): Promise<number> {
  return withServers(dirs, async (servers) => {
    const server = serverNamed(requireName(line), servers);
    print((await logOut(server)) ? `Logged out of "${server.name}".` : `You are not logged in to "${server.name}".`);
    return 0;
  });
}

async function withServers(
  dirs: ConfigDirs,
  work: (servers: readonly Server[], errors: string[]) => Promise<number>,
): Promise<number> {
  const { servers, errors, warnings } = loadConfiguration(configFiles(dirs));
  for (const problem of [...untrustedFiles(dirs), ...errors, ...warnings]) print(problem, process.stderr);
  const held: string[] = [];
  const { maskOutput } = new SecretMasker({ ...dirs, held: () => held });
  const pool = new ServerPool();
  try {
    return await work(
      await pool.configure(servers, {
        ...dirs,
        registerSecret: (secret) => held.push(secret),
        maskSecrets: maskOutput,
      }),
      errors,
    );
  } finally {
    await pool.close();
  }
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
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  try {
    return await terminal.question(`${question} `, { signal });
  } catch {
    return undefined;
  } finally {
    terminal.close();
  }
}
