import { END_LINK, RESET } from "../../render/text/open-styles.ts";
import { tabsAsSpaces } from "../../render/text/tabs.ts";
import { textWidth, truncate } from "../../render/text/width.ts";
import { PicturePainter, type Placement } from "./pictures.ts";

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
    const redrawPictures = !Bun.deepEquals(shown?.pictures ?? [], frame.pictures) || overwritesPicture(frame, rows);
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

/** A row as the terminal is sent it. It leaves no style or link open. */
export function printable(row: string): string {
  return tabsAsSpaces(row) + (row.includes("\x1b") ? RESET : "") + (row.includes("\x1b]8") ? END_LINK : "");
}

function paintRow(row: string, columns: number): string {
  const width = textWidth(row);
  if (width > columns) return `\x1b[K${printable(truncate(row, columns, ""))}`;
  // Erasing after a full row would take its last cell too.
  return printable(row) + (width < columns ? "\x1b[K" : "");
}

/** Whether a row under a picture is about to be written, which wipes that strip of an iTerm2 picture. */
function overwritesPicture(frame: Frame, shown: readonly (string | undefined)[]): boolean {
  return frame.pictures.some(({ y, rows }) => frame.rows.slice(y, y + rows).some((row, at) => row !== shown[y + at]));
}

/** Has the terminal move the rows that only moved, and moves them in `shown` to match. */
function scroll(shown: (string | undefined)[], frame: Frame): string {
  const height = frame.scrollingRows;
  const [before, after] = [shown.slice(0, height), frame.rows.slice(0, height)];
  const kept = (shift: number): number => after.filter((row, y) => row === (before[y + shift] ?? "")).length;
  // Each row that was on screen exactly once suggests the distance that it has moved up.
  const suggested = after.map((row, y) => {
    const from = before.indexOf(row);
    return from >= 0 && from === before.lastIndexOf(row) ? from - y : 0;
  });
  const [shift = 0] = [...new Set(suggested)].sort((a, b) => kept(b) - kept(a));
  if (shift === 0 || kept(shift) < kept(0) + MIN_ROWS_SAVED) return "";
  shown.splice(0, height, ...before.map((_, y) => before[y + shift] ?? ""));
  // Deleting and inserting lines, unlike scrolling, never feeds a terminal's own scrollback.
  return `\x1b[1;${height}r\x1b[H\x1b[${Math.abs(shift)}${shift > 0 ? "M" : "L"}\x1b[r`;
}
