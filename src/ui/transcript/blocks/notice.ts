import { plural } from "../../../platform/plural.ts";
import { sanitize, sanitizeStyledRow } from "../../../render/sanitize.ts";
import { BLANK_LINE, withGutter, withMarker } from "../../../render/text/line.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import type { Theme } from "../../../render/theme/theme.ts";
import type { NoticeType } from "../../../runtime/extensions/api/ui.ts";
import { type Block, type BlockContext, estimateRows, GUTTER, type Row } from "../block.ts";

const LOOKS = {
  info: { mark: "· ", token: "muted" },
  warning: { mark: "▲ ", token: "warning" },
  error: { mark: "✗ ", token: "error" },
} as const;

/** The first column of a row, from which the rest hangs when it wraps. */
const LABEL = /^[ -~]{0,32}? {2,}/;

/** A word from the program or an extension. It may carry colours, but nothing else that acts on the terminal. */
export class NoticeBlock implements Block {
  protected text: string;

  constructor(
    private readonly theme: Theme,
    protected level: NoticeType,
    text: string,
  ) {
    this.text = String(text).trimEnd().split("\n").map(sanitizeStyledRow).join("\n");
  }

  get estimatedRows(): number {
    return estimateRows(this.text);
  }

  searchText(): string {
    return this.text;
  }

  layOut(width: number): readonly Row[] {
    const { mark, token } = LOOKS[this.level] ?? LOOKS.info;
    const paint = (text: string): string => this.theme.fg(token, text);
    const room = width - GUTTER.length;
    const drawItem = (item: string): Row[] => {
      const label = LABEL.exec(item)?.[0] ?? "";
      return withMarker(wrapLines(paint(item.slice(label.length)), room - label.length), paint(label));
    };
    const isList = this.text.includes("\n") && !this.text.includes("\x1b");
    const lines = isList ? this.text.split("\n").flatMap(drawItem) : wrapLines(paint(this.text), room);
    return this.text === "" ? [] : [BLANK_LINE, ...withGutter(lines, paint(mark))];
  }
}

/** A request that failed. It is an error only while it is the last word: what was tried again is told quietly, and once. */
export class FailureBlock extends NoticeBlock {
  private readonly message = this.text;
  private attempts = 1;

  constructor(
    private readonly context: BlockContext,
    message: string,
  ) {
    super(context.view.theme, "error", sanitize(message));
  }

  /** The request was sent again; `next` is how that failed, if it did. The same failure is left to `next` to tell. */
  retried(next: FailureBlock | undefined): void {
    const alike = next?.message === this.message;
    if (alike) {
      next.attempts = this.attempts + 1;
      next.text += this.context.view.theme.fg("dim", ` · ${plural(next.attempts, "attempt")}`);
    }
    this.level = "info";
    this.text = alike ? "" : `Retried after ${plural(this.attempts, "failure")}: ${this.message}`;
    this.context.redraw(this);
  }
}
