// Where a package lives once it is installed. A home is an agent folder, a project folder, or one kept for `-e`.

import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { canonicalPath, statusOf } from "../../../platform/paths.ts";
import { readTextFile } from "../../../platform/text-file.ts";
import { versionOf } from "./manifest.ts";
import { identityOf, type NpmSource, type PackageSource, type RemoteSource } from "./source.ts";

/** Holds the ref that a clone of ours was made for, so that start-up need not run git to find out. */
export const REF_RECORD = join(".git", "atomic-ref");

export interface Installed {
  root: string;
  /** False when it is not the version or the ref that the source asks for. */
  fits: boolean;
}

export function installPathOf(source: RemoteSource, home: string): string {
  return source.kind === "npm"
    ? join(home, "npm", "node_modules", source.name)
    : join(home, "git", source.host, source.path);
}

/** One for each version, so that runs which try different ones do not replace each other's. */
export function temporaryInstallDir(source: RemoteSource, agentDir: string): string {
  const wanted = `${identityOf(source)}@${(source.kind === "npm" ? source.version : source.ref) ?? ""}`;
  return join(agentDir, "tmp", "extensions", Bun.hash(wanted).toString(36));
}

export function installedIn(home: string, source: RemoteSource): Installed | undefined {
  return installedAt(installPathOf(source, home), source);
}

/** The first copy that fits, or else the first. `global` also looks where `npm install -g` and `bun add -g` put one. */
export function findInstalled(source: PackageSource, homes: readonly string[], global: boolean): Installed | undefined {
  if (source.kind === "local") return statusOf(source.path) && { root: source.path, fits: true };
  const copies = homes.flatMap((home) => installedIn(home, source) ?? []);
  if (copies.length === 0 && global && source.kind === "npm") return globalCopyOf(source);
  return copies.find(({ fits }) => fits) ?? copies[0];
}

function installedAt(root: string, source: RemoteSource): Installed | undefined {
  if (!statusOf(root)) return undefined;
  if (source.kind === "npm") return { root, fits: satisfies(root, source.version) };
  const recorded = readTextFile(join(root, REF_RECORD));
  return { root, fits: recorded === undefined || recorded === (source.ref ?? "") };
}

/** What a tag such as `next` stands for is known to the registry alone. */
function satisfies(root: string, wanted: string | undefined): boolean {
  if (wanted === undefined || !/^(v?\d|[\^~<>=])/.test(wanted)) return true;
  const version = versionOf(root);
  return version === undefined || Bun.semver.satisfies(version, wanted);
}

/** The folders are worked out, since asking npm would take several times as long as the rest of start-up. */
function globalCopyOf(source: NpmSource): Installed | undefined {
  const { npm_config_prefix, NPM_CONFIG_PREFIX, APPDATA, BUN_INSTALL = join(homedir(), ".bun") } = process.env;
  const node = Bun.which("node");
  const besideNode = node ? [node, canonicalPath(node)].map((program) => dirname(dirname(program))) : [];
  const prefixes = [npm_config_prefix, NPM_CONFIG_PREFIX, APPDATA && join(APPDATA, "npm"), ...besideNode];
  const folders = prefixes.flatMap((prefix) => (prefix ? join(prefix, process.platform === "win32" ? "" : "lib") : []));
  return [...folders, join(BUN_INSTALL, "install", "global")]
    .map((folder) => installedAt(join(folder, "node_modules", source.name), source))
    .find((copy) => copy?.fits);
}
