// How a terminal cell looks, in CSS terms.

import type { IBufferCell } from "@xterm/headless";
import { toRgb } from "../../src/render/theme/color.ts";

export interface Paper {
  foreground: string;
  background: string;
}

export const PAPERS = {
  dark: { foreground: "#d9dbe5", background: "#16171d" },
  light: { foreground: "#2b2a35", background: "#fcfbf9" },
} satisfies Record<string, Paper>;

export const CELL = { width: 9, height: 18 };
export const MARGIN = 14;

export function colorsOf(cell: IBufferCell, paper: Paper): Paper {
  const foreground = cell.isFgDefault() ? paper.foreground : cssColor(cell.getFgColor(), cell.isFgRGB());
  const background = cell.isBgDefault() ? paper.background : cssColor(cell.getBgColor(), cell.isBgRGB());
  return cell.isInverse() ? { foreground: background, background: foreground } : { foreground, background };
}

export function fontStylesOf(cell: IBufferCell): string[] {
  return [
    cell.isBold() && "font-weight:bold",
    cell.isItalic() && "font-style:italic",
    cell.isUnderline() && "text-decoration:underline",
    cell.isStrikethrough() && "text-decoration:line-through",
  ].filter((style) => typeof style === "string");
}

function cssColor(value: number, isRgb: boolean): string {
  return isRgb
    ? `#${value.toString(16).padStart(6, "0")}`
    : `${Bun.color(toRgb({ kind: "indexed", index: value }), "hex")}`;
}
