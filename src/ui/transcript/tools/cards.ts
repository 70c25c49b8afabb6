// Finds the card of a call, and draws the body that the card describes.

import { parseDiff, renderDiff } from "../../../render/code/diff.ts";
import { sanitize } from "../../../render/sanitize.ts";
import type { Line } from "../../../render/text/line.ts";
import { truncate } from "../../../render/text/width.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import type { Theme } from "../../../render/theme/theme.ts";
import { toolCard } from "../../../tools/builtin-tools.ts";
import { type Card, type CardBody, type CardCall, FOLDED_OUTPUT_LINES } from "../../../tools/card.ts";
import { shellCard } from "../../../tools/shell/shell-card.ts";
import { headOf, outputHead, outputTail, type Panel, sourceLines } from "./output.ts";

/** One line of a minified file would otherwise fill many screens. */
const FOLDED_ROWS_PER_DIFF_LINE = 6;

const ownCommandCard = shellCard(20);

export function cardOf(toolName: string): Card {
  return toolName.startsWith("!") ? ownCommandCard : toolCard(toolName);
}

export function bodyOf(card: Card, call: CardCall, isOpen: boolean): CardBody {
  const text = card.isGlance && !isOpen ? "" : call.output;
  return card.body?.(call, isOpen) ?? { type: "text", text, folded: FOLDED_OUTPUT_LINES };
}

export function drawBody(body: CardBody, panel: Panel): Line[] {
  const { theme } = panel.context;
  switch (body.type) {
    case "text":
      return (body.keep === "tail" ? outputTail : outputHead)(body.text, body.folded, panel);
    case "source": {
      const draw = (lines: string[]): Line[] =>
        lines.length === 0 ? [] : sourceLines(body.path, lines, body.numbers.slice(0, lines.length), panel);
      return [...headOf(body.lines, body.folded, panel, draw), ...outputHead(body.notes ?? "", 0, panel)];
    }
    case "diff": {
      const longest = panel.expanded ? Number.POSITIVE_INFINITY : FOLDED_ROWS_PER_DIFF_LINE * panel.width;
      const rows = parseDiff(body.diff).map((row) => ({ ...row, text: truncate(row.text, longest) }));
      return headOf(rows, body.folded, panel, (shown) => renderDiff(shown, panel.width, theme, body.path));
    }
    case "answers":
      return body.answers.flatMap(({ question, answer }) =>
        wrapLines(`${theme.fg("muted", `${sanitize(question)} →`)} ${theme.fg("text", sanitize(answer))}`, panel.width),
      );
  }
}

/** The lines added and removed, for the title of a card whose body is a diff. */
export function diffSize(body: CardBody, theme: Theme): string {
  const count = (sign: RegExp): number => (body.type === "diff" && body.diff.match(sign)?.length) || 0;
  const [added, removed] = [count(/^\+/gm), count(/^-/gm)];
  const parts = [
    added && theme.fg("toolDiffAdded", `+${added}`),
    removed && theme.fg("toolDiffRemoved", `−${removed}`),
  ];
  return parts.filter(Boolean).join(" ");
}
