import { truncate } from "../../render/text/width.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { ViewFactory } from "../../runtime/extensions/api/components.ts";
import type { ExtensionContext } from "../../runtime/extensions/api/context.ts";
import { drawRow, nameColumn, plainRow, REFRESH_MS, type WorkRow } from "./rows.ts";

const MAX_ROWS = 5;
const PLACEMENT = { placement: "belowEditor" } as const;
const WIDGET_KEY = "work";

/** The terminal shows the rows of all panels as one list. */
const panels = new Set<WorkPanel>();

export interface WorkPanel {
  key: string;
  /** The most pressing first, since only a few are shown. */
  rows(): WorkRow[];
  /** Says how to see more. */
  hint: string;
}

/** Keeps a live list below the editor until `signal` aborts. */
export async function showPanel(ctx: ExtensionContext, panel: WorkPanel, signal: AbortSignal): Promise<void> {
  if (signal.aborted || !ctx.hasUI) return;
  const { ui } = ctx;
  if (ctx.mode !== "tui") return mirrorAsLines(ctx, panel, signal);
  panels.add(panel);
  signal.addEventListener("abort", () => {
    panels.delete(panel);
    if (panels.size === 0) ui.setWidget(WIDGET_KEY);
  });
  const view: ViewFactory = (tui, theme) => {
    const timer = setInterval(() => tui.requestRender(), REFRESH_MS).unref();
    return {
      render: (width) => draw(Math.max(1, width - 2), theme).map((row) => ` ${row}`),
      dispose: () => clearInterval(timer),
    };
  };
  ui.setWidget(WIDGET_KEY, view, { ...PLACEMENT, editorOnly: true });
}

function draw(width: number, theme: Theme): string[] {
  const all = [...panels].flatMap((panel) => panel.rows());
  const rows = [...all.filter(({ state }) => state === "asking"), ...all.filter(({ state }) => state !== "asking")];
  const more = rows.length > MAX_ROWS ? [`${rows.length - MAX_ROWS} more`] : [];
  const hint = theme.fg("dim", truncate(`  ${[...more, ...[...panels].map(({ hint }) => hint)].join(" · ")}`, width));
  const shown = rows.slice(0, MAX_ROWS);
  return rows.length > 0 ? [...shown.map((row) => drawRow(row, nameColumn(shown), width, theme)), hint] : [];
}

function mirrorAsLines({ ui }: ExtensionContext, panel: WorkPanel, signal: AbortSignal): void {
  let shown: string[] = [];
  const timer = setInterval(() => {
    const lines = panel.rows().map(plainRow);
    if (!Bun.deepEquals(lines, shown)) ui.setWidget(panel.key, lines, PLACEMENT);
    shown = lines;
  }, REFRESH_MS).unref();
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    ui.setWidget(panel.key);
  });
}
