// pi's output limits, which its extensions quote in their tools' descriptions.

import * as output from "../../../tools/output/truncate.ts";

export const DEFAULT_MAX_LINES = 2_000;
export const DEFAULT_MAX_BYTES = 50 * 1024;

type Truncation = output.Truncation & Required<output.OutputLimits>;

function withDefaults(cut: typeof output.truncateHead): (text: string, limits?: output.OutputLimits) => Truncation {
  return (text, { maxLines = DEFAULT_MAX_LINES, maxBytes = DEFAULT_MAX_BYTES } = {}) => ({
    ...cut(text, { maxLines, maxBytes }),
    maxLines,
    maxBytes,
  });
}

export const truncateHead = withDefaults(output.truncateHead);
export const truncateTail = withDefaults(output.truncateTail);
