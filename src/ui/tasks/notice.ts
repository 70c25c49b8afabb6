import { textOf } from "../../providers/messages.ts";
import { sanitize } from "../../render/sanitize.ts";
import { truncate } from "../../render/text/width.ts";
import { wrap } from "../../render/text/wrap.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { MessageRenderer } from "../../runtime/extensions/api/renderers.ts";

/**
 * A message that background work has ended: a few rows while folded, and below them, once opened, the Markdown that
 * `report` makes of what the model was told.
 */
export function noticeRenderer<Details>(
  heading: (details: Details, theme: Theme, width: number, isOpen: boolean) => string[],
  report: (text: string, details: Details) => string,
): MessageRenderer<Details> {
  return ({ content, details }, { expanded }, theme) => ({
    render(width) {
      if (!details) return wrap(sanitize(textOf(content)), width);
      const rows = heading(details, theme, width, expanded).map((row) => truncate(row, width));
      const body = expanded ? markdown().renderMarkdown(report(textOf(content), details), width - 2, theme) : [];
      return [...rows, ...body.map((row) => `  ${row}`)];
    },
  });
}

/** Required, not imported: print mode loads this module, and draws nothing. */
const markdown = (): typeof import("../../render/markdown/markdown.ts") => require("../../render/markdown/markdown.ts");
