import { sanitizeStyledRow } from "../../../render/sanitize.ts";
import { BLANK_LINE, withGutter, withMarker } from "../../../render/text/line.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import type { Theme } from "../../../render/theme/theme.ts";
import { type Block, estimateRows, GUTTER, type Row } from "../block.ts";

export type NoticeLevel = "info" | "warning" | "error";

const LOOKS = {
  info: { mark: "· ", token: "muted" },
  warning: { mark: "▲ ", token: "warning" },
  error: { mark: "✗ ", token: "error" },
} as const;

/** The first column of a row, from which the rest hangs when it wraps. */
const LABEL = /^[ -~]{0,32}? {2,}/;

/** A word from the program or an extension. It may carry colours, but nothing else that acts on the terminal. */
export class NoticeBlock implements Block {
  readonly #theme: Theme;
  readonly #level: NoticeLevel;
  readonly #text: string;

  constructor(theme: Theme, level: NoticeLevel, text: string) {
    this.#theme = theme;
    this.#level = level;
    this.#text = String(text).trimEnd().split("\n").map(sanitizeStyledRow).join("\n");
  }

  get estimatedRows(): number {
    return estimateRows(this.#text);
  }

  searchText(): string {
    return this.#text;
  }

  layOut(width: number): readonly Row[] {
    return noticeRows(this.#theme, this.#level, this.#text, width);
  }
}

export function noticeRows(theme: Theme, level: NoticeLevel, text: string, width: number): Row[] {
  const { mark, token } = LOOKS[level] ?? LOOKS.info;
  const room = width - GUTTER.length;
  const isList = text.includes("\n") && !text.includes("\x1b");
  const lines = isList
    ? text.split("\n").flatMap((item) => {
        const label = LABEL.exec(item)?.[0] ?? "";
        return withMarker(
          wrapLines(theme.fg(token, item.slice(label.length)), room - label.length),
          theme.fg(token, label),
        );
      })
    : wrapLines(theme.fg(token, text), room);
  return [BLANK_LINE, ...withGutter(lines, theme.fg(token, mark))];
}
