import type { SnapshotRecord } from "../details.ts";
import { headerOf, markShown, type Snapshot } from "../hashline/snapshots.ts";
import { findConflicts } from "../targets/conflict-regions.ts";
import type { ToolSession } from "../tool-session.ts";

/** Shows a file's merge conflicts, and gives an id to each one that fits whole. */
export function readConflicts(
  path: string,
  lines: readonly string[],
  snapshot: Snapshot,
  session: ToolSession,
): { text: string; record: SnapshotRecord } {
  const earlier = [...session.conflicts].filter(([, conflict]) => conflict.snapshot.path === snapshot.path);
  for (const [id] of earlier) session.conflicts.delete(id);

  const page = session.newPage();
  page.note(headerOf(session.nameOf(path), snapshot));
  const regions = findConflicts(lines);
  let shown = 0;
  for (const region of regions) {
    const known = earlier.find(
      ([, conflict]) => conflict.snapshot === snapshot && conflict.region.range[0] === region.range[0],
    );
    const id = known?.[0] ?? ++session.lastConflictId;
    page.note(`conflict://${id}`);
    if (!page.addRanges(lines, [region.range])) break;
    session.conflicts.set(id, { path, snapshot, region });
    shown++;
  }
  if (regions.length === 0) page.note("[No merge conflicts.]");
  if (shown > 0) {
    page.note(
      "[To resolve one, write its new lines, or @ours, @theirs or @base, to conflict://ID; conflict://* takes all shown.]",
    );
  }
  if (shown < regions.length) {
    page.note(
      `[${regions.length - shown} more did not fit. Resolve these and read again, or use line ranges and edit.]`,
    );
  }
  return { text: page.text, record: markShown(snapshot, page.takeShown()) };
}
