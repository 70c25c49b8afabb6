import { shownText } from "../../render/text/line.ts";
import { END_LINK, RESET } from "../../render/text/open-styles.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { BlockList } from "../transcript/block-list.ts";

/** Terminals keep about this much by default, and quitting a long session should not take seconds. */
const MAX_ROWS = 2000;
/** The header is left out. */
const FIRST_MESSAGE = { block: 1, row: 0 };

/** The end of the conversation as text to print, for the terminal's own scrollback. */
export function scrollbackOf(blocks: BlockList, theme: Theme): string {
  const start = blocks.move(blocks.end, -MAX_ROWS);
  const whole = start.block < FIRST_MESSAGE.block;
  const rows = [...blocks.rowsFrom(whole ? FIRST_MESSAGE : start)]
    .filter(({ line }) => !line.strip)
    .map(({ line }) => shownText(line))
    .map((text) => text + (text.includes("\x1b]8") ? END_LINK : "") + (text.includes("\x1b") ? RESET : ""));
  if (rows.length === 0) return "";
  return `${[...(whole ? [] : [theme.fg("dim", "… the rest is in the session")]), ...rows].join("\n")}\n`;
}
