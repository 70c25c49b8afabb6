import { plural } from "../../../platform/plural.ts";
import { sanitizeStyledRow } from "../../../render/sanitize.ts";
import { wrap } from "../../../render/text/wrap.ts";
import type { Theme } from "../../../render/theme/theme.ts";
import type { View } from "../../screen/view.ts";

const MAX_LINES = 10;

/** A widget that was given as plain lines. */
export function linesWidget(lines: readonly string[], theme: Theme): View {
  const shown = lines.slice(0, MAX_LINES).flatMap((line) => String(line).split("\n").map(sanitizeStyledRow));
  if (lines.length > MAX_LINES) shown.push(theme.fg("dim", `… ${plural(lines.length - MAX_LINES, "more line")}`));
  let drawn = { width: 0, rows: shown };
  return {
    render(width) {
      if (drawn.width !== width)
        drawn = { width, rows: shown.flatMap((line) => wrap(line, width - 2)).map((row) => ` ${row}`) };
      return drawn.rows;
    },
  };
}
