import { MarkdownLayout } from "../../../render/markdown/markdown.ts";
import { sanitizeLine } from "../../../render/sanitize.ts";
import { BLANK_LINE } from "../../../render/text/line.ts";
import { type Block, type BlockContext, estimateRows, GUTTER, type Row } from "../block.ts";

/** Markdown that may still be arriving: a model's answer, or its thinking. */
export class ProseBlock implements Block {
  readonly fold: "thinking" | undefined;
  private layout: MarkdownLayout | undefined;
  /** What `layout` has yet to be given. */
  private unseen = "";
  /** What `layout` has been given, where an extension transforms the text. */
  private transformed = "";
  private isStreaming = false;

  constructor(
    private readonly context: BlockContext,
    kind: "text" | "thinking",
    private text = "",
  ) {
    this.fold = kind === "thinking" ? kind : undefined;
  }

  get estimatedRows(): number {
    return estimateRows(this.text);
  }

  append(delta: string): void {
    // While some text is unseen, the frame that will show it has been asked for.
    if (this.unseen === "") this.context.redraw(this);
    this.text += delta;
    this.unseen += delta;
    this.isStreaming = true;
  }

  /** Takes the stored text, which an extension may have changed from what was streamed. */
  finish(text: string): void {
    if (text !== this.text) this.release();
    this.text = text;
    this.isStreaming = false;
    this.context.redraw(this);
  }

  searchText(): string {
    return this.text;
  }

  release(): void {
    this.layout = undefined;
  }

  layOut(width: number, isOpen: boolean): readonly Row[] {
    const { view, hiddenThinkingLabel = "Thinking…" } = this.context;
    const prose = (text: string): string =>
      this.fold ? view.theme.fg("thinkingText", view.theme.italic(text)) : view.theme.fg("text", text);
    if (!isOpen) {
      const label = { text: GUTTER + prose(sanitizeLine(hiddenThinkingLabel)), ornament: true };
      return this.text === "" ? [] : [BLANK_LINE, label];
    }
    const unseen = this.takeTransformed(width) ?? (this.layout ? this.unseen : this.text);
    const codeIndent = view.settings().markdown.codeBlockIndent.length;
    this.layout ??= new MarkdownLayout(width, { theme: view.theme, codeIndent, prose }, GUTTER);
    this.unseen = "";
    return this.layout.append(unseen);
  }

  /** What the layout lacks of the text as extensions would have it shown; undefined if none has a say. */
  private takeTransformed(width: number): string | undefined {
    const messageType = this.fold ? "assistant-thinking" : "assistant";
    const transform = this.context.renderers?.forMarkdown(messageType);
    if (!transform) return undefined;
    const availableWidth = width - GUTTER.length;
    const text = transform(this.text, { messageType, isStreaming: this.isStreaming, availableWidth });
    if (!text.startsWith(this.transformed)) this.release();
    const unseen = this.layout ? text.slice(this.transformed.length) : text;
    this.transformed = text;
    return unseen;
  }
}
