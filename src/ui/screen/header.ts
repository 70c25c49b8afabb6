import { Memo } from "../../platform/memo.ts";
import { APP_NAME, VERSION } from "../../platform/product.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import { textWidth, truncate } from "../../render/text/width.ts";
import type { Theme } from "../../render/theme/theme.ts";
import { hintRows, pack } from "../widgets/rows.ts";
import type { View } from "./view.ts";

export interface HeaderContent {
  theme: Theme;
  hints: readonly { key: string; label: string }[];
  /** What was loaded, by kind. */
  resources: readonly { label: string; names: readonly string[] }[];
}

/** A nucleus inside its orbit. */
const EMBLEM = ["╭───∘", "│ ● │", "╰───╯"];
const INDENT = "  ";
const MIN_WIDTH_FOR_EMBLEM = 40;
const MAX_HINTS_WIDTH = 50;
const ROWS_PER_RESOURCE = 2;

export function startupHeader(content: HeaderContent): View {
  const drawn = new Memo<string[]>();
  const draw = (width: number): string[] => drawHeader(content, width - INDENT.length);
  return { render: (width) => drawn.get([width, content.theme.revision], () => draw(width)) };
}

function drawHeader({ theme, hints, resources }: HeaderContent, width: number): string[] {
  const paint = (row: string): string => row.replace(/[●∘]/g, (particle) => theme.fg("accent", particle));
  const emblem = width < MIN_WIDTH_FOR_EMBLEM ? [] : EMBLEM.map((row) => `${theme.fg("dim", paint(row))}  `);
  const indent = textWidth(emblem[0] ?? "");
  const keys = hints.map(({ key, label }) => [key, label] as const);
  const beside = [
    `${theme.fg("text", theme.bold(APP_NAME))} ${theme.fg("dim", VERSION)}`,
    ...hintRows(theme, keys, Math.min(width - indent, MAX_HINTS_WIDTH)),
  ];
  const height = Math.max(emblem.length, beside.length);
  const top = Array.from({ length: height }, (_, row) => (emblem[row] ?? " ".repeat(indent)) + (beside[row] ?? ""));
  const loaded = drawResources(resources, theme, width);
  return ["", ...top, ...(loaded.length > 0 ? ["", ...loaded] : [])].map((row) => row && INDENT + truncate(row, width));
}

function drawResources(resources: HeaderContent["resources"], theme: Theme, width: number): string[] {
  const kinds = resources.filter(({ names }) => names.length > 0);
  const indent = Math.max(0, ...kinds.map(({ label }) => label.length)) + 2;
  return kinds.flatMap(({ label, names }) => {
    const room = width - indent - " and 999 more".length;
    const rows = pack(names.map(sanitizeLine), ", ", room).slice(0, ROWS_PER_RESOURCE);
    const left = names.length - rows.flat().length;
    const closing = left > 0 ? ` and ${left} more` : "";
    return rows.map((shown, row) => {
      const ending = row < rows.length - 1 ? "," : closing;
      return theme.fg("dim", (row === 0 ? label : "").padEnd(indent)) + theme.fg("muted", shown.join(", ") + ending);
    });
  });
}
