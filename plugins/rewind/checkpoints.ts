import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { errorCode } from "atomic-agent/internal";
import { canonicalPath } from "atomic-agent/plugin";
import { branchOf } from "./git.ts";
import { canScan, workTreeOf } from "./locate.ts";
import { type State, statusOf } from "./snapshots/file-state.ts";
import { Scanner } from "./snapshots/scanner.ts";
import { CheckpointStore } from "./snapshots/store.ts";
import { WorkTree } from "./snapshots/work-tree.ts";

interface CheckpointPlace {
  root: string;
  agentDir: string;
  sessionFile: string | undefined;
}

export const KEPT_DAYS = 30;
const KEPT_SPANS = 1_000;
const KEPT_BYTES = 1024 ** 3;
const DAY_MS = 86_400_000;
const SESSION_NAME = /(^|\/)\d{4}-\d\d-\d\dT[\d-]+Z_[^/]+\.jsonl$/;

/** The checkpoints of one work tree. */
export class Checkpoints {
  readonly agentDir: string;
  readonly tree: WorkTree;
  readonly store: CheckpointStore;
  private readonly scanner: Scanner;
  private readonly closing = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(place: CheckpointPlace) {
    const folder = join(place.agentDir, "checkpoints");
    const expiry = Date.now() - KEPT_DAYS * DAY_MS;
    this.agentDir = place.agentDir;
    this.tree = new WorkTree(place.root, ownFiles(place));
    this.store = openStore(join(folder, storeName(place.root)), place);
    this.scanner = new Scanner(this.tree, this.store);
    try {
      this.store.prune({ since: expiry, count: KEPT_SPANS, bytes: KEPT_BYTES });
    } catch (error) {
      this.store[Symbol.dispose]();
      throw this.store.explain(error);
    }
    if (existsSync(folder)) removeAbandonedStores(folder, expiry, storeName(place.root));
  }

  snapshot(alsoPaths: readonly string[] = []): Promise<number> {
    const taken = this.queue.then(() => this.scanner.take(alsoPaths, this.closing.signal));
    this.queue = Promise.allSettled([taken]);
    return taken;
  }

  /** Stores a file as it is now. Undefined if no file is there, or the way to it leads through a symlink. */
  stateOf(path: string, maxBytes?: number): State {
    const file = this.tree.absolute(path);
    const status = this.tree.blockerOf(path) ? undefined : statusOf(file);
    return status && this.store.putFile(file, status, maxBytes);
  }

  /** The work tree, and the repositories that snapshots have found in it. */
  get repositories(): string[] {
    return [this.tree.root, ...this.scanner.nested.values().map((folder) => this.tree.absolute(folder))];
  }

  /** What a report must add, where it cannot be complete. */
  get caveat(): string {
    return canScan(this.tree.root) ? "" : "What commands changed is not covered, since that needs git and a work tree.";
  }

  /** Records the branch of each folder's repository, unless the span has been there before. */
  async noteBranches(span: string, folders: readonly string[]): Promise<void> {
    const { ledger } = this.store;
    const noted = new Set(ledger.branchesOf(span).map(({ repository }) => repository));
    for (const repository of new Set(folders.map(workTreeOf))) {
      const name = repository && !noted.has(repository) && (await branchOf(repository));
      if (name) ledger.addBranch(span, repository, name);
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.queue;
    this.store[Symbol.dispose]();
  }
}

function storeName(root: string): string {
  return `${basename(root).replace(/\W+/g, "-").slice(0, 40)}-${Bun.SHA256.hash(root, "hex").slice(0, 16)}.sqlite`;
}

/** Picks out the agent directory's files and stored sessions, wherever the user has put them. */
function ownFiles({ root, agentDir, sessionFile }: CheckpointPlace): (path: string) => boolean {
  const fromRoot = (path: string): string => relative(root, canonicalPath(path)).replaceAll(sep, "/");
  const agentFolder = `${fromRoot(agentDir)}/`;
  const session = sessionFile && fromRoot(sessionFile);
  const isSession = (path: string): boolean => path === session || SESSION_NAME.test(path);
  return (path) => path.startsWith(agentFolder) || (path.includes(".jsonl") && isSession(path.replace(/\.lock$/, "")));
}

/** The stores of other projects in which nothing has happened since `expiry`. */
function removeAbandonedStores(folder: string, expiry: number, ours: string): void {
  for (const name of readdirSync(folder).filter((other) => other.endsWith(".sqlite") && other !== ours)) {
    const files = ["", "-wal", "-shm"].map((suffix) => join(folder, name + suffix));
    if (files.some((file) => (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= expiry)) continue;
    for (const file of files) rmSync(file, { force: true });
  }
}

/** A session that is not saved can do without a writable home, so its checkpoints can too. */
function openStore(path: string, { sessionFile }: CheckpointPlace): CheckpointStore {
  try {
    return new CheckpointStore(path);
  } catch (error) {
    if (sessionFile || !["EROFS", "EACCES"].includes(errorCode(error) ?? "")) throw error;
    return new CheckpointStore(undefined);
  }
}
