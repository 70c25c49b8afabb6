import type { InputEvent, MouseEvent } from "../terminal/input-event.ts";

/** A part of the screen: anything that can be drawn as rows. */
export interface View {
  /** Styled rows of at most `width` cells. It is called for every frame, so a costly view keeps its result. */
  render(width: number, maxRows: number): readonly string[];
  /** The dock keeps its rows for it until the next `requestRender`. */
  readonly isCached?: boolean;
  handleInput?(event: InputEvent): void;
  /** `y` counts from the view's first row. False leaves the event to the transcript. */
  point?(event: MouseEvent): boolean;
  /** A dialog that takes the whole screen. */
  readonly fullscreen?: boolean;
  setFocused?(focused: boolean): void;
  dispose?(): void;
}

// The caret travels as a hyperlink, the one invisible mark that survives wrapping, slicing and Ink.
const CARET_START = "\x1b]8;;atomic:caret\x07";
const CARET_END = "\x1b]8;;\x07";

/** Marks the grapheme, or the space, on which the caret stands. */
export function markCaret(cell: string): string {
  return CARET_START + cell + CARET_END;
}

/** A row cut around its caret, if it has one. */
export function splitAtCaret(row: string): { before: string; cell: string; after: string } | undefined {
  const start = row.indexOf(CARET_START);
  const end = start < 0 ? -1 : row.indexOf(CARET_END, start);
  if (end < 0) return undefined;
  return {
    before: row.slice(0, start),
    cell: row.slice(start + CARET_START.length, end),
    after: row.slice(end + CARET_END.length),
  };
}
