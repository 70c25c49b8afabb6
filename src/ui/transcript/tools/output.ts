// The ways in which a tool's output is shown, folded and unfolded.

import { highlightOnDemand } from "../../../render/code/highlight.ts";
import { sanitize, sanitizeOutput } from "../../../render/sanitize.ts";
import { type Line, withGutter } from "../../../render/text/line.ts";
import { truncate } from "../../../render/text/width.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import type { BlockContext } from "../block.ts";
import { foldHint } from "../blocks/fold-hint.ts";

/** The room that a card gives its body. */
export interface Panel {
  context: BlockContext;
  width: number;
  expanded: boolean;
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

function linesOf(output: string): string[] {
  const text = sanitizeOutput(output).trimEnd().replace(/^\n+/, "");
  return text === "" ? [] : text.split("\n");
}

/** Folded, a line takes one row whatever its length. */
function fit(styled: string, { width, expanded }: Panel): Line[] {
  return expanded ? wrapLines(styled, width) : [{ text: truncate(styled, width) }];
}

function plain(lines: string[], panel: Panel): Line[] {
  return lines.flatMap((line) => fit(panel.context.theme.fg("toolOutput", line), panel));
}

/** Draws the first `count` items, and a hint for the rest. */
export function headOf<Item>(items: Item[], count: number, panel: Panel, draw: (shown: Item[]) => Line[]): Line[] {
  // A hint would take as much room as the one line that it hid.
  if (panel.expanded || items.length <= count + 1) return draw(items);
  return [...draw(items.slice(0, count)), foldHint(panel.context, items.length - count, "more")];
}

export function outputHead(output: string, count: number, panel: Panel): Line[] {
  return headOf(linesOf(output), count, panel, (lines) => plain(lines, panel));
}

export function outputTail(output: string, count: number, panel: Panel): Line[] {
  const lines = linesOf(output);
  if (panel.expanded || lines.length <= count + 1) return plain(lines, panel);
  return [foldHint(panel.context, lines.length - count, "earlier"), ...plain(lines.slice(-count), panel)];
}

/** Folded, the first failed assertion, or else the first lines that name a failure, and then the closing lines. */
export function failureOutput(output: string, panel: Panel): Line[] {
  const { theme } = panel.context;
  const lines = linesOf(output);
  const draw = (line: string): Line[] => {
    const rows = wrapLines(
      theme.fg(lines.length === 1 || explainsFailure(line) ? "error" : "toolOutput", line),
      panel.width,
    );
    return panel.expanded ? rows : rows.slice(0, ROWS_PER_FAILURE_LINE);
  };
  if (panel.expanded || lines.length <= FAILURE_LINES + CLOSING_LINES + 1) return lines.flatMap(draw);

  const chosen = chooseFailureLines(lines);
  const hidden = lines.length - chosen.length;
  const gap = { text: theme.fg("dim", "⋮"), ornament: true };
  const rows = chosen.flatMap((index, place) => {
    const skipped = lines.slice((chosen[place - 1] ?? index) + 1, index).some((line) => line.trim() !== "");
    return [...(skipped ? [gap] : []), ...draw(lines[index] ?? "")];
  });
  const onlyTheEnd = chosen[0] !== 0 && !rows.includes(gap);
  return onlyTheEnd
    ? [foldHint(panel.context, hidden, "earlier"), ...rows]
    : [...rows, foldHint(panel.context, hidden, "more")];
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

/** A file's text, highlighted and numbered. */
export function sourceLines(path: string, lines: string[], numbers: number[], panel: Panel): Line[] {
  const { theme } = panel.context;
  const digits = String(numbers.at(-1) ?? 0).length;
  const inner = { ...panel, width: panel.width - digits - 1 };
  const safe = sanitize(lines.join("\n")).split("\n");
  const highlighted = highlightOnDemand(safe, path, theme);
  return safe.flatMap((line, index) => {
    const rows = fit(line, inner).map((row, y) => ({
      ...row,
      colored: () => fit(highlighted(index), inner)[y]?.text ?? row.text,
    }));
    return withGutter(rows, `${theme.fg("dim", String(numbers[index] ?? "").padStart(digits))} `);
  });
}
