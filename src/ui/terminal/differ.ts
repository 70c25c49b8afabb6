import { END_LINK, RESET } from "../../render/text/open-styles.ts";
import { textWidth, truncate } from "../../render/text/width.ts";
import { PicturePainter, type Placement, samePlacements } from "./pictures.ts";

export interface Frame {
  columns: number;
  /** One string for each row of the terminal. */
  rows: readonly string[];
  /** How many rows at the top move together when the transcript scrolls. */
  scrollingRows: number;
  pictures: readonly Placement[];
  /** Where the real cursor rests, shown or not: an input method opens its candidates there. */
  cursor?: { x: number; y: number; visible: boolean } | undefined;
}

const BEGIN_UPDATE = "\x1b[?2026h";
const END_UPDATE = "\x1b[?2026l";
const HIDE_CURSOR = "\x1b[?25l";
const SHOW_CURSOR = "\x1b[?25h";
/** Scrolling must save this many rows from being written to be worth its own bytes. */
const MIN_ROWS_SAVED = 3;

/** Remembers what the terminal shows, and writes only what a new frame changes. */
export class Differ {
  #shown: Frame | undefined;
  readonly #pictures = new PicturePainter();

  /** The next frame is painted whole. */
  reset(): void {
    this.#shown = undefined;
    this.#pictures.forget();
  }

  /** The sequences that turn the last frame into this one, as one synchronized update; empty if they are alike. */
  update(frame: Frame): string {
    if (this.#shown?.columns !== frame.columns || this.#shown.rows.length !== frame.rows.length) this.reset();
    const shown = this.#shown;
    this.#shown = frame;

    const rows: (string | undefined)[] = shown ? [...shown.rows] : frame.rows.map(() => "");
    const placed = [...(shown?.pictures ?? []), ...frame.pictures];
    const redrawPictures = !samePlacements(shown?.pictures ?? [], frame.pictures) || disturbs(frame, rows);
    let output = shown ? "" : `${RESET}\x1b[2J`;
    if (shown && placed.length === 0) output += scroll(rows, frame);
    if (redrawPictures) {
      for (const { y, rows: height } of placed) rows.fill(undefined, y, y + height);
      output += this.#pictures.erase();
    }
    for (const [y, row] of frame.rows.entries()) {
      if (row !== rows[y]) output += moveTo(0, y) + paintRow(row, frame.columns);
    }
    if (redrawPictures) output += frame.pictures.map((at) => moveTo(at.x, at.y) + this.#pictures.draw(at)).join("");

    const cursor = placeCursor(frame);
    if (output === "" && shown && cursor === placeCursor(shown)) return "";
    return BEGIN_UPDATE + (shown?.cursor?.visible ? HIDE_CURSOR : "") + output + cursor + END_UPDATE;
  }
}

function moveTo(x: number, y: number): string {
  return `\x1b[${y + 1};${x + 1}H`;
}

function placeCursor({ cursor }: Frame): string {
  return cursor ? moveTo(cursor.x, cursor.y) + (cursor.visible ? SHOW_CURSOR : "") : "";
}

function paintRow(row: string, columns: number): string {
  const width = textWidth(row);
  const end = row.includes("\x1b") ? RESET + (row.includes("\x1b]8") ? END_LINK : "") : "";
  // Erasing after a full row would take its last cell too.
  if (width === columns) return row + end;
  return width < columns ? `${row}${end}\x1b[K` : `\x1b[K${truncate(row, columns, "")}${end}`;
}

/** Whether a row under a picture is about to be written, which wipes that strip of an iTerm2 picture. */
function disturbs(frame: Frame, shown: readonly (string | undefined)[]): boolean {
  return frame.pictures.some(({ y, rows }) => frame.rows.slice(y, y + rows).some((row, at) => row !== shown[y + at]));
}

/** Has the terminal move the rows that only moved, and moves them in `shown` to match. */
function scroll(shown: (string | undefined)[], { rows, scrollingRows: height }: Frame): string {
  const matches = (shift: number): number => {
    let count = 0;
    for (let y = 0; y < height; y++) {
      if (rows[y] === (y + shift >= 0 && y + shift < height ? shown[y + shift] : "")) count++;
    }
    return count;
  };
  let best = { shift: 0, count: matches(0) + MIN_ROWS_SAVED - 1 };
  for (let distance = 1; distance < height && best.count < height - distance; distance++) {
    for (const shift of [distance, -distance]) {
      const count = matches(shift);
      if (count > best.count) best = { shift, count };
    }
  }
  const { shift } = best;
  if (shift === 0) return "";
  const region = shown.slice(0, height);
  for (let y = 0; y < height; y++) shown[y] = y + shift >= 0 && y + shift < height ? region[y + shift] : "";
  // Deleting and inserting lines, unlike scrolling, never feeds a terminal's own scrollback.
  return `\x1b[1;${height}r\x1b[H\x1b[${Math.abs(shift)}${shift > 0 ? "M" : "L"}\x1b[r`;
}
