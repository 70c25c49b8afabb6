// An emulator's screen over time, as a looping SVG. Each row is stored once for as long as it stays unchanged.

import type { IBufferLine, Terminal } from "@xterm/headless";
import { CELL, colorsOf, fontStylesOf, MARGIN, type Paper } from "./cells.ts";

/** A row's markup, and the frames in which it shows. */
interface Appearance {
  markup: string;
  y: number;
  from: number;
  until: number;
}

/** Neighbouring cells that look alike. */
interface Run {
  x: number;
  columns: number;
  text: string;
  style: string;
  background: string;
}

const BASELINE = 14;

export class Recording {
  readonly #emulator: Terminal;
  readonly #paper: Paper;
  readonly #appearances: Appearance[] = [];
  #frames = 0;

  constructor(emulator: Terminal, paper: Paper) {
    this.#emulator = emulator;
    this.#paper = paper;
  }

  addFrame(): void {
    const { rows, buffer } = this.#emulator;
    const frame = this.#frames++;
    for (let y = 0; y < rows; y++) {
      const line = buffer.active.getLine(buffer.active.baseY + y);
      const markup = line ? drawRow(line, this.#paper) : "";
      const previous = this.#appearances.findLast((each) => each.y === y);
      if (previous?.markup === markup) previous.until++;
      else this.#appearances.push({ markup, y, from: frame, until: frame + 1 });
    }
  }

  toSvg(title: string, frameMs: number): string {
    const width = this.#emulator.cols * CELL.width + 2 * MARGIN;
    const height = this.#emulator.rows * CELL.height + 2 * MARGIN;
    const shown = this.#appearances.filter(({ markup }) => markup);
    const distinct = [...new Set(shown.map(({ markup }) => markup))];
    const share = (frame: number): number => Number((frame / this.#frames).toFixed(4));
    const uses = shown.map(({ markup, y, from, until }) => {
      const timing = `keyTimes="0;${share(from)};${share(until)}" dur="${this.#frames * frameMs}ms"`;
      // A viewer that does not animate shows the last frame.
      const still = until === this.#frames ? "" : ' opacity="0"';
      const animation = `<animate attributeName="opacity" values="0;1;0" calcMode="discrete" ${timing} repeatCount="indefinite"/>`;
      return `<use href="#r${distinct.indexOf(markup)}" x="${MARGIN}" y="${MARGIN + y * CELL.height}"${still}>${animation}</use>`;
    });
    return [
      `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
      `<title>${Bun.escapeHTML(title)}</title>`,
      `<style>text{font:15px "DejaVu Sans Mono",Menlo,Consolas,monospace;white-space:pre}</style>`,
      `<rect width="100%" height="100%" rx="8" fill="${this.#paper.background}"/>`,
      `<defs>${distinct.map((markup, index) => `<g id="r${index}">${markup}</g>`).join("\n")}</defs>`,
      ...uses,
      "</svg>\n",
    ].join("\n");
  }
}

function drawRow(line: IBufferLine, paper: Paper): string {
  const runs = runsOf(line, paper);
  const fills = runs
    .filter(({ background }) => background !== paper.background)
    .map(({ x, columns, background }) => {
      const size = `width="${columns * CELL.width}" height="${CELL.height}"`;
      return `<rect x="${x * CELL.width}" ${size} fill="${background}" shape-rendering="crispEdges"/>`;
    });
  return [...fills, ...runs.filter(({ text }) => text.trim()).map(drawText)].join("");
}

/** `textLength` keeps the columns aligned in whichever font the reader has. */
function drawText({ x, columns, text, style }: Run): string {
  const trimmed = text.trimEnd();
  const length = (columns - (text.length - trimmed.length)) * CELL.width;
  return `<text x="${x * CELL.width}" y="${BASELINE}" textLength="${length}" style="${style}">${Bun.escapeHTML(trimmed)}</text>`;
}

function runsOf(line: IBufferLine, paper: Paper): Run[] {
  const runs: Run[] = [];
  for (let x = 0; x < line.length; x++) {
    const cell = line.getCell(x);
    if (!cell || cell.getWidth() === 0) continue;
    const { foreground, background } = colorsOf(cell, paper);
    const style = [`fill:${foreground}`, ...fontStylesOf(cell)].join(";");
    const run = { x, columns: cell.getWidth(), text: cell.getChars() || " ", style, background };
    const last = runs.at(-1);
    if (last?.style === style && last.background === background) {
      last.columns += run.columns;
      last.text += run.text;
    } else runs.push(run);
  }
  return runs;
}
