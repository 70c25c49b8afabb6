// A PDF has no struck-out text, only text and lines drawn over it. Without this, a price cut from 20 to 15 reads 2015.

import { type getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { marked } from "./markdown.ts";

export type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;
export type TextItem = Extract<Awaited<ReturnType<Page["getTextContent"]>>["items"][number], { str: string }>;

type Box = [left: number, bottom: number, right: number, top: number];

const THICKEST_LINE = 2;
/** In thousandths of the font's size, for a character that was not drawn, such as most spaces. */
const USUAL_WIDTH = 300;

/** Returns a function that gives an item's text, with what is struck out marked. */
export async function strikeMarker(page: Page, items: readonly TextItem[]): Promise<(item: TextItem) => string> {
  const { lines, widths } = await drawingOf(page);
  // A line that runs on past the text, such as a chart's grid, strikes nothing out.
  const strikes = lines.filter((line) =>
    [line[0], line[2]].every((x) => items.some((item) => crosses(line, item) && isNear(x, item))),
  );
  return (item) => {
    const own = strikes.filter((line) => crosses(line, item));
    if (own.length === 0) return item.str;
    const widthOf = (character: string): number => widths.get(item.fontName + character) ?? USUAL_WIDTH;
    const scale = item.width / [...item.str].reduce((sum, character) => sum + widthOf(character), 0);
    let x = item.transform[4];
    const runs: { text: string; isStruck: boolean }[] = [];
    for (const character of item.str) {
      const middle = x + (widthOf(character) * scale) / 2;
      x += widthOf(character) * scale;
      const isStruck = own.some(([left, , right]) => left <= middle && middle <= right);
      const last = runs.at(-1);
      if (last?.isStruck === isStruck) last.text += character;
      else runs.push({ text: character, isStruck });
    }
    return runs.map(({ text, isStruck }) => marked(text, isStruck ? "strike" : undefined)).join("");
  };
}

/** Whether a line is at the height of the middle of the small letters. */
function crosses([, bottom, , top]: Box, { transform, height }: TextItem): boolean {
  const rise = ((bottom + top) / 2 - transform[5]) / height;
  return transform[1] === 0 && rise > 0.15 && rise < 0.5;
}

function isNear(x: number, { transform, width, height }: TextItem): boolean {
  return x > transform[4] - height / 2 && x < transform[4] + width + height / 2;
}

/** The page's level lines, and the width of each character that it draws, by font name and character. */
async function drawingOf(page: Page): Promise<{ lines: Box[]; widths: Map<string, number> }> {
  const { OPS, Util, AnnotationMode } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const lines: Box[] = [];
  const widths = new Map<string, number>();
  let state = { matrix: [1, 0, 0, 1, 0, 0], font: "" };
  const saved: (typeof state)[] = [];
  for (const [index, operator] of fnArray.entries()) {
    const args = argsArray[index];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push({ ...state });
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) state = saved.pop() ?? state;
    if (operator === OPS.transform) state.matrix = Util.transform(state.matrix, args);
    if (operator === OPS.paintFormXObjectBegin && args[0]) state.matrix = Util.transform(state.matrix, args[0]);
    if (operator === OPS.setFont) state.font = args[0];
    if (operator === OPS.showText) {
      for (const glyph of args[0]) if (glyph.unicode) widths.set(state.font + glyph.unicode, glyph.width);
    }
    if (operator === OPS.constructPath && args[0] !== OPS.endPath && args[2]) {
      const box: Box = [Infinity, Infinity, -Infinity, -Infinity];
      Util.axialAlignedBoundingBox(args[2], state.matrix, box);
      if (box[3] - box[1] < THICKEST_LINE && box[2] - box[0] > THICKEST_LINE) lines.push(box);
    }
  }
  page.cleanup();
  return { lines, widths };
}
