import { existsSync, lstatSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { formatSize, UserError } from "atomic-agent/plugin";
import { listPaths } from "../git.ts";
import { isSettled, JUST_CHANGED, MAX_FILE_BYTES, statusOf } from "./file-state.ts";
import { isCurrent, survey } from "./listing.ts";
import type { CheckpointStore, Stamp, Version } from "./store.ts";
import { parentOf, type WorkTree } from "./work-tree.ts";

const MAX_FILES = 500_000;
const MAX_NEW_BYTES = 2 * 1024 ** 3;
/** How long the event loop may be held at a time. */
const SLICE_MS = 8;
const ITEMS_PER_CLOCK_READ = 32;

/** Takes snapshots of a work tree. Like `git status`, it reads only the files whose `lstat` has changed. */
export class Scanner {
  private known: Stamp[] = [];
  /** The snapshot that `known` describes. */
  private head = 0;
  /** The repositories that have been found inside the work tree. */
  readonly nested = new Set<string>();

  constructor(
    private readonly tree: WorkTree,
    private readonly store: CheckpointStore,
  ) {}

  /** Resolves with the snapshot's number. `alsoPaths` are included even if they are ignored. One at a time. */
  async take(alsoPaths: readonly string[], signal: AbortSignal): Promise<number> {
    const { tree, store } = this;
    const { head, listing } = store;
    // Takes in the snapshots of other processes.
    if (store.hasChangedSince(this.head)) this.known = store.newestStamps();
    this.head = head;
    const listedAt = Date.now();
    const isListed = listing !== undefined && isCurrent(tree, listing, alsoPaths);
    const [listed, stale] = await Promise.all([
      isListed ? undefined : listPaths(tree.root),
      this.findStale(isListed, signal),
    ]);
    // Most snapshots find nothing to do, and are spared every further pass over the files.
    const known = listed || stale.size + alsoPaths.length > 0 ? this.known.map(({ path }) => path) : [];
    const fresh = new Set(known.filter((path) => !stale.has(path)));
    const { unknown, inNested } = await this.findUnknown([...(listed ?? stale), ...alsoPaths], fresh, signal);
    const updated = await this.read(unknown, signal);

    const all = listed?.concat(inNested);
    const covered = all && new Set(all.concat(alsoPaths));
    const outdated = covered ? new Set(known.filter((path) => stale.has(path) || !covered.has(path))) : stale;
    const surveyed =
      all && (await survey(tree, all, listedAt, listing && { ...listing, ignored: store.ignoredAt(head) }));
    // A repository inside this one has an index and rules of its own, so it is listed every time.
    if (surveyed && this.nested.size === 0) surveyed.alsoPaths = alsoPaths;
    const id = store.addSnapshot(head, outdated, updated, surveyed);
    // Another process has taken a snapshot in the meantime.
    if (id === undefined) return this.take(alsoPaths, signal);
    this.head = id;
    if (outdated.size > 0) this.known = this.known.filter(({ path }) => !outdated.has(path));
    for (const { path, size, changedMs } of updated) this.known.push({ path, size, changedMs });
    return id;
  }

  /** Runs while git is still listing. Where no folder has changed, none can have become a symlink. */
  private async findStale(foldersAreSame: boolean, signal: AbortSignal): Promise<Set<string>> {
    const stale = new Set<string>();
    const isReal = this.tree.realFolders();
    // The kernel resolves a shorter path faster, and that is most of a snapshot's cost.
    const { root } = this.tree;
    const prefix = process.cwd() === root ? "" : `${root}/`;
    await inSlices(this.known, signal, (stamp) => {
      const { path } = stamp;
      if (!(foldersAreSame || isReal(parentOf(path))) || !isFresh(prefix + path, stamp)) stale.add(path);
    });
    return stale;
  }

  /** Those of the paths that are not fresh. Any repository among them is listed, and its files count too. */
  private async findUnknown(
    paths: string[],
    fresh: ReadonlySet<string>,
    signal: AbortSignal,
  ): Promise<{ unknown: [string, Stats][]; inNested: string[] }> {
    const { tree } = this;
    const isReal = tree.realFolders();
    const unknown = new Map<string, Stats>();
    const batches = [paths];
    let count = 0;
    for (const batch of batches) {
      count += batch.length;
      if (count > MAX_FILES) throw tooLarge(`more than ${MAX_FILES} files`);
      const repositories = new Set<string>();
      await inSlices(batch, signal, (listed) => {
        if (fresh.has(listed)) return;
        const path = listed.replace(/\/$/, "");
        const status = tree.isOurs(path) || !isReal(parentOf(path)) ? undefined : statusOf(tree.absolute(path));
        if (status?.isDirectory() && existsSync(tree.absolute(`${path}/.git`))) repositories.add(path);
        else if (status) unknown.set(path, status);
      });
      for (const folder of repositories) {
        this.nested.add(folder);
        batches.push(await listPaths(tree.absolute(folder), `${folder}/`));
      }
    }
    return { unknown: [...unknown], inNested: batches.slice(1).flat() };
  }

  private async read(files: [string, Stats][], signal: AbortSignal): Promise<Version[]> {
    const bytes = files.reduce((total, [, { size }]) => total + (size > MAX_FILE_BYTES ? 0 : size), 0);
    if (bytes > MAX_NEW_BYTES) throw tooLarge(`more than ${formatSize(MAX_NEW_BYTES)} of new files`);
    const versions: Version[] = [];
    const readOne = ([path, status]: [string, Stats]): void => {
      const changedMs = isSettled(status.ctimeMs, Date.now()) ? status.ctimeMs : JUST_CHANGED;
      const state = this.store.putFile(this.tree.absolute(path), status);
      const { size, ino: inode, birthtimeMs: bornMs, mtimeMs: modifiedMs } = status;
      if (state) versions.push({ path, ...state, size, changedMs, inode, bornMs, modifiedMs });
    };
    await inSlices(files, signal, readOne, (slice) => this.store.transact(slice));
    return versions;
  }
}

/** The inner loop of a snapshot. `statusOf` passes options, which costs a tenth more. */
function isFresh(file: string, { size, changedMs }: Stamp): boolean {
  try {
    const status = lstatSync(file);
    return status.ctimeMs === changedMs && status.size === size;
  } catch {
    return false;
  }
}

/** Visits every item, letting input and streams through between slices. `around` runs each slice. */
async function inSlices<Item>(
  items: readonly Item[],
  signal: AbortSignal,
  visit: (item: Item) => void,
  around = (slice: () => void): void => slice(),
): Promise<void> {
  for (let next = 0; next < items.length; ) {
    if (next > 0) await setImmediate();
    signal.throwIfAborted();
    const end = performance.now() + SLICE_MS;
    around(() => {
      for (; next < items.length && performance.now() < end; next += ITEMS_PER_CLOCK_READ) {
        for (const item of items.slice(next, next + ITEMS_PER_CLOCK_READ)) visit(item);
      }
    });
  }
}

function tooLarge(cause: string): UserError {
  return new UserError(`this repository has ${cause} that git does not ignore. Add what is generated to .gitignore.`);
}
