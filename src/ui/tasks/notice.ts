import { textOf } from "../../providers/messages.ts";
import { sanitize } from "../../render/sanitize.ts";
import { truncate } from "../../render/text/width.ts";
import { wrap } from "../../render/text/wrap.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { MessageRenderer } from "../../runtime/extensions/api/renderers.ts";

/** A message that background work has ended: a few rows while folded, and what the model was told once opened. */
export function noticeRenderer<Details>(
  folded: (details: Details, theme: Theme, width: number) => string[],
): MessageRenderer<Details> {
  return ({ content, details }, { expanded }, theme) => ({
    render: (width) =>
      expanded || !details
        ? wrap(sanitize(textOf(content)), width)
        : folded(details, theme, width).map((row) => truncate(row, width)),
  });
}
