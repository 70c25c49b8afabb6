// Measuring and cutting styled text in terminal cells.

const CLOSING_STYLES = /(?:\x1b\[[\d;:]*m)*$/;

export const textWidth: (text: string) => number = Bun.stringWidth;

/** At most `width` cells, with an ellipsis if something was cut. */
export function truncate(text: string, width: number, ellipsis = "…"): string {
  if (textWidth(text) <= width) return text;
  const room = width - textWidth(ellipsis);
  if (room < 0) return "";
  // The ellipsis goes inside the styles that the cut closed.
  return head(text, room).replace(CLOSING_STYLES, (closing) => ellipsis + closing);
}

/** The cells from `start` up to `end`. Half of a wide character becomes a space, so that columns stay in line. */
export function sliceColumns(text: string, start: number, end = Number.POSITIVE_INFINITY): string {
  const stop = Math.min(end, textWidth(text));
  if (stop <= start) return "";
  const overhang = start === 0 ? 0 : textWidth(Bun.sliceAnsi(text, 0, start)) - start;
  const rest = start === 0 ? text : Bun.sliceAnsi(text, start);
  return padEnd(head(" ".repeat(overhang) + rest, stop - start), stop - start);
}

export function padEnd(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - textWidth(text)));
}

/** `left` and `right` at the two ends of a row. The left gives way first. */
export function spread(left: string, right: string, width: number): string {
  const room = width - textWidth(right);
  return room < 1 ? truncate(right, width) : padEnd(truncate(left, room - 1), room) + right;
}

/** Bun keeps a wide character that starts inside the slice and ends outside it. */
function head(text: string, width: number): string {
  for (let end = width; end > 0; end--) {
    const slice = Bun.sliceAnsi(text, 0, end);
    if (textWidth(slice) <= width) return slice;
  }
  return "";
}
