// Finds the card of a call, and draws the body that the card describes.

import { isAbsolute, relative } from "node:path";
import { isJsonObject } from "../../../platform/json-file.ts";
import { abbreviateHome, isInside } from "../../../platform/paths.ts";
import { textOf } from "../../../providers/messages.ts";
import { parseDiff, renderDiff } from "../../../render/code/diff.ts";
import { sanitize } from "../../../render/sanitize.ts";
import type { Line } from "../../../render/text/line.ts";
import { truncate } from "../../../render/text/width.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import type { Theme } from "../../../render/theme/theme.ts";
import { builtinCard } from "../../../tools/builtin-tools.ts";
import { type Card, type CardBody, type CardCall, stringsIn } from "../../../tools/card.ts";
import { shellCard } from "../../../tools/shell/shell-card.ts";
import type { ToolCallState } from "./call-state.ts";
import { headOf, outputHead, outputTail, type Panel, sourceLines } from "./output.ts";

const FOLDED_OUTPUT_LINES = 5;
/** One line of a minified file would otherwise fill many screens. */
const FOLDED_ROWS_PER_DIFF_LINE = 6;

const ownCommandCard = shellCard(20);

/** For any other tool: a lone argument stands for itself, and several are named. */
const generalCard: Card = {
  subject({ args }) {
    const entries = Object.entries(args);
    const lone = entries.length === 1 ? stringsIn(entries[0]?.[1]).join(", ") : "";
    const spell = (value: unknown): string =>
      typeof value === "string" && /^\S+$/.test(value) ? value : JSON.stringify(value);
    return lone || entries.map(([name, value]) => `${name}=${spell(value)}`).join(" ");
  },
};

export function cardOf(toolName: string): Card {
  return toolName.startsWith("!") ? ownCommandCard : (builtinCard(toolName) ?? generalCard);
}

export function cardCallOf({ args, result }: ToolCallState, cwd: string): CardCall {
  return {
    args,
    details: isJsonObject(result?.details) ? result.details : {},
    output: textOf(result?.content ?? []),
    shorten(path) {
      if (!isAbsolute(path)) return path;
      return isInside(cwd, path) ? relative(cwd, path) || "." : abbreviateHome(path);
    },
  };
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
