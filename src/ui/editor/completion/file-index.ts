import { setImmediate as yieldToInput } from "node:timers/promises";
import { listFiles } from "../../../tools/search/list-files.ts";
import { fuzzyFilter } from "../../widgets/fuzzy.ts";

const FILE_LIMIT = 500_000;
/** A home directory may take minutes to walk. What was found by then is offered. */
const WALK_LIMIT_MS = 4_000;
const FRESH_FOR_MS = 5_000;
/** Paths are handled in slices of a few milliseconds, between which keys are echoed. */
const SLICE_SIZE = 10_000;
const RESULT_LIMIT = 100;
const LOOSE_CANDIDATE_LIMIT = 400;

interface IndexedPath {
  /** A folder's ends in a slash. */
  path: string;
  folded: string;
}

/** A project's files and folders, for `@`. */
export class FileIndex {
  /** Shortest first, so that a search can stop collecting once it has enough of a kind. */
  private paths: Promise<IndexedPath[]> | undefined;
  private walkedAt = 0;

  constructor(readonly root: string) {}

  /** Names that start with the query, names that hold it, paths that hold it, then paths with its letters in order. */
  async search(query: string, signal: AbortSignal): Promise<string[]> {
    const paths = await this.current(query === "");
    if (query === "") return paths.flatMap(({ path }) => (nameStart(path) === 0 ? path : [])).sort();
    const folded = query.toLowerCase();
    const close: string[][] = [[], [], []];
    const loose: string[] = [];
    for (const [index, candidate] of paths.entries()) {
      if (index % SLICE_SIZE === SLICE_SIZE - 1) await yieldToInput();
      if (signal.aborted) return [];
      const group = close[rankOf(candidate.folded, folded)];
      if (group) {
        if (group.length < RESULT_LIMIT) group.push(candidate.path);
      } else if (loose.length < LOOSE_CANDIDATE_LIMIT && hasInOrder(candidate.folded, folded)) {
        loose.push(candidate.path);
      }
    }
    const found = close.flat();
    const rest = found.length < RESULT_LIMIT ? fuzzyFilter(loose, query, (path) => path) : [];
    return [...found, ...rest].slice(0, RESULT_LIMIT);
  }

  /** A stale list still answers at once, unless the user has only begun and so has not yet had to wait. */
  private current(mayWait: boolean): Promise<IndexedPath[]> {
    const known = this.paths;
    if (known && Date.now() - this.walkedAt < FRESH_FOR_MS) return known;
    this.walkedAt = Date.now();
    const walking = walk(this.root);
    const adopt = (): void => {
      this.paths = walking;
    };
    if (!known || mayWait) adopt();
    else walking.then(adopt, adopt);
    return this.paths ?? walking;
  }
}

async function walk(root: string): Promise<IndexedPath[]> {
  const byLength: IndexedPath[][] = [];
  const folders = new Set<string>();
  const add = (path: string): void => {
    byLength[path.length] ??= [];
    byLength[path.length]?.push({ path, folded: path.toLowerCase() });
    const folder = path.slice(0, nameStart(path));
    if (folder === "" || folders.has(folder)) return;
    folders.add(folder);
    add(folder);
  };
  let count = 0;
  for await (const batch of listFiles(root, { signal: AbortSignal.timeout(WALK_LIMIT_MS) })) {
    batch.forEach(add);
    count += batch.length;
    if (count >= FILE_LIMIT) break;
    await yieldToInput();
  }
  return byLength.flat();
}

function nameStart(path: string): number {
  return path.lastIndexOf("/", path.length - 2) + 1;
}

/** 0 to 2 for a path that holds the query, by how near its name; -1 for one that does not. */
function rankOf(path: string, query: string): number {
  const at = path.lastIndexOf(query);
  if (at < 0) return -1;
  const name = nameStart(path);
  if (path === query || path.startsWith(query, name)) return 0;
  return at + query.length >= name ? 1 : 2;
}

function hasInOrder(path: string, query: string): boolean {
  let position = 0;
  for (const character of query) {
    position = path.indexOf(character, position) + 1;
    if (position === 0) return false;
  }
  return true;
}
