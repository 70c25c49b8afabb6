// A package is put together in a folder of its own, and renamed into place only once it is whole.

import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { UserError } from "../../../../platform/errors.ts";
import { withFileLock } from "../../../../platform/file-lock.ts";
import { canonicalPath, isDirectory, statusOf } from "../../../../platform/paths.ts";
import { installedIn, installPathOf } from "../locations.ts";
import { readManifest, versionOf } from "../manifest.ts";
import { identityOf, type RemoteSource } from "../source.ts";
import { clone, commitOf, latestCommit, requireNoLocalWork } from "./git.ts";
import { carryLocalFiles, recordBuildOutput, requireNoLocalFiles } from "./local-files.ts";
import { fetchFromNpm, installDependencies } from "./npm.ts";
import type { InstallContext } from "./program.ts";

const SHORT_COMMIT = 7;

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
      if (source.kind === "git" && !this.options.force && installedIn(this.home, source)?.fits) {
        const from = await this.revisionAt(this.treeOf(source), source);
        if (from && (await latestCommit(source, work, this.options)).startsWith(from)) return { from, to: from };
      }
      return this.replace(source, work);
    });
  }

  async remove(source: RemoteSource): Promise<void> {
    const tree = this.treeOf(source);
    // A folder that is no clone may be the parent of other packages' clones.
    if (!statusOf(source.kind === "git" ? join(tree, ".git") : installPathOf(source, this.home))) return;
    await this.locked(source, async () => {
      await this.requireReplaceable(source);
      if (source.kind === "git" && !this.options.force) await requireNoLocalFiles(tree, this.options);
      discard(installPathOf(source, this.home));
      discard(tree);
    });
  }

  /** An npm package has a tree of dependencies to itself, so that no other is touched when it changes or fails. */
  private treeOf(source: RemoteSource): string {
    if (source.kind === "git") return installPathOf(source, this.home);
    return join(this.home, "npm", "trees", source.name.replace("/", "+"));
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
    const [tree, staged] = [this.treeOf(source), join(work, "new")];
    await this.requireReplaceable(source);
    const from = await this.revisionAt(installPathOf(source, this.home), source);
    const to = await this.stage(source, staged);
    if (source.kind === "git" && statusOf(tree)) await carryLocalFiles(tree, staged, this.options);
    // Sessions that are running may be loading its files.
    if (source.kind === "npm" && from === to && !this.options.force) await record?.();
    else await swapIn(staged, tree, join(work, "old"), record);
    if (source.kind === "npm" && statusOf(tree)) link(installPathOf(source, this.home), rootIn(tree, source));
    return { from, to };
  }

  private async stage(source: RemoteSource, staged: string): Promise<string> {
    if (source.kind === "npm") await fetchFromNpm(source, staged, this.options);
    else {
      await clone(source, staged, this.options);
      await installDependencies(staged, this.options);
      await recordBuildOutput(staged, this.options);
    }
    const root = rootIn(staged, source);
    if (!isDirectory(root)) throw new UserError("The package manager ended without installing it. Check npmCommand.");
    // A manifest that cannot be read would stop every later start.
    readManifest(root);
    return (await this.revisionAt(root, source)) ?? "";
  }

  private async requireReplaceable(source: RemoteSource): Promise<void> {
    const tree = this.treeOf(source);
    if (source.kind !== "git" || !statusOf(tree)) return;
    if (!statusOf(join(tree, ".git"))) throw new UserError(`${tree} is not a git clone. Move it out of the way.`);
    if (!this.options.force) await requireNoLocalWork(tree, this.options);
  }

  private async revisionAt(root: string, { kind }: RemoteSource): Promise<string | undefined> {
    if (kind === "npm") return versionOf(root);
    return statusOf(join(root, ".git")) && (await commitOf(root, this.options)).slice(0, SHORT_COMMIT);
  }
}

function rootIn(tree: string, source: RemoteSource): string {
  return source.kind === "npm" ? join(tree, "node_modules", source.name) : tree;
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
