import { type InputContent, textOf } from "../../../providers/messages.ts";
import { markdownLines, plainStyle } from "../../../render/markdown/markdown.ts";
import { sanitize, sanitizeLine } from "../../../render/sanitize.ts";
import { BLANK_LINE, type Line, withGutter } from "../../../render/text/line.ts";
import { truncate } from "../../../render/text/width.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import { type Block, type BlockContext, Fold, GUTTER, type Row, transformed } from "../block.ts";
import type { ItemDrawing } from "../renderers.ts";
import { foldHint } from "./fold-hint.ts";
import { Pictures } from "./pictures.ts";

export interface Aside {
  /** Without one there is nothing to show unless an extension draws it. */
  label?: string;
  content: string | InputContent[];
  /** Where its Markdown comes from; `literal` if it is not Markdown. */
  source: "custom" | "summary" | "literal";
  /** How many lines show while it is folded. */
  foldedLines: number;
  drawing?(changed: () => void): ItemDrawing | undefined;
}

/** What is neither the user's nor the model's: a summary, or an extension's message or entry. */
export class AsideBlock implements Block {
  readonly fold: Fold;
  readonly #context: BlockContext;
  readonly #aside: Aside;
  #drawing: ItemDrawing | undefined;
  #pictures: Pictures | undefined;

  constructor(context: BlockContext, aside: Aside) {
    this.#context = context;
    this.#aside = aside;
    this.fold = new Fold(context.details);
  }

  get estimatedRows(): number {
    return this.#aside.label === undefined ? 0 : 3;
  }

  /** An extension's component may change by itself, and has no way to say so. */
  get isVolatile(): boolean {
    return this.#drawing !== undefined;
  }

  searchText(): string {
    return `${this.#aside.label ?? ""}\n${textOf(this.#aside.content)}`;
  }

  release(): void {
    this.#drawing?.release();
    this.#drawing = undefined;
    this.#pictures = undefined;
  }

  layOut(width: number): readonly Row[] {
    const { theme } = this.#context;
    const { label, content, drawing } = this.#aside;
    const changed = (): void => this.#context.changed(this);
    this.#drawing ??= drawing?.(changed);
    const drawn = this.#drawing?.draw(this.fold.isOpen, width);
    if (drawn) return drawn.length === 0 ? [] : [BLANK_LINE, ...drawn.map((text) => ({ text }))];
    if (label === undefined) return [];

    const room = width - GUTTER.length;
    const title = { text: theme.fg("customMessageLabel", truncate(sanitizeLine(label), room)) };
    this.#pictures ??= new Pictures(this.#context, changed);
    const rows: Row[] = [title, ...this.#body(room), ...this.#pictures.layOut(content, room)];
    return [BLANK_LINE, ...withGutter(rows, theme.fg("customMessageLabel", "◆ "))];
  }

  #body(width: number): Line[] {
    const { theme } = this.#context;
    const { content, source, foldedLines } = this.#aside;
    const literal = source === "literal";
    const whole = literal ? textOf(content) : transformed(this.#context, textOf(content), source, width);
    const all = whole.trimEnd().split("\n");
    const shown = this.fold.isOpen ? all : all.slice(0, foldedLines);
    const text = shown.join("\n");
    const prose = (part: string): string => theme.fg("customMessageText", part);
    const lines =
      literal && text !== ""
        ? wrapLines(theme.fg("muted", sanitize(text)), width)
        : markdownLines(text, width, { ...plainStyle(theme), prose });
    return shown.length < all.length ? [...lines, foldHint(this.#context, all.length - shown.length, "more")] : lines;
  }
}
