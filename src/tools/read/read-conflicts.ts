import type { Snapshot } from "../hashline/snapshots.ts";
import { findConflicts } from "../targets/conflict-regions.ts";
import type { ShownConflict, ShownConflicts } from "../targets/shown-conflicts.ts";
import type { RowPage } from "../text/row-page.ts";

const HOW_TO_RESOLVE =
  "[To resolve one, write its new lines, or @ours, @theirs or @base, to conflict://ID; conflict://* takes all shown.]";

interface ReadFile {
  path: string;
  lines: readonly string[];
  snapshot: Snapshot;
}

/** Puts a file's merge conflicts on the page, and registers each one that fits whole. */
export function showConflicts({ path, lines, snapshot }: ReadFile, page: RowPage, registry: ShownConflicts): void {
  const regions = findConflicts(lines);
  const shown: ShownConflict[] = [];
  for (const region of regions) {
    const id = registry.idFor(snapshot, region);
    page.note(`conflict://${id}`);
    if (!page.addRanges(lines, [region.range])) break;
    shown.push({ id, path, snapshot, region });
  }
  registry.setForFile(snapshot.path, shown);

  const openers = lines.filter((line) => /^<{7}( |$)/.test(line)).length;
  if (shown.length > 0) page.note(HOW_TO_RESOLVE);
  if (regions.length === 0 && openers === 0) page.note("[No merge conflicts.]");
  if (shown.length < regions.length) {
    page.note(`[${regions.length - shown.length} more did not fit. Resolve these and read again, or use edit.]`);
  }
  if (regions.length < openers) {
    page.note("[Some markers are incomplete or ambiguous. Search for ^<<<<<<< and use edit.]");
  }
}
