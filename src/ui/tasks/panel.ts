import { truncate } from "../../render/text/width.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { ExtensionContext } from "../../runtime/extensions/api/context.ts";
import { live, REFRESH_MS } from "./live.ts";
import { drawRows, plainRow, type WorkRow } from "./rows.ts";

const MAX_ROWS = 5;
const PLACEMENT = { placement: "belowEditor" } as const;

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
  signal.addEventListener("abort", () => ui.setWidget(panel.key));
  if (ctx.mode !== "tui") return mirrorAsLines(ctx, panel, signal);
  ui.setWidget(
    panel.key,
    (tui, theme) =>
      live(tui, { render: (width) => draw(panel, Math.max(1, width - 2), theme).map((row) => ` ${row}`) }),
    PLACEMENT,
  );
}

function draw(panel: WorkPanel, width: number, theme: Theme): string[] {
  const rows = panel.rows();
  const more = rows.length > MAX_ROWS ? `${rows.length - MAX_ROWS} more · ` : "";
  const hint = theme.fg("dim", truncate(`  ${more}${panel.hint}`, width));
  return rows.length > 0 ? [...drawRows(rows.slice(0, MAX_ROWS), width, theme), hint] : [];
}

function mirrorAsLines({ ui }: ExtensionContext, panel: WorkPanel, signal: AbortSignal): void {
  let shown: string[] = [];
  const timer = setInterval(() => {
    const lines = panel.rows().map(plainRow);
    if (!Bun.deepEquals(lines, shown)) ui.setWidget(panel.key, lines, PLACEMENT);
    shown = lines;
  }, REFRESH_MS).unref();
  signal.addEventListener("abort", () => clearInterval(timer));
}
