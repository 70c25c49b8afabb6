// conflict://ID names a region that `read file:conflicts` has shown. Writing to it is an edit of those lines.

import { UserError } from "../../platform/errors.ts";
import { applyEdits, type PreparedEdit, prepareEdit } from "../edit/apply-edits.ts";
import { driftSince } from "../edit/drift.ts";
import { openEditable } from "../files/editable-file.ts";
import { refusal } from "../files/file-errors.ts";
import { isSnapshotOf } from "../hashline/snapshots.ts";
import { splitLines } from "../output/truncate.ts";
import { presentContent } from "../read/present-content.ts";
import { inApplyOrder, type Splice } from "../text/splice.ts";
import type { ToolSession } from "../tool-session.ts";
import type { ConflictRegion } from "./conflict-regions.ts";
import type { ShownConflict } from "./shown-conflicts.ts";
import type { Target, TargetContext } from "./target.ts";

const SIDES = ["ours", "base", "theirs"] as const;
type Side = (typeof SIDES)[number];

export function conflictTarget(reference: string, context: TargetContext): Target {
  const { session } = context;
  const name = `conflict://${reference}`;
  const [wanted, part] = reference.split("/");
  const side = SIDES.find((candidate) => candidate === part);
  if (part !== undefined && !side) throw new UserError(`${name} names no side. Use /ours, /theirs or /base.`);
  const chosen = session.conflicts.select(reference);
  if (chosen.length === 0) {
    throw new UserError(`${name} is not an open conflict that you have been shown. Read <file>:conflicts to get ids.`);
  }
  const lines = chosen.flatMap((conflict) => (side ? sideOf(conflict.region, side) : allSides(conflict)));
  const shown = { name, text: lines.join("\n") };

  return {
    read: (selector = {}) => presentContent(shown, { selector, source: "resource" }, session),
    searchSources: async () => [{ kind: "text", name, lines }],
    async write(content) {
      if (side) throw new UserError(`${name} is read-only. To take that side, write @${side} to conflict://${wanted}.`);
      const byFile = Map.groupBy(chosen, ({ path }) => path);
      const edits = await Array.fromAsync(byFile, ([path, own]) => plan(path, own, content, session));
      const result = await applyEdits({ edits }, context);
      session.conflicts.forget(chosen);
      return { ...result, details: { ...result.details, resolvedPath: [...byFile.keys()].join(", ") } };
    },
  };
}

function allSides({ id, region }: ShownConflict): string[] {
  return SIDES.flatMap((side) => (region[side] ? [`[conflict://${id}/${side}]`, ...region[side]] : []));
}

async function plan(
  path: string,
  conflicts: ShownConflict[],
  content: string,
  session: ToolSession,
): Promise<PreparedEdit> {
  const file = await openEditable(path, session.nameOf(path));
  const splices = conflicts.map(({ snapshot, region }): Splice => {
    const [first, last] = region.range;
    const splice = { start: first - 1, removed: last - first + 1, rows: resolutionOf(region, content) };
    const start = isSnapshotOf(snapshot, file.text)
      ? splice.start
      : driftSince(snapshot, file, session.snapshots)?.rebase(splice);
    if (start !== undefined) return { ...splice, start };
    throw refusal(`A conflict in ${file.name} is no longer as shown. Read ${file.name}:conflicts again.`);
  });
  return prepareEdit({ file, splices: inApplyOrder(splices) }, session);
}

/** Content made only of side names, such as "@ours @theirs", stands for those sides in that order. */
function resolutionOf(region: ConflictRegion, content: string): string[] {
  const sides = content
    .trim()
    .replace(/^@both$/, "@ours @theirs")
    .split(/\s+/)
    .map((word) => SIDES.find((side) => word === `@${side}`));
  if (sides.every((side) => side !== undefined)) return sides.flatMap((side) => sideOf(region, side));
  return splitLines(content.replaceAll("\r\n", "\n"));
}

function sideOf(region: ConflictRegion, side: Side): string[] {
  const lines = region[side];
  if (lines) return lines;
  throw new UserError("This conflict has no base section. `git checkout --conflict=diff3 <file>` would add one.");
}
