// A notebook's cells as editable text, each under a line such as `# %% [code] cell:0`.

import { refusal } from "../files/file-errors.ts";

export interface TextCell {
  type: string;
  /** Its place in the stored notebook; undefined for a new cell. */
  index: number | undefined;
  source: string;
}

/** With two % it opens a cell. A source line that looks like one is shown with one % more. */
const MARKER = /^# %(%+) \[(code|markdown|raw)\](?: cell:(\d+))?\s*$/;

export function cellsToLines(cells: readonly TextCell[]): string[] {
  return cells.flatMap(({ type, index, source }) => [
    `# %% [${type}] cell:${index}`,
    ...(source === "" ? [] : source.split("\n")).map((line) => (MARKER.test(line) ? line.replace("%", "%%") : line)),
  ]);
}

export function linesToCells(lines: readonly string[], name: string): TextCell[] {
  const cells: (Omit<TextCell, "source"> & { lines: string[] })[] = [];
  for (const line of lines) {
    const [, percents, type = "", index] = MARKER.exec(line) ?? [];
    const open = cells.at(-1);
    if (percents === "%") cells.push({ type, index: index === undefined ? undefined : Number(index), lines: [] });
    else if (open) open.lines.push(percents ? line.replace("%", "") : line);
    else if (line.trim()) throw refusal(`${name} would have text outside any cell. Put a "# %% [code]" line above it.`);
  }
  return cells.map(({ lines: source, ...cell }) => ({ ...cell, source: source.join("\n") }));
}

export function isCellText(text: string): boolean {
  const [first] = text.trimStart().split("\n", 1);
  return !first || MARKER.test(first);
}
