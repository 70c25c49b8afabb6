// Draws the body that a card describes, folded and unfolded.

import { parseDiff, renderDiff } from "../../../render/code/diff.ts";
import { highlightOnDemand } from "../../../render/code/highlight.ts";
import { sanitize, sanitizeOutput } from "../../../render/sanitize.ts";
import { type Line, withColors, withGutter } from "../../../render/text/line.ts";
import { alignTabs, markTabs } from "../../../render/text/tabs.ts";
import { truncate } from "../../../render/text/width.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import type { Theme } from "../../../render/theme/theme.ts";
import type { CardBody } from "../../../tools/card.ts";
import type { ViewContext } from "../../widgets/view-context.ts";
import { foldHint } from "../block.ts";

/** The room that a card gives its body. */
interface Panel {
  view: ViewContext;
  width: number;
  isOpen: boolean;
}

/** Lines that say what went wrong, in the words of compilers, test runners and shells. */
const EXPLAINS_FAILURE =
  /error|exception|\bfail(ed|ure|s)?\b|fatal|panic|assert|not found|no such|denied|cannot|[✗✖×]|^not ok/i;
/** The first line of a failed assertion, as test runners print it. */
const ASSERTION =
  /^\s*(?:AssertionError|(?:error: )?expect\(|Expected\b|assertion .*failed|Failure\/Error)|^>\s+assert|^E {3}/;
const NAMES_FAILED_TEST = /^\s*(?:[✗✖×●]|not ok|_{3,} |-{3,} |FAIL|\d+\) )/;
const STACK_FRAME = /^\s+at \S/;
const PASSED_TEST = /^\s*(✓|✔|ok\b|\(pass\)|PASS)/;
const FAILURE_LINES = 6;
const CLOSING_LINES = 3;
const ROWS_PER_FAILURE_LINE = 3;
/** One line of a minified file would otherwise fill many screens. */
const FOLDED_ROWS_PER_DIFF_LINE = 6;

export function drawBody(body: CardBody, panel: Panel): Line[] {
  const { theme } = panel.view;
  const plain = (lines: string[]): Line[] => lines.flatMap((line) => fit(theme.fg("toolOutput", line), panel));
  switch (body.type) {
    case "text":
      return folded(linesOf(body.text), body.folded, panel, plain, body.keep);
    case "source": {
      const source = folded(body.lines, body.folded, panel, (lines) => drawSource({ ...body, lines }, panel));
      return [...source, ...folded(linesOf(body.notes ?? ""), 0, panel, plain)];
    }
    case "diff": {
      const longest = panel.isOpen ? Number.POSITIVE_INFINITY : FOLDED_ROWS_PER_DIFF_LINE * panel.width;
      const rows = parseDiff(body.diff).map((row) => ({ ...row, text: truncate(row.text, longest) }));
      return folded(rows, body.folded, panel, (shown) => renderDiff(shown, panel.width, theme, body.path));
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
  const [plus, minus] = [count(/^\+/gm), count(/^-/gm)];
  const parts = [plus && theme.fg("toolDiffAdded", `+${plus}`), minus && theme.fg("toolDiffRemoved", `−${minus}`)];
  return parts.filter(Boolean).join(" ");
}

function linesOf(output: string): string[] {
  const text = alignTabs(sanitizeOutput(output)).trimEnd().replace(/^\n+/, "");
  return text === "" ? [] : text.split("\n");
}

/** Folded, a line takes one row whatever its length. */
function fit(styled: string, { width, isOpen }: Panel): Line[] {
  return isOpen ? wrapLines(styled, width) : [{ text: truncate(styled, width) }];
}

/** Draws the first or last `count` items, and a hint for the rest. */
function folded<Item>(
  items: Item[],
  count: number,
  panel: Panel,
  draw: (shown: Item[]) => Line[],
  keep = "head",
): Line[] {
  const hidden = items.length - count;
  // A hint would take as much room as the one line that it hid.
  if (panel.isOpen || hidden <= 1) return draw(items);
  if (keep === "tail") return [foldHint(panel.view, hidden, "earlier"), ...draw(items.slice(hidden))];
  return [...draw(items.slice(0, count)), foldHint(panel.view, hidden, "more")];
}

/** A file's text, highlighted and numbered. */
function drawSource({ path, lines, numbers }: CardBody & { type: "source" }, panel: Panel): Line[] {
  const { theme } = panel.view;
  const digits = String(numbers[lines.length - 1] ?? 0).length;
  const inner = { ...panel, width: panel.width - digits - 1 };
  const safe = lines.length === 0 ? [] : sanitize(markTabs(lines.join("\n"))).split("\n");
  const highlighted = highlightOnDemand(safe, path, theme);
  return safe.flatMap((line, index) => {
    const rows = withColors(fit(line, inner), () => fit(highlighted(index), inner));
    return withGutter(rows, `${theme.fg("dim", String(numbers[index] ?? "").padStart(digits))} `);
  });
}

/** Folded, the first failed assertion, or else the first lines that name a failure, and then the closing lines. */
export function drawFailure(output: string, panel: Panel): Line[] {
  const { theme } = panel.view;
  const lines = linesOf(output);
  const draw = (line: string): Line[] => {
    const color = lines.length === 1 || explainsFailure(line) ? "error" : "toolOutput";
    const rows = wrapLines(theme.fg(color, line), panel.width);
    return panel.isOpen ? rows : rows.slice(0, ROWS_PER_FAILURE_LINE);
  };
  if (panel.isOpen || lines.length <= FAILURE_LINES + CLOSING_LINES + 1) return lines.flatMap(draw);

  const chosen = chooseFailureLines(lines);
  const hidden = lines.length - chosen.length;
  const gap = { text: theme.fg("dim", "⋮"), ornament: true };
  const rows = chosen.flatMap((index, place) => {
    const skipped = lines.slice((chosen[place - 1] ?? index) + 1, index).some((line) => line.trim() !== "");
    return [...(skipped ? [gap] : []), ...draw(lines[index] ?? "")];
  });
  const onlyTheEnd = chosen[0] !== 0 && !rows.includes(gap);
  return onlyTheEnd
    ? [foldHint(panel.view, hidden, "earlier"), ...rows]
    : [...rows, foldHint(panel.view, hidden, "more")];
}

/** The indexes of the lines to show. */
function chooseFailureLines(lines: string[]): number[] {
  const written = lines.flatMap((text, index) => (text.trim() === "" ? [] : [{ text, index }]));
  const body = written.slice(0, -CLOSING_LINES);
  const first = body.findIndex(({ text }) => ASSERTION.test(text));
  const name = body.slice(0, Math.max(0, first)).findLast(({ text }) => NAMES_FAILED_TEST.test(text));
  const assertion = body.slice(first, first + FAILURE_LINES).filter(({ text }) => !STACK_FRAME.test(text));
  if (first >= 0) return [name ?? [], assertion, written.slice(-CLOSING_LINES)].flat().map(({ index }) => index);

  const telling = body.filter(
    ({ text }, place) => !PASSED_TEST.test(text) && (explainsFailure(text) || explainsFailure(body[place - 1]?.text)),
  );
  const opening = telling.length > 0 ? telling.slice(0, FAILURE_LINES) : body.slice(-FAILURE_LINES);
  return [...opening, ...written.slice(-CLOSING_LINES)].map(({ index }) => index);
}

function explainsFailure(line = ""): boolean {
  return EXPLAINS_FAILURE.test(line) && !PASSED_TEST.test(line);
}
