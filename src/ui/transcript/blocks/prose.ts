import { MarkdownLayout, plainStyle } from "../../../render/markdown/markdown.ts";
import { sanitizeLine } from "../../../render/sanitize.ts";
import { BLANK_LINE } from "../../../render/text/line.ts";
import { type Block, type BlockContext, estimateRows, Fold, GUTTER, type Row } from "../block.ts";

/** Markdown that may still be arriving: a model's answer, or its thinking. */
export class ProseBlock implements Block {
  readonly fold: Fold | undefined;
  readonly #context: BlockContext;
  #text: string;
  #layout: MarkdownLayout | undefined;
  /** What `#layout` has yet to be given. */
  #unseen = "";
  #isStreaming = false;
  /** What `#layout` has been given, where an extension transforms the text. */
  #transformed = "";

  constructor(context: BlockContext, kind: "text" | "thinking", text = "") {
    this.#context = context;
    this.#text = text;
    this.fold = kind === "thinking" ? new Fold(context.thinking) : undefined;
  }

  get estimatedRows(): number {
    return estimateRows(this.#text);
  }

  append(delta: string): void {
    this.#text += delta;
    this.#isStreaming = true;
    if (this.#layout) this.#unseen += delta;
    this.#context.changed(this);
  }

  /** Takes the stored text, which an extension may have changed from what was streamed. */
  finish(text: string): void {
    if (text !== this.#text) this.release();
    this.#text = text;
    this.#isStreaming = false;
    this.#context.changed(this);
  }

  searchText(): string {
    return this.#text;
  }

  release(): void {
    this.#layout = undefined;
  }

  layOut(width: number): readonly Row[] {
    if (this.fold && !this.fold.isOpen) return this.#text === "" ? [] : [BLANK_LINE, this.#label()];
    const unseen = this.#takeTransformed(width) ?? (this.#layout ? this.#unseen : this.#text);
    this.#layout ??= this.#startLayout(width);
    this.#unseen = "";
    return this.#layout.append(unseen);
  }

  /** What the layout lacks of the text as extensions would have it shown; undefined if none has a say. */
  #takeTransformed(width: number): string | undefined {
    const messageType = this.fold ? "assistant-thinking" : "assistant";
    const transform = this.#context.renderers?.forMarkdown(messageType);
    if (!transform) return undefined;
    const availableWidth = width - GUTTER.length;
    const text = transform(this.#text, { messageType, isStreaming: this.#isStreaming, availableWidth });
    if (!text.startsWith(this.#transformed)) this.release();
    const unseen = this.#layout ? text.slice(this.#transformed.length) : text;
    this.#transformed = text;
    return unseen;
  }

  #startLayout(width: number): MarkdownLayout {
    const { theme, settings } = this.#context;
    const style = plainStyle(theme, " ".repeat(settings().markdown.codeBlockIndent.length));
    if (!this.fold) return new MarkdownLayout(width, style, GUTTER);
    const prose = (text: string): string => theme.fg("thinkingText", theme.italic(text));
    return new MarkdownLayout(width, { ...style, prose }, GUTTER);
  }

  #label(): Row {
    const { theme, hiddenThinkingLabel = "Thinking…" } = this.#context;
    return { text: GUTTER + theme.fg("thinkingText", theme.italic(sanitizeLine(hiddenThinkingLabel))), ornament: true };
  }
}
