// Which server a file has. A session and its children share one pool.

import { readFileSync, realpathSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import type { Emitter, Finding } from "atomic-agent/plugin";
import { LanguageServer } from "./language-server.ts";
import { DEPENDENCY, foldersAbove, holdsAny, searchPath } from "./project.ts";
import type { ServerConfig } from "./settings.ts";

export class ServerPool {
  readonly #servers = new Map<string, LanguageServer>();

  constructor(shutdown: Emitter<void>) {
    shutdown.subscribe(() => {
      for (const server of this.#servers.values()) server.close();
    });
  }

  /** Starts nothing. With `isCertain`, it leaves out a server that would have to guess how the file is built. */
  serverFor(
    path: string,
    cwd: string,
    configs: readonly ServerConfig[],
    isCertain = false,
  ): LanguageServer | undefined {
    const folders = DEPENDENCY.test(path) ? [] : foldersAbove(dirname(path), cwd);
    for (const config of configs) {
      if (!config.enabled || !config.languages[extname(path)]) continue;
      const configured = folders.findLast((folder) => holdsAny(folder, config.configFiles));
      const root = configured ?? folders.at(-1);
      if (!root || (isCertain && config.needsConfig && !configured)) continue;
      const PATH = searchPath(folders);
      const command = installedCommand(config, PATH);
      if (!command) continue;
      const key = JSON.stringify([config.name, root, command]);
      const server = this.#servers.get(key) ?? new LanguageServer({ config, root, command, PATH });
      this.#servers.set(key, server);
      return server;
    }
    return undefined;
  }
}

/** For `atomic doctor`. It runs none of them. */
export function describeServers(configs: readonly ServerConfig[], cwd: string, isTrusted: boolean): Finding[] {
  return configs.map((config) => {
    const absent = (why: string): Finding => ({ status: "absent", text: `${config.name}: ${why}` });
    if (!config.enabled) return absent(`off; set lsp.servers.${config.name} to true`);
    if (config.commands.length === 0 || Object.keys(config.languages).length === 0)
      return { status: "warning", text: `lsp.servers.${config.name} needs "commands" and "languages".` };
    const [program] = installedCommand(config, searchPath(foldersAbove(cwd, cwd))) ?? [];
    if (!program) return absent(`not installed (${config.commands.map(([name]) => name).join(", ")})`);
    if (!isTrusted) return absent("installed, but this project is not trusted; use /trust or --approve");
    return { status: "good", text: `${config.name}: ${program}` };
  });
}

function installedCommand({ commands }: ServerConfig, PATH: string): string[] | undefined {
  for (const [name = "", ...args] of commands) {
    const program = Bun.which(name, { PATH });
    if (program && !isOldTypeScript(program)) return [program, ...args];
  }
  return undefined;
}

/** `tsc` has a language server from version 7. */
function isOldTypeScript(program: string): boolean {
  if (basename(program, extname(program)) !== "tsc") return false;
  // npm links to the package's script. pnpm, and npm on Windows, put a wrapper in `.bin`.
  const manifests = [join(realpathSync(program), "../../package.json"), join(program, "../../typescript/package.json")];
  const manifest = manifests.find((path) => Bun.file(path).size > 0);
  return !manifest || /"version":\s*"[0-6]\./.test(readFileSync(manifest, "utf8"));
}
