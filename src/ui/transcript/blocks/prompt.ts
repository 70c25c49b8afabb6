import { type InputContent, textOf } from "../../../providers/messages.ts";
import { sanitize } from "../../../render/sanitize.ts";
import { BLANK_LINE, filled, withGutter } from "../../../render/text/line.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import { type Block, type BlockContext, estimateRows, Fold, GUTTER, type Row, transformed } from "../block.ts";
import { foldHint } from "./fold-hint.ts";
import { Pictures } from "./pictures.ts";

const FOLDED_LINES = 12;
const FOLDED_CHARACTERS = 3000;
const SKILL = /^<skill name="([^"\n]+)"[^\n]*>\n.*\n<\/skill>(?:\n\n)?/s;

/** What the user said, shown as it was typed. A long paste is folded, and a skill is shown as its command. */
export class PromptBlock implements Block {
  readonly isPrompt = true;
  readonly fold: Fold;
  readonly #context: BlockContext;
  readonly #content: string | InputContent[];
  #pictures: Pictures | undefined;

  constructor(context: BlockContext, content: string | InputContent[]) {
    this.#context = context;
    this.#content = content;
    this.fold = new Fold(context.details);
  }

  get estimatedRows(): number {
    return Math.min(FOLDED_LINES, estimateRows(this.searchText()));
  }

  searchText(): string {
    return textOf(this.#content);
  }

  release(): void {
    this.#pictures = undefined;
  }

  layOut(width: number): readonly Row[] {
    const { theme, changed } = this.#context;
    const room = width - GUTTER.length;
    const { shown, hiddenLines } = this.#visibleText(room);
    const lines = wrapLines(theme.fg("userMessageText", sanitize(shown)), room - 1);
    if (hiddenLines > 0) lines.push(foldHint(this.#context, hiddenLines, "more"));
    const band = (text: string): string => theme.bg("userMessageBg", text);
    this.#pictures ??= new Pictures(this.#context, () => changed(this));
    return [
      BLANK_LINE,
      ...withGutter(lines, theme.fg("accent", "❯ ")).map((line) => filled(line, width, band)),
      ...withGutter(this.#pictures.layOut(this.#content, room), GUTTER),
    ];
  }

  #visibleText(width: number): { shown: string; hiddenLines: number } {
    const whole = transformed(this.#context, this.searchText(), "user", width).trimEnd();
    if (this.fold.isOpen) return { shown: whole, hiddenLines: 0 };
    const text = whole.replace(SKILL, "/skill:$1 ");
    const shown = text.slice(0, FOLDED_CHARACTERS).split("\n", FOLDED_LINES).join("\n");
    return { shown, hiddenLines: shown === text ? 0 : text.slice(shown.length + 1).split("\n").length };
  }
}
