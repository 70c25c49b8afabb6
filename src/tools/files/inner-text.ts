// A text inside a file, such as an archive's member or a notebook's JSON. It has no tag, but write checks it as it
// does a file, so what was shown of it is kept among the snapshots.

import type { SnapshotRecord } from "../details.ts";
import { markShown, type SnapshotStore } from "../hashline/snapshots.ts";
import type { LineRange } from "../text/line-ranges.ts";
import type { EditableFile } from "./editable-file.ts";
import { realPathOf } from "./file-path.ts";

export type NamedText = Pick<EditableFile, "name" | "realPath" | "text" | "lines">;

export interface InnerPlace {
  /** The file that holds it. */
  path: string;
  inner: string;
}

export function innerText(name: string, { path, inner }: InnerPlace, lines: string[]): NamedText {
  return { name, realPath: `${realPathOf(path)}:${inner}`, lines, text: lines.map((line) => `${line}\n`).join("") };
}

/** Notes that the model knows these lines, by default all, and returns what the result's details must keep. */
export function recordShown(
  { realPath, text, lines }: NamedText,
  snapshots: SnapshotStore,
  shown: LineRange[] = [[1, lines.length]],
): SnapshotRecord {
  return markShown(snapshots.observe(realPath, text), shown);
}
