import { type InputContent, textOf } from "../../../providers/messages.ts";
import { markdownLines, plainStyle } from "../../../render/markdown/markdown.ts";
import { sanitize, sanitizeLine } from "../../../render/sanitize.ts";
import { BLANK_LINE, type Line, withGutter } from "../../../render/text/line.ts";
import { markTabs } from "../../../render/text/tabs.ts";
import { truncate } from "../../../render/text/width.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import { type Block, type BlockContext, foldHint, GUTTER, type Row, transformed } from "../block.ts";
import type { ExtensionItem, ItemDrawing } from "../renderers.ts";
import { pictureRows, releasePictures } from "./pictures.ts";

/** How much of an extension's message shows while it is folded. A summary shows only its label. */
const FOLDED_LINES = 12;

interface Aside {
  /** Without one there is nothing to show unless an extension draws it. */
  label?: string;
  content?: string | InputContent[];
  /** The content is not Markdown. */
  isLiteral?: boolean;
  /** Unset on a summary. */
  item?: ExtensionItem;
}

/** What is neither the user's nor the model's: a summary, or an extension's message or entry. */
export class AsideBlock implements Block {
  readonly fold = "details";
  private drawing: ItemDrawing | undefined;

  constructor(
    private readonly context: BlockContext,
    private readonly aside: Aside,
  ) {}

  get estimatedRows(): number {
    return this.aside.label === undefined ? 0 : 3;
  }

  /** An extension's component may change by itself, and has no way to say so. */
  get isVolatile(): boolean {
    return this.drawing !== undefined;
  }

  searchText(): string {
    return `${this.aside.label ?? ""}\n${textOf(this.aside.content ?? "")}`;
  }

  release(): void {
    this.drawing?.release();
    this.drawing = undefined;
    releasePictures(this);
  }

  layOut(width: number, isOpen: boolean): readonly Row[] {
    const { context } = this;
    const { label, content = "", item } = this.aside;
    this.drawing ??= item && context.renderers?.forItem(item, () => context.redraw(this));
    const drawn = this.drawing?.draw(isOpen, width);
    if (drawn) return drawn.length === 0 ? [] : [BLANK_LINE, ...drawn];
    if (label === undefined) return [];

    const { theme } = context.view;
    const room = width - GUTTER.length;
    const title = { text: theme.fg("customMessageLabel", truncate(sanitizeLine(label), room)) };
    const rows = [title, ...this.body(textOf(content), room, isOpen), ...pictureRows(context, this, content, room)];
    return [BLANK_LINE, ...withGutter(rows, theme.fg("customMessageLabel", "◆ "))];
  }

  private body(content: string, width: number, isOpen: boolean): Line[] {
    const { view } = this.context;
    const { item, isLiteral } = this.aside;
    const whole = isLiteral ? content : transformed(this.context, content, item ? "custom" : "summary", width);
    const all = whole.trimEnd().split("\n");
    const shown = isOpen ? all : all.slice(0, item ? FOLDED_LINES : 0);
    const text = shown.join("\n");
    const lines =
      isLiteral && text !== ""
        ? wrapLines(view.theme.fg("muted", sanitize(markTabs(text))), width)
        : markdownLines(text, width, plainStyle(view.theme, "customMessageText"));
    return shown.length < all.length ? [...lines, foldHint(view, all.length - shown.length, "more")] : lines;
  }
}
