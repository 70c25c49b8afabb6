import type { IBufferCell, Terminal } from "@xterm/headless";
import type { Browser } from "playwright-core";
import { toHex } from "../../src/render/theme/color.ts";

export interface Paper {
  foreground: string;
  background: string;
}

const CELL = { width: 9, height: 18 };
const MARGIN = 14;

/** Saves what an emulator shows as a PNG. */
export async function photograph(browser: Browser, emulator: Terminal, paper: Paper, path: string): Promise<void> {
  const { cols, rows, buffer } = emulator;
  const cells = Array.from({ length: rows * cols }, (_, index) => {
    const [x, y] = [index % cols, Math.floor(index / cols)];
    const cell = buffer.active.getLine(buffer.active.baseY + y)?.getCell(x);
    return cell ? drawCell(cell, paper) : "<i></i>";
  });
  const viewport = { width: cols * CELL.width + 2 * MARGIN, height: rows * CELL.height + 2 * MARGIN };
  const page = await browser.newPage({ viewport, deviceScaleFactor: cols > 120 ? 1 : 2 });
  await page.setContent(`<style>
    body { margin: ${MARGIN}px; background: ${paper.background}; display: grid; grid: auto-flow ${CELL.height}px / repeat(${cols}, ${CELL.width}px) }
    i { font: normal 15px/${CELL.height}px "DejaVu Sans Mono", monospace; white-space: pre }
  </style>${cells.join("")}`);
  await page.screenshot({ path });
  await page.close();
}

function drawCell(cell: IBufferCell, paper: Paper): string {
  const ink = cell.isFgDefault() ? paper.foreground : cssColor(cell.getFgColor(), cell.isFgRGB());
  const fill = cell.isBgDefault() ? paper.background : cssColor(cell.getBgColor(), cell.isBgRGB());
  const style = [
    cell.isInverse() ? `color:${fill};background:${ink}` : `color:${ink};background:${fill}`,
    cell.isBold() && "font-weight:bold",
    cell.isItalic() && "font-style:italic",
    cell.isUnderline() && "text-decoration:underline",
    cell.isStrikethrough() && "text-decoration:line-through",
  ];
  // The inner element is painted above every cell's background, so that a slanted letter is not cut by the next.
  return `<i style="${style.filter(Boolean).join(";")}"><span style="position:relative">${Bun.escapeHTML(cell.getChars())}</span></i>`;
}

function cssColor(value: number, isRgb: boolean): string {
  return isRgb ? `#${value.toString(16).padStart(6, "0")}` : toHex({ kind: "indexed", index: value });
}
