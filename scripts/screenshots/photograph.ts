import type { IBufferCell, Terminal } from "@xterm/headless";
import type { Browser } from "playwright-core";
import { CELL, colorsOf, fontStylesOf, MARGIN, type Paper } from "./cells.ts";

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
  const { foreground, background } = colorsOf(cell, paper);
  const style = [`color:${foreground}`, `background:${background}`, ...fontStylesOf(cell)];
  // The inner element is painted above every cell's background, so that a slanted letter is not cut by the next.
  return `<i style="${style.join(";")}"><span style="position:relative">${Bun.escapeHTML(cell.getChars())}</span></i>`;
}
