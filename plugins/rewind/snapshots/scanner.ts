import type { Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { formatSize, UserError } from "atomic-agent/plugin";
import { MAX_FILE_BYTES, readState } from "./file-state.ts";
import type { CheckpointStore, Version } from "./store.ts";
import type { WorkTree } from "./work-tree.ts";

const MAX_FILES = 500_000;
const MAX_NEW_BYTES = 2 * 1024 ** 3;
/** How long the event loop may be held at a time. */
const SLICE_MS = 8;
const ITEMS_PER_CLOCK_READ = 32;
/** A file can change again within one tick of the file system's clock, and `lstat` would not show it. */
const FINE_TICK_MS = 50;
const COARSE_TICK_MS = 2_000;
const UNTRUSTED_TIME = -1;

/** Takes snapshots of a work tree. Like `git status`, it reads only the files whose `lstat` has changed. */
export class Scanner {
  readonly #tree: WorkTree;
  readonly #store: CheckpointStore;
  /** The store's head as we last saw it, and the files in it. */
  #head = 0;
  #known = new Map<string, Version>();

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
    const [listed, stale] = await Promise.all([this.#tree.list(), this.#findStale(signal)]);
    const { toRead, present } = await this.#examine(listed.concat(alsoPaths), stale, signal);
    const updated = await this.#read(toRead, present, signal);
    const removed = [...this.#known.keys().filter((path) => !present.has(path))];

    const id = this.#store.addSnapshot(this.#head, updated, removed);
    if (id === undefined) return undefined;
    this.#head = id;
    for (const path of removed) this.#known.delete(path);
    for (const version of updated) this.#known.set(version.path, version);
    return id;
  }

  /** The known files that may have changed. This runs while git is still listing. */
  async #findStale(signal: AbortSignal): Promise<Set<string>> {
    const { head } = this.#store;
    if (head !== this.#head)
      this.#known = new Map(this.#store.newestVersions().map((version) => [version.path, version]));
    this.#head = head;
    const look = this.#tree.looker();
    const stale = new Set<string>();
    await inSlices([...this.#known.values()], signal, ({ path, size, changedMs }) => {
      const status = look(path);
      if (status?.ctimeMs !== changedMs || status.size !== size) stale.add(path);
    });
    return stale;
  }

  async #examine(
    paths: string[],
    stale: Set<string>,
    signal: AbortSignal,
  ): Promise<{ toRead: [string, Stats][]; present: Set<string> }> {
    const look = this.#tree.looker();
    const toRead = new Map<string, Stats>();
    const present = new Set<string>();
    for (let batch = paths; batch.length > 0; ) {
      if (present.size + batch.length > MAX_FILES) throw tooLarge(`more than ${MAX_FILES} files`);
      const repositories = new Set<string>();
      await inSlices(batch, signal, (listed) => {
        if (this.#known.has(listed) && !stale.has(listed)) return void present.add(listed);
        const path = listed.replace(/\/$/, "");
        const status = look(path);
        if (status?.isDirectory() && this.#tree.isRepository(path)) repositories.add(path);
        else if (status) toRead.set(path, status);
      });
      batch = [];
      for (const folder of repositories) batch = batch.concat(await this.#tree.list(folder));
    }
    return { toRead: [...toRead], present };
  }

  /** Stores the files' bytes, and adds those that are really there to `present`. */
  async #read(files: [string, Stats][], present: Set<string>, signal: AbortSignal): Promise<Version[]> {
    const bytes = files.reduce((total, [, { size }]) => total + (size > MAX_FILE_BYTES ? 0 : size), 0);
    if (bytes > MAX_NEW_BYTES) throw tooLarge(`more than ${formatSize(MAX_NEW_BYTES)} of new files`);
    const updated: Version[] = [];
    const readOne = ([path, status]: [string, Stats]): void => {
      const changedMs = isSettled(status) ? status.ctimeMs : UNTRUSTED_TIME;
      const state = readState(this.#tree.absolute(path), status, (content) => this.#store.putBlob(content));
      if (!state) return;
      present.add(path);
      updated.push({ path, ...state, size: status.size, changedMs });
    };
    await inSlices(files, signal, readOne, (slice) => this.#store.transact(slice));
    return updated;
  }
}

function isSettled({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS);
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
