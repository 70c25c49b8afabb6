// A package is put together in a folder of its own, and renamed into place only once it is whole.

import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { UserError } from "../../../../platform/errors.ts";
import { withFileLock } from "../../../../platform/file-lock.ts";
import { canonicalPath, isDirectory, statusOf } from "../../../../platform/paths.ts";
import { installedIn, installPathOf } from "../locations.ts";
import { readManifest, versionOf } from "../manifest.ts";
import { type GitSource, identityOf, type NpmSource, type RemoteSource } from "../source.ts";
import { Clone } from "./clone.ts";
import { fetchFromNpm } from "./npm.ts";
import type { InstallContext } from "./program.ts";

/** Versions, or for git short commits. They are equal when nothing was changed. */
export interface Change {
  from: string | undefined;
  to: string;
}

/** Installs packages under one agent or project folder. */
export class Installer {
  constructor(
    private readonly home: string,
    private readonly options: InstallContext,
  ) {}

  /** `record` runs once the package is in place. If it throws, what was there before is put back. */
  install(source: RemoteSource, record?: () => Promise<void>): Promise<Change> {
    return this.locked(source, (work) => this.replace(source, work, record));
  }

  /** Another process may have done the job while this one waited for the lock. */
  ensure(source: RemoteSource): Promise<void> {
    return this.locked(source, async (work) => {
      if (!installedIn(this.home, source)?.fits) await this.replace(source, work);
    });
  }

  update(source: RemoteSource): Promise<Change> {
    return this.locked(source, async (work) => {
      const mayKeep = source.kind === "git" && !this.options.force && installedIn(this.home, source)?.fits;
      const commit = mayKeep && (await this.cloneOf(source).commitIfLatest(source, work));
      return commit ? { from: commit, to: commit } : this.replace(source, work);
    });
  }

  async remove(source: RemoteSource): Promise<void> {
    const path = installPathOf(source, this.home);
    // A folder that is no clone may be the parent of other packages' clones.
    if (!(source.kind === "git" ? this.cloneOf(source).exists : statusOf(path))) return;
    await this.locked(source, async () => {
      if (source.kind === "git") await this.cloneOf(source).requireRemovable();
      discard(path);
      if (source.kind === "npm") discard(this.treeOf(source));
    });
  }

  private cloneOf(source: GitSource): Clone {
    return new Clone(installPathOf(source, this.home), this.options);
  }

  /** An npm package has a tree of dependencies to itself, so that no other is touched when it changes or fails. */
  private treeOf({ name }: NpmSource): string {
    return join(this.home, "npm", "trees", name.replace("/", "+"));
  }

  private locked<Result>(source: RemoteSource, job: (work: string) => Promise<Result>): Promise<Result> {
    const area = join(this.home, source.kind);
    const work = join(area, ".work", Bun.hash(identityOf(source)).toString(36));
    return withFileLock(work, async () => {
      if (!statusOf(join(area, ".gitignore"))) writeFileSync(join(area, ".gitignore"), "*\n");
      // A process that was killed may have left one.
      discard(work);
      mkdirSync(work);
      return job(work).finally(() => discard(work));
    });
  }

  private async replace(source: RemoteSource, work: string, record?: () => Promise<void>): Promise<Change> {
    const [path, staged, aside] = [installPathOf(source, this.home), join(work, "new"), join(work, "old")];
    if (source.kind === "git") {
      const [old, fresh] = [this.cloneOf(source), new Clone(staged, this.options)];
      await old.requireReplaceable();
      await fresh.create(source);
      requireUsable(staged);
      const change = { from: await old.commit(), to: (await fresh.commit()) ?? "" };
      await old.carryLocalFiles(staged);
      await swapIn(staged, path, aside, record);
      return change;
    }
    const tree = this.treeOf(source);
    const inTree = join("node_modules", source.name);
    await fetchFromNpm(source, staged, this.options);
    requireUsable(join(staged, inTree));
    const change = { from: versionOf(path), to: versionOf(join(staged, inTree)) ?? "" };
    // Sessions that are running may be loading its files.
    if (change.from === change.to && !this.options.force) await record?.();
    else await swapIn(staged, tree, aside, record);
    if (statusOf(tree)) link(path, join(tree, inTree));
    return change;
  }
}

function requireUsable(root: string): void {
  if (!isDirectory(root)) throw new UserError("The package manager ended without installing it. Check npmCommand.");
  // A manifest that cannot be read would stop every later start.
  readManifest(root);
}

async function swapIn(staged: string, target: string, aside: string, record?: () => Promise<void>): Promise<void> {
  const replaces = statusOf(target) !== undefined;
  mkdirSync(dirname(target), { recursive: true });
  if (replaces) renameSync(target, aside);
  try {
    renameSync(staged, target);
    await record?.();
  } catch (error) {
    discard(target);
    if (replaces) renameSync(aside, target);
    throw error;
  }
}

function link(path: string, target: string): void {
  if (canonicalPath(path) === canonicalPath(target)) return;
  discard(path);
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(relative(dirname(path), target), path, "junction");
}

function discard(path: string): void {
  rmSync(path, { recursive: true, force: true });
}
