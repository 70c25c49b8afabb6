import { sanitizeLine } from "../../render/sanitize.ts";
import { padEnd, spread, textWidth, truncate } from "../../render/text/width.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { ExtensionContext } from "../../runtime/extensions/api/context.ts";

/** One piece of work in a live list. Its text may come from anywhere; it is made safe here. */
export interface WorkRow {
  id: string;
  state: keyof typeof MARKS;
  name: string;
  detail?: string;
  /** At the right edge, such as a duration. Where room is short, only what follows the last ` · ` is shown. */
  figures?: string;
  /** Lines before the mark, which join the rows into a graph. */
  graph?: string;
  /** Shown whole below a board while the row is selected. */
  text?: string;
}

/** Work that another extension adds to /tasks. It pushes this onto the array of the bus's `tasks:sources` event. */
export interface WorkSource {
  rows(): WorkRow[];
  /** It takes the actions pause and resume, besides open and quit. */
  canPause?: boolean;
  act(action: string, rowId: string, ctx: ExtensionContext): Promise<void>;
}

const MARKS = {
  waiting: ["○", "dim"],
  running: ["●", "accent"],
  asking: ["?", "warning"],
  done: ["✓", "success"],
  failed: ["✗", "error"],
  stopped: ["■", "muted"],
} as const;

export const REFRESH_MS = 250;
const MAX_NAME_SHARE = 0.42;
const MIN_WIDTH_FOR_FIGURES = 90;

export function nameColumn(rows: readonly WorkRow[]): number {
  return Math.max(...rows.map(({ name, graph = "" }) => textWidth(sanitizeLine(graph + name))));
}

export function drawRow(row: WorkRow, nameWidth: number, width: number, theme: Theme): string {
  const { state, name, detail = "", figures = "" } = row;
  const graph = sanitizeLine(row.graph ?? "");
  const room = Math.max(1, Math.min(nameWidth, Math.floor(width * MAX_NAME_SHARE)) - textWidth(graph));
  const [mark, colour] = MARKS[state];
  const title = padEnd(truncate(sanitizeLine(name), room), room);
  const left = `${theme.fg("dim", graph)}${theme.fg(colour, mark)} ${title}  ${theme.fg(state === "asking" ? colour : "muted", sanitizeLine(detail))}`;
  const isTight = width < MIN_WIDTH_FOR_FIGURES && textWidth(`${left} ${figures}`) > width;
  const shown = isTight ? figures.split(" · ").at(-1) : figures;
  return spread(left, shown ? theme.fg("dim", ` ${sanitizeLine(shown)}`) : "", width);
}

export function plainRow({ state, name, detail = "" }: WorkRow): string {
  return sanitizeLine(`${MARKS[state][0]} ${name}  ${detail}`).trimEnd();
}
