// Turns the names in a selector into lines, and shows an outline where the lines would be too many.

import { UserError } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import { grammarOf } from "../syntax/grammars.ts";
import { type Definition, definitionsNamed, outlineOf } from "../syntax/outline.ts";
import { IMPORTS } from "../syntax/part.ts";
import type { Selector } from "../targets/selector.ts";
import { describeRanges, type LineRange, mergeRanges } from "../text/line-ranges.ts";
import type { RowPage } from "../text/row-page.ts";

const OUTLINE = "outline";
/** About 5,000 tokens. Past it, one more request for the right parts costs less than carrying the whole. */
const FOLD_ABOVE_CHARS = 20_000;
/** An outline with fewer entries would not narrow the next read by much. */
const FEWEST_TO_FOLD = 8;
const MAX_OUTLINE_ROWS = 400;
const MAX_OUTLINE_ROW_CHARS = 100;

interface Text {
  name: string;
  lines: readonly string[];
}

/** Puts any outlines on the page, and returns the selector of the lines that are still to be shown, if there are any. */
export async function selectParts(text: Text, selector: Selector, page: RowPage): Promise<Selector | undefined> {
  const { name, lines } = text;
  const { names = [], ranges = [], raw } = selector;
  const isLarge = ([first, last]: LineRange): boolean =>
    !raw && grammarOf(name) !== undefined && lines.slice(first - 1, last).join("\n").length > FOLD_ABOVE_CHARS;
  if (names.length === 0 && (selector.ranges || !isLarge([1, lines.length]))) return selector;

  const outline = await outlineOf(name, lines);
  const fold = (range: LineRange): boolean => {
    const inside = outline.filter(({ line }) => range[0] <= line && line <= range[1]);
    if (inside.length < FEWEST_TO_FOLD) return false;
    addOutline(inside, lines, page);
    const size = plural(range[1] - range[0] + 1, "line");
    page.note(`[An outline of ${size}. Read parts by name or number, or all with ${name}:${describeRanges([range])}]`);
    return true;
  };
  if (names.length === 0) return fold([1, lines.length]) ? undefined : selector;
  if (outline.length === 0) {
    throw new UserError(`${name} has no definitions or headings that can be named. Search it, or read it by lines.`);
  }

  const found = names.map((wanted) => ({ wanted, definitions: definitionsNamed(outline, wanted) }));
  const missing = found.filter(({ definitions }) => definitions.length === 0).map(({ wanted }) => wanted);
  const unknown = missing.filter((wanted) => wanted !== OUTLINE && wanted !== IMPORTS);
  if (missing.includes(IMPORTS)) page.note("[It has no imports.]");
  if (unknown.length > 0) page.note(`[Nothing is named ${unknown.join(" or ")}. The outline:]`);
  if (unknown.length > 0 || missing.includes(OUTLINE)) addOutline(outline, lines, page);
  const named = found.flatMap(({ definitions }) => definitions.map(({ range }) => range));
  const wanted = mergeRanges([...ranges, ...named.filter((range) => !(isLarge(range) && fold(range)))]);
  return wanted.length > 0 ? { ...selector, ranges: wanted } : undefined;
}

/** A long outline loses its deepest levels first. */
function addOutline(definitions: readonly Definition[], lines: readonly string[], page: RowPage): void {
  const depthOf = ({ parent }: Definition): number => (parent ? depthOf(parent) + 1 : 0);
  const depths = definitions.map(depthOf).sort((a, b) => a - b);
  const tooDeep = Math.max(depths[MAX_OUTLINE_ROWS] ?? Number.POSITIVE_INFINITY, (depths[0] ?? 0) + 1);
  const rows = definitions.filter((definition) => depthOf(definition) < tooDeep).slice(0, MAX_OUTLINE_ROWS);
  for (const definition of rows) {
    const { name, line, range } = definition;
    const heading = name === IMPORTS ? name : (lines[line - 1] ?? "").trim().replace(/ ?[{:]$/, "");
    const place = range[0] === range[1] ? line : describeRanges([range]);
    page.note(`${place} ${" ".repeat(depthOf(definition))}${page.clip(heading, MAX_OUTLINE_ROW_CHARS)}`);
  }
  if (rows.length < definitions.length) page.note(`[${definitions.length - rows.length} more. Search for a name.]`);
}
