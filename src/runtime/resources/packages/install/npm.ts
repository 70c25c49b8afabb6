// Installs from a registry, with the package manager in our own binary or the one that `npmCommand` names.

import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { objectOf, readJsonObject } from "../../../../platform/json-file.ts";
import type { NpmSource } from "../source.ts";
import { type InstallContext, runProgram } from "./program.ts";

/** Copies, since an edit to a hard link would reach Bun's cache. `--no-cache` only makes it ask for current versions. */
const BUN_FLAGS = ["--omit=dev", "--omit=peer", "--linker=hoisted", "--backend=copyfile", "--no-cache", "--no-save"];

/** A package's peers are the agent's own modules, which the binary serves. Variables suit any wrapper; flags do not. */
const WITHOUT_PEERS = {
  npm_config_legacy_peer_deps: "true",
  npm_config_auto_install_peers: "false",
  pnpm_config_auto_install_peers: "false",
};

const HOST_PACKAGES = [
  "atomic-agent",
  "@bastani/atomic",
  "@bastani/pi-ai",
  "@bastani/workflows",
  ...["@earendil-works", "@mariozechner"].flatMap((scope) =>
    ["pi-coding-agent", "pi-agent-core", "pi-ai", "pi-tui"].map((name) => `${scope}/${name}`),
  ),
];
const STAND_IN = ".atomic-host";

/** Makes `folder` a project whose one dependency is the package. */
export async function fetchFromNpm(source: NpmSource, folder: string, context: InstallContext): Promise<void> {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "private": true }\n');
  await install(folder, [`${source.name}@${source.version ?? "latest"}`], context);
}

export async function installDependencies(folder: string, context: InstallContext): Promise<void> {
  const { dependencies, optionalDependencies, workspaces } = readJsonObject(join(folder, "package.json")) ?? {};
  if (!workspaces && [dependencies, optionalDependencies].every((list) => Object.keys(objectOf(list)).length === 0))
    return;
  context.report?.("Installing its dependencies…");
  await install(folder, [], context);
}

async function install(cwd: string, specs: readonly string[], context: InstallContext): Promise<void> {
  const { npmCommand = [] } = context.settings;
  if (npmCommand.length === 0) return withStandIns(cwd, () => installWithBun(cwd, specs, context));
  const command = [...npmCommand, "install", ...specs];
  const ifMissing = "Correct or remove the npmCommand setting.";
  await runProgram({ name: npmCommand.join(" "), command, cwd, env: WITHOUT_PEERS, ifMissing }, context);
}

async function installWithBun(cwd: string, specs: readonly string[], context: InstallContext): Promise<void> {
  const command = [process.execPath, "install", ...BUN_FLAGS, ...specs];
  const ifMissing = "It may just have been updated, so start it again.";
  const program = { name: "The package manager", command, cwd, env: { BUN_BE_BUN: "1" }, ifMissing };
  if (!/^Blocked \d+ postinstall/m.test(await runProgram(program, context))) return;
  context.report?.('Some install scripts were not run. If they are needed, set npmCommand to ["npm"] and use --force.');
}

/**
 * Bun looks up even what it is told to omit, and fails if the registry lacks it. So for the length of `work` the
 * package.json has no peers or development tools, and an empty folder answers for the agent's own names.
 */
async function withStandIns(folder: string, work: () => Promise<void>): Promise<void> {
  const [path, standIn] = [join(folder, "package.json"), join(folder, STAND_IN)];
  const original = join(standIn, "original.json");
  const { devDependencies: _tools, peerDependencies: _peers, ...manifest } = readJsonObject(path) ?? {};
  const standIns = Object.fromEntries(HOST_PACKAGES.map((name) => [name, `file:./${STAND_IN}`]));
  const overrides = { ...standIns, ...objectOf(manifest.overrides ?? manifest.resolutions) };
  mkdirSync(standIn);
  // Moved and not written over, since a clone's may be a link to a file outside it.
  renameSync(path, original);
  writeFileSync(join(standIn, "package.json"), '{ "version": "0.0.0" }');
  writeFileSync(path, JSON.stringify({ ...manifest, overrides }));
  try {
    await work();
  } finally {
    renameSync(original, path);
    rmSync(standIn, { recursive: true });
  }
}
