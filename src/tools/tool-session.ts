import type { ToolEnvironment } from "./environment.ts";
import { displayPath, resolveToolPath } from "./files/file-path.ts";
import { SnapshotStore } from "./hashline/snapshots.ts";
import { ShownConflicts } from "./targets/shown-conflicts.ts";
import { RowPage } from "./text/row-page.ts";

/** What the file tools of one session share. */
export class ToolSession {
  readonly environment: ToolEnvironment;
  readonly conflicts = new ShownConflicts();
  /** The latest edit that changed nothing, and how many times running it has been sent. */
  idleEdit: { request: string; count: number } | undefined;
  #snapshots: SnapshotStore | undefined;

  constructor(environment: ToolEnvironment) {
    this.environment = environment;
  }

  get snapshots(): SnapshotStore {
    this.#snapshots ??= new SnapshotStore(this.environment.pastDetails());
    return this.#snapshots;
  }

  resolve(written: string): string {
    return resolveToolPath(written, this.environment.cwd);
  }

  nameOf(path: string): string {
    return displayPath(path, this.environment.cwd);
  }

  newPage(): RowPage {
    return new RowPage((text) => this.environment.maskSecrets(text));
  }
}
