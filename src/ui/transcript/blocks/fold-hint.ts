import { plural } from "../../../platform/plural.ts";
import type { Line } from "../../../render/text/line.ts";
import type { BlockContext } from "../block.ts";

/** The row that stands for folded lines. */
export function foldHint({ theme, keyText }: BlockContext, count: number, where: "more" | "earlier"): Line {
  const parts = [`… ${plural(count, `${where} line`)}`, keyText("app.tools.expand")];
  return { text: theme.fg("dim", parts.filter(Boolean).join(" · ")), ornament: true };
}
