import { APP_NAME, VERSION } from "../../platform/product.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import { textWidth, truncate } from "../../render/text/width.ts";
import type { Theme } from "../../render/theme/theme.ts";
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
  let drawn: { key: string; rows: string[] } | undefined;
  return {
    render(width) {
      const key = `${width} ${content.theme.revision}`;
      if (drawn?.key !== key) drawn = { key, rows: drawHeader(content, width - INDENT.length) };
      return drawn.rows;
    },
  };
}

function drawHeader({ theme, hints, resources }: HeaderContent, width: number): string[] {
  const emblem = width < MIN_WIDTH_FOR_EMBLEM ? [] : EMBLEM.map((row) => `${paintEmblem(row, theme)}  `);
  const indent = textWidth(emblem[0] ?? "");
  const keys = hints
    .filter(({ key }) => key !== "")
    .map(({ key, label }) => `${theme.fg("muted", key)} ${theme.fg("dim", label)}`);
  const beside = [
    `${theme.fg("text", theme.bold(APP_NAME))} ${theme.fg("dim", VERSION)}`,
    ...pack(keys, theme.fg("dim", " · "), Math.min(width - indent, MAX_HINTS_WIDTH)).map(({ text }) => text),
  ];
  const height = Math.max(emblem.length, beside.length);
  const top = Array.from({ length: height }, (_, row) => (emblem[row] ?? " ".repeat(indent)) + (beside[row] ?? ""));
  const loaded = drawResources(resources, theme, width);
  return ["", ...top, ...(loaded.length > 0 ? ["", ...loaded] : [])].map((row) => row && INDENT + truncate(row, width));
}

function paintEmblem(row: string, theme: Theme): string {
  return theme.fg(
    "dim",
    row.replace(/[●∘]/g, (particle) => theme.fg("accent", particle)),
  );
}

function drawResources(resources: HeaderContent["resources"], theme: Theme, width: number): string[] {
  const kinds = resources.filter(({ names }) => names.length > 0);
  const indent = Math.max(0, ...kinds.map(({ label }) => label.length)) + 2;
  return kinds.flatMap(({ label, names }) => {
    const room = width - indent - " and 999 more".length;
    const rows = pack(names.map(sanitizeLine), ", ", room).slice(0, ROWS_PER_RESOURCE);
    const left = names.length - rows.reduce((shown, { count }) => shown + count, 0);
    const closing = left > 0 ? ` and ${left} more` : "";
    return rows.map(({ text }, row) => {
      const ending = row < rows.length - 1 ? "," : closing;
      return theme.fg("dim", (row === 0 ? label : "").padEnd(indent)) + theme.fg("muted", text + ending);
    });
  });
}

/** Fills rows with whole items. */
function pack(items: readonly string[], separator: string, width: number): { text: string; count: number }[] {
  const rows: { text: string; count: number }[] = [];
  for (const item of items) {
    const last = rows.at(-1);
    if (last && textWidth(last.text + separator + item) <= width) {
      last.text += separator + item;
      last.count++;
    } else {
      rows.push({ text: item, count: 1 });
    }
  }
  return rows;
}
