import type { Archive } from "./archive/archive.ts";
import type { ToolEnvironment } from "./environment.ts";
import { ContentCache } from "./files/content-cache.ts";
import { displayPath, resolveToolPath } from "./files/file-path.ts";
import { withFilesLocked } from "./files/file-queue.ts";
import { SnapshotStore } from "./hashline/snapshots.ts";
import { ShownConflicts } from "./targets/shown-conflicts.ts";
import { RowPage } from "./text/row-page.ts";

/** What the file tools of one session share. */
export class ToolSession {
  readonly environment: ToolEnvironment;
  readonly conflicts = new ShownConflicts();
  /** The files whose syntax this session has broken, by name. */
  readonly brokenFiles = new Set<string>();
  /** Hashes of the database rows that the model has seen, each with its file. */
  readonly shownRows = new Set<number | bigint>();
  readonly documents = new ContentCache<string[]>(32 * 1024 ** 2);
  readonly archives = new ContentCache<Archive>(128 * 1024 ** 2);
  /** The latest edit that changed nothing, and how many times running it has been sent. */
  idleEdit: { request: string; count: number } | undefined;
  #snapshots: SnapshotStore | undefined;

  constructor(environment: ToolEnvironment) {
    this.environment = environment;
    // What was shown on the branch that is left, the model no longer knows.
    environment.onBranchChange?.(() => {
      this.#snapshots = undefined;
      this.shownRows.clear();
    });
  }

  get snapshots(): SnapshotStore {
    this.#snapshots ??= new SnapshotStore(this.environment.pastDetails(), (path, text) =>
      this.environment.secrets.known.learnText(path, text),
    );
    return this.#snapshots;
  }

  /** Runs `work` with these files locked. Call it before awaiting anything, so that calls sent together keep their order. */
  change<Result>(paths: readonly string[], work: () => Promise<Result>): Promise<Result> {
    return withFilesLocked(paths, work);
  }

  resolve(written: string): string {
    return resolveToolPath(written, this.environment.cwd);
  }

  nameOf(path: string): string {
    return displayPath(path, this.environment.cwd);
  }

  newPage(): RowPage {
    return new RowPage((text) => this.environment.secrets.mask(text));
  }
}
