import type { Snapshot } from "../hashline/snapshots.ts";
import type { ConflictRegion } from "./conflict-regions.ts";

export interface ShownConflict {
  id: number;
  path: string;
  snapshot: Snapshot;
  region: ConflictRegion;
}

/** The merge conflicts that the model has been shown whole, which are the only ones that it may resolve by id. */
export class ShownConflicts {
  #conflicts: ShownConflict[] = [];
  #lastId = 0;

  /** A region keeps its id while its file is unchanged. An id is never given to another region. */
  idFor(snapshot: Snapshot, { range: [first] }: ConflictRegion): number {
    const known = this.#conflicts.find((shown) => shown.snapshot === snapshot && shown.region.range[0] === first);
    return known?.id ?? ++this.#lastId;
  }

  /** Replaces what was shown of that file before. */
  setForFile(realPath: string, conflicts: ShownConflict[]): void {
    this.#conflicts = [...this.#conflicts.filter(({ snapshot }) => snapshot.path !== realPath), ...conflicts];
  }

  /** `reference` is an id or `*`, and may go on with `/side`. */
  select(reference: string): ShownConflict[] {
    const [wanted] = reference.split("/");
    return this.#conflicts.filter(({ id }) => wanted === "*" || wanted === `${id}`);
  }

  forget(resolved: readonly ShownConflict[]): void {
    this.#conflicts = this.#conflicts.filter((conflict) => !resolved.includes(conflict));
  }
}
