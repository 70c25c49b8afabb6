// Fetches published versions of packages with the machine's own npm and apt, and caches them.

import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { $ } from "bun";
import { TRIAL_DIR } from "./store.ts";
import type { Task } from "./tasks.ts";

/** Fills a folder once. Runs start side by side, so it appears whole or not at all. */
async function cached(name: string, fill: (dir: string) => Promise<void>): Promise<string> {
  const parent = join(TRIAL_DIR, "sources");
  const dir = join(parent, name);
  if (existsSync(dir)) return dir;
  await mkdir(parent, { recursive: true });
  const draft = await mkdtemp(join(parent, ".draft-"));
  try {
    await fill(draft);
    await rename(draft, dir);
  } catch (error) {
    if (!existsSync(dir)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return dir;
}

/** Options that give apt a source index of its own, so the system's lists stay as they are. */
function aptOptions(dir: string): string[] {
  const options = [
    `Etc::sourcelist=${dir}/sources.list`,
    "Etc::sourceparts=-",
    `State::lists=${dir}/lists`,
    `Cache=${dir}`,
  ];
  return options.flatMap((option) => ["-o", `Dir::${option}`]);
}

function debianIndex(release: string): Promise<string> {
  return cached(`debian-${release}`, async (dir) => {
    const targets = await $`apt-get indextargets --no-release-info --format ${"$(REPO_URI)"}`.text();
    const mirror = targets.split("\n").find((uri) => uri.endsWith("/debian/"));
    if (!mirror) throw new Error("the Python tasks need apt with a Debian mirror");
    const key = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]";
    await Bun.write(join(dir, "sources.list"), `deb-src ${key} ${mirror} ${release} main\n`);
    await mkdir(join(dir, "lists"));
    await $`apt-get ${aptOptions(dir)} update --error-on=any`.quiet();
  });
}

/** Downloads into `dir`, and returns the pattern of the archive's name. */
async function download({ package: name, project }: Task, version: string, dir: string): Promise<string> {
  if (project.source === "npm") {
    await $`npm pack ${name}@${version}`.cwd(dir).quiet();
    return "*.tgz";
  }
  const release = project.releases[version];
  if (!release) throw new Error(`projects.toml names no Debian release for ${name} ${version}`);
  await $`apt-get ${aptOptions(await debianIndex(release))} source --download-only --tar-only ${name}`.cwd(dir).quiet();
  return `${name}_${version}.orig.tar.{gz,xz}`;
}

/** The folder that holds one version of a task's package. */
export async function sourceTree(task: Task, version: string): Promise<string> {
  const dir = await cached(`${task.package}-${version}`, async (dir) => {
    const [archive] = new Bun.Glob(await download(task, version, dir)).scanSync(dir);
    if (!archive) throw new Error(`${task.package} ${version} is no longer served`);
    await $`mkdir tree && tar -xf ${archive} -C tree --strip-components 1 --no-same-owner`.cwd(dir).quiet();
    // It would make pyenv choose the maintainer's interpreter.
    await rm(join(dir, "tree/.python-version"), { force: true });
  });
  return join(dir, "tree");
}

async function dependenciesOf(task: Task, version: string): Promise<Record<string, string> | undefined> {
  return (await Bun.file(join(await sourceTree(task, version), "package.json")).json()).dependencies;
}

/** The node_modules that a task's tests need in both versions, without the project's linters and bundlers. */
export async function nodeModules(task: Task): Promise<string | undefined> {
  const { project } = task;
  if (project.source !== "npm") return undefined;
  const dir = await cached(`${task.package}-${task.from}-modules`, async (dir) => {
    const dependencies = { ...(await dependenciesOf(task, task.to)), ...(await dependenciesOf(task, task.from)) };
    await Bun.write(join(dir, "package.json"), JSON.stringify({ dependencies }));
    await $`npm install --ignore-scripts --no-audit --no-fund ${project.testDependencies}`.cwd(dir).quiet();
  });
  return join(dir, "node_modules");
}
