// A pool's run may move to a machine that lacks its edits. So the journal lists the files that its steps change, and a
// marker in each checkout says how many of those entries that copy has seen. A copy that is behind is compared with them.

import { existsSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { checkoutOf, Limiter, replaceFile, ripgrepRecords, statusOf, tryOr } from "atomic-agent/internal";
import { CONFIG_DIR_NAME, isInside, readTextFile } from "atomic-agent/plugin";
import { entriesOf } from "../engine/journal.ts";
import type { Lease } from "../engine/lease.ts";
import type { OpeningOf } from "../engine/records.ts";

const MARKERS = join(CONFIG_DIR_NAME, "pool");
const LISTING = ["--files", "--null", "--hidden", "--no-require-git", "--no-ignore-dot", "--glob=!.git"];
const FILES_NAMED = 5;

/** For each file that git does not ignore or that the run has edited, a value that changes when the file does. */
type Stamps = Record<string, string>;

export class EditTracker {
  private readonly watched = new Map<string, Stamps>();
  /** What tools have changed since the last scan, which would not list a file that git ignores. */
  private readonly written = new Set<string>();
  private readonly queue = new Limiter(1);
  private nextScan: Promise<void> | undefined;

  constructor(
    private readonly lease: Lease,
    private readonly cwd: string,
  ) {}

  /** Why the run cannot go on here, if that is so. Call it before any step works. */
  async check(): Promise<string | undefined> {
    for (const root of new Set(entriesOf(this.lease.journal, "edits").map(({ opening }) => opening.root))) {
      const missing = this.currentStamps(root) ? [] : await this.missingFrom(root);
      if (missing.length > 0) return describeMissing(root, missing);
      await this.watch(root);
    }
    await this.watch(this.cwd);
    return undefined;
  }

  /** From now on, changes in the checkout that holds `directory` are recorded. */
  watch(directory: string): Promise<void> {
    const { root } = checkoutOf(directory);
    return this.queue.run(async () => {
      if (!this.watched.has(root))
        this.mark(root, this.currentStamps(root) ?? (await stampsOf(root, this.editedIn(root))));
    });
  }

  include(paths: Iterable<string>): void {
    for (const path of paths) this.written.add(path);
  }

  /** Steps that end while one scan runs share the next. */
  record(): Promise<void> {
    this.nextScan ??= Promise.resolve().then(() => this.queue.run(() => this.scan()));
    return this.nextScan;
  }

  removeMarkers(): void {
    for (const root of this.watched.keys()) tryOr(() => rmSync(this.markerIn(root)));
  }

  private async scan(): Promise<void> {
    this.nextScan = undefined;
    const written = [...this.written];
    for (const [root, before] of this.watched) {
      const own = written.filter((path) => isInside(root, path)).map((path) => relative(root, path));
      const now = await stampsOf(root, [...this.editedIn(root), ...own]);
      const differing = Object.keys({ ...before, ...now }).filter((path) => before[path] !== now[path]);
      const changed = [...new Set([...differing, ...own])].filter((path) => !isOpenDatabase(join(root, path)));
      if (changed.length === 0) continue;
      const files: OpeningOf<"edits">["files"] = {};
      for (const path of changed) files[path] = await digestOf(join(root, path));
      await this.lease.open({ kind: "edits", root, files });
      this.mark(root, now);
    }
    for (const path of written) this.written.delete(path);
  }

  private async missingFrom(root: string): Promise<string[]> {
    const missing: string[] = [];
    for (const [path, digest] of new Map(this.editsIn(root).flatMap(({ files }) => Object.entries(files)))) {
      if ((await digestOf(join(root, path))) !== digest) missing.push(path);
    }
    return missing;
  }

  /** The marker's, if this is the copy that the run last edited. The user is then free to have changed it since. */
  private currentStamps(root: string): Stamps | undefined {
    const marker = tryOr(() => JSON.parse(readTextFile(this.markerIn(root)) ?? ""));
    return marker?.seen === this.editsIn(root).length ? marker.stamps : undefined;
  }

  private mark(root: string, stamps: Stamps): void {
    this.watched.set(root, stamps);
    // An empty folder must stay so for `git clone`. One that is read-only needs no marker.
    if (Object.keys(stamps).length === 0) return;
    tryOr(() => {
      replaceFile(join(root, MARKERS, ".gitignore"), "*\n");
      replaceFile(this.markerIn(root), JSON.stringify({ seen: this.editsIn(root).length, stamps }));
    });
  }

  private editsIn(root: string): OpeningOf<"edits">[] {
    return entriesOf(this.lease.journal, "edits").flatMap(({ opening }) => (opening.root === root ? opening : []));
  }

  private editedIn(root: string): string[] {
    return this.editsIn(root).flatMap(({ files }) => Object.keys(files));
  }

  private markerIn(root: string): string {
    return join(root, MARKERS, `${this.lease.holder.workflowRunId}.json`);
  }
}

async function stampsOf(root: string, edited: readonly string[]): Promise<Stamps> {
  const paths = statusOf(root) ? await ripgrepRecords(LISTING, { cwd: root, separator: "\0" }) : [];
  const stamp = (path: string): [string, string] => {
    const status = statusOf(join(root, path));
    return [path, `${status?.ctimeMs} ${status?.size}`];
  };
  return Object.fromEntries([...paths, ...edited.filter((path) => statusOf(join(root, path)))].map(stamp));
}

/** It may be the pool's own. To open and close it would drop this process's locks on it. */
function isOpenDatabase(path: string): boolean {
  return existsSync(path.replace(/(-shm|-wal)?$/, "-shm"));
}

async function digestOf(path: string): Promise<string | null> {
  const hasher = new Bun.CryptoHasher("sha256");
  try {
    for await (const chunk of Bun.file(path).stream()) hasher.update(chunk);
    return hasher.digest("base64url");
  } catch {
    return null;
  }
}

function describeMissing(root: string, paths: readonly string[]): string {
  const named = paths.slice(0, FILES_NAMED).join(", ") + (paths.length > FILES_NAMED ? " and more" : "");
  return (
    `This worker's copy of ${root} lacks the run's edits to ${named}. Copy them from the worker that made them, ` +
    "then resume. To let runs move, put the checkout on shared storage."
  );
}
