import type { Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { formatSize, UserError } from "atomic-agent/plugin";
import { clockTick, MAX_FILE_BYTES, readState, statusOf } from "./file-state.ts";
import { type CheckpointStore, JUST_CHANGED, type Stamp, type Version } from "./store.ts";
import { parentOf, type WorkTree } from "./work-tree.ts";

const MAX_FILES = 500_000;
const MAX_NEW_BYTES = 2 * 1024 ** 3;
/** How long the event loop may be held at a time. */
const SLICE_MS = 8;
const ITEMS_PER_CLOCK_READ = 32;

/** A file of the newest snapshot, with what one pass over a large tree would otherwise work out again for each. */
interface Known extends Stamp {
  absolute: string;
  folder: string;
  /** The last pass that found it unchanged, and the last in which git listed it. */
  freshIn: number;
  listedIn: number;
}

/** Takes snapshots of a work tree. Like `git status`, it reads only the files whose `lstat` has changed. */
export class Scanner {
  readonly #tree: WorkTree;
  readonly #store: CheckpointStore;
  readonly #known = new Map<string, Known>();
  /** The snapshot that `#known` describes. */
  #head = 0;
  #pass = 0;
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
    const pass = ++this.#pass;
    const [listed] = await Promise.all([this.#tree.list(), this.#markFresh(signal)]);
    const updated = await this.#read(await this.#findUnknown(listed.concat(alsoPaths), signal), signal);
    const outdated: string[] = [];
    for (const { path, freshIn, listedIn } of this.#known.values()) {
      if (freshIn !== pass || listedIn !== pass) outdated.push(path);
    }

    const id = this.#store.addSnapshot(this.#head, outdated, updated);
    if (id === undefined) return undefined;
    this.#head = id;
    for (const path of outdated) this.#known.delete(path);
    this.#remember(updated);
    return id;
  }

  /** Runs while git is still listing. */
  async #markFresh(signal: AbortSignal): Promise<void> {
    const { head } = this.#store;
    if (head !== this.#head) {
      this.#known.clear();
      this.#remember(this.#store.newestStamps());
      this.#head = head;
    }
    const isReal = this.#tree.realFolders();
    await inSlices([...this.#known.values()], signal, (known) => {
      const status = isReal(known.folder) ? statusOf(known.absolute) : undefined;
      if (status?.ctimeMs === known.changedMs && status.size === known.size) known.freshIn = this.#pass;
    });
  }

  /** Those of the paths that are new or changed, with the same from any repository among them. */
  async #findUnknown(paths: readonly string[], signal: AbortSignal): Promise<[string, Stats][]> {
    if (paths.length > MAX_FILES) throw tooLarge(`more than ${MAX_FILES} files`);
    const isReal = this.#tree.realFolders();
    const unknown = new Map<string, Stats>();
    const repositories = new Set<string>();
    await inSlices(paths, signal, (listed) => {
      const known = this.#known.get(listed);
      if (known) known.listedIn = this.#pass;
      if (known?.freshIn === this.#pass) return;
      const path = listed.replace(/\/$/, "");
      const status = this.#tree.isOurs(path) ? undefined : this.#tree.statusOf(path, isReal);
      if (status?.isDirectory() && this.#tree.isRepository(path)) repositories.add(path);
      else if (status) unknown.set(path, status);
    });
    for (const folder of repositories) {
      this.nested.add(folder);
      for (const [path, status] of await this.#findUnknown(await this.#tree.list(folder), signal)) {
        unknown.set(path, status);
      }
    }
    return [...unknown];
  }

  async #read(files: [string, Stats][], signal: AbortSignal): Promise<Version[]> {
    const bytes = files.reduce((total, [, { size }]) => total + (size > MAX_FILE_BYTES ? 0 : size), 0);
    if (bytes > MAX_NEW_BYTES) throw tooLarge(`more than ${formatSize(MAX_NEW_BYTES)} of new files`);
    const versions: Version[] = [];
    const readOne = ([path, status]: [string, Stats]): void => {
      const changedMs = isSettled(status) ? status.ctimeMs : JUST_CHANGED;
      const state = readState(this.#tree.absolute(path), status, (content) => this.#store.putBlob(content));
      const { size, ino: inode, birthtimeMs: bornMs, mtimeMs: modifiedMs } = status;
      if (state) versions.push({ path, ...state, size, changedMs, inode, bornMs, modifiedMs });
    };
    await inSlices(files, signal, readOne, (slice) => this.#store.transact(slice));
    return versions;
  }

  #remember(stamps: readonly Stamp[]): void {
    for (const { path, size, changedMs } of stamps) {
      this.#known.set(path, {
        path,
        size,
        changedMs,
        absolute: this.#tree.absolute(path),
        folder: parentOf(path),
        freshIn: 0,
        listedIn: 0,
      });
    }
  }
}

function isSettled({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs > clockTick(ctimeMs);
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
