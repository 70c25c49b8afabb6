import { lstatSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { formatSize, UserError } from "atomic-agent/plugin";
import { isSettled, JUST_CHANGED, MAX_FILE_BYTES, readState } from "./file-state.ts";
import { describeListing, isCurrent } from "./listing.ts";
import type { CheckpointStore, Stamp, Version } from "./store.ts";
import { parentOf, type WorkTree } from "./work-tree.ts";

const MAX_FILES = 500_000;
const MAX_NEW_BYTES = 2 * 1024 ** 3;
/** How long the event loop may be held at a time. */
const SLICE_MS = 8;
const ITEMS_PER_CLOCK_READ = 32;

/** Takes snapshots of a work tree. Like `git status`, it reads only the files whose `lstat` has changed. */
export class Scanner {
  readonly #tree: WorkTree;
  readonly #store: CheckpointStore;
  #known: Stamp[] = [];
  /** The snapshot that `#known` describes. */
  #head = 0;
  /** The repositories that have been found inside the work tree. */
  readonly nested = new Set<string>();

  constructor(tree: WorkTree, store: CheckpointStore) {
    this.#tree = tree;
    this.#store = store;
  }

  /** Resolves with the snapshot's number. `alsoPaths` are included even if they are ignored. One at a time. */
  async take(alsoPaths: readonly string[], signal: AbortSignal): Promise<number> {
    for (;;) {
      const id = await this.#attempt(alsoPaths, signal);
      if (id !== undefined) return id;
    }
  }

  /** Undefined if another process took a snapshot in the meantime. */
  async #attempt(alsoPaths: readonly string[], signal: AbortSignal): Promise<number | undefined> {
    this.#catchUp();
    const previous = this.#store.listing;
    const listedAt = Date.now();
    const isListed = previous !== undefined && isCurrent(this.#tree, previous, alsoPaths);
    const [listed, stale] = await Promise.all([
      isListed ? undefined : this.#tree.list(),
      this.#findStale(isListed, signal),
    ]);
    const paths = new Set([...(listed ?? stale), ...alsoPaths]);
    // Most snapshots find nothing to do, and are spared every further pass over the files.
    const known = paths.size === 0 && !listed ? [] : this.#known.map(({ path }) => path);
    const fresh = new Set(known.filter((path) => !stale.has(path)));
    const updated = await this.#read(await this.#findUnknown(paths, fresh, signal), signal);
    const outdated = new Set(listed ? known.filter((path) => stale.has(path) || !paths.has(path)) : stale);
    // A repository inside this one has an index and rules of its own, so it is listed every time.
    const listing = listed &&
      this.nested.size === 0 && { alsoPaths, ...(await describeListing(this.#tree, listed, listedAt, previous)) };

    const id = this.#store.transact(() => {
      const added = this.#store.addSnapshot(this.#head, [...outdated], updated);
      if (added !== undefined && listed) this.#store.listing = listing || undefined;
      return added;
    });
    if (id === undefined) return undefined;
    this.#head = id;
    if (outdated.size > 0) this.#known = this.#known.filter(({ path }) => !outdated.has(path));
    for (const { path, size, changedMs } of updated) this.#known.push({ path, size, changedMs });
    return id;
  }

  /** Takes in the snapshots of other processes. */
  #catchUp(): void {
    const { head } = this.#store;
    if (this.#store.hasChangedSince(this.#head)) this.#known = this.#store.newestStamps();
    this.#head = head;
  }

  /** Runs while git is still listing. Where no folder has changed, none can have become a symlink. */
  async #findStale(foldersAreSame: boolean, signal: AbortSignal): Promise<Set<string>> {
    const stale = new Set<string>();
    const isReal = this.#tree.realFolders();
    // The kernel resolves a shorter path faster, and that is most of a snapshot's cost.
    const { root } = this.#tree;
    const prefix = process.cwd() === root ? "" : `${root}/`;
    await inSlices(this.#known, signal, (stamp) => {
      const { path } = stamp;
      if (!(foldersAreSame || isReal(parentOf(path))) || !isFresh(prefix + path, stamp)) stale.add(path);
    });
    return stale;
  }

  /** Those of the paths that are not fresh. The files of any repository among them are added to `paths`. */
  async #findUnknown(paths: Set<string>, fresh: ReadonlySet<string>, signal: AbortSignal): Promise<[string, Stats][]> {
    const isReal = this.#tree.realFolders();
    const unknown = new Map<string, Stats>();
    for (let batch = [...paths]; batch.length > 0; ) {
      if (paths.size > MAX_FILES) throw tooLarge(`more than ${MAX_FILES} files`);
      const repositories = new Set<string>();
      await inSlices(batch, signal, (listed) => {
        if (fresh.has(listed)) return;
        const path = listed.replace(/\/$/, "");
        const status = this.#tree.isOurs(path) ? undefined : this.#tree.statusOf(path, isReal);
        if (status?.isDirectory() && this.#tree.isRepository(path)) repositories.add(path);
        else if (status) unknown.set(path, status);
      });
      for (const folder of repositories) this.nested.add(folder);
      batch = (await Array.fromAsync(repositories, (folder) => this.#tree.list(folder))).flat();
      for (const path of batch) paths.add(path);
    }
    return [...unknown];
  }

  async #read(files: [string, Stats][], signal: AbortSignal): Promise<Version[]> {
    const bytes = files.reduce((total, [, { size }]) => total + (size > MAX_FILE_BYTES ? 0 : size), 0);
    if (bytes > MAX_NEW_BYTES) throw tooLarge(`more than ${formatSize(MAX_NEW_BYTES)} of new files`);
    const versions: Version[] = [];
    const readOne = ([path, status]: [string, Stats]): void => {
      const changedMs = isSettled(status.ctimeMs, Date.now()) ? status.ctimeMs : JUST_CHANGED;
      const state = readState(this.#tree.absolute(path), status, (content) => this.#store.putBlob(content));
      const { size, ino: inode, birthtimeMs: bornMs, mtimeMs: modifiedMs } = status;
      if (state) versions.push({ path, ...state, size, changedMs, inode, bornMs, modifiedMs });
    };
    await inSlices(files, signal, readOne, (slice) => this.#store.transact(slice));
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
