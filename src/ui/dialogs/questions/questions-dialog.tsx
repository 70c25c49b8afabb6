import { Box } from "ink";
import type { ReactNode } from "react";
import { renderMarkdown } from "../../../render/markdown/markdown.ts";
import { sanitize, sanitizeLine } from "../../../render/sanitize.ts";
import type { DialogOptions } from "../../../runtime/extensions/api/ui.ts";
import type { Question, Replies } from "../../../tools/ask-user/questions.ts";
import { emphasize, GUTTER_WIDTH, type Hint, INDENT } from "../../widgets/rows.ts";
import { type Dialog, type DialogContext, type DialogHost, type DialogInput, openDialog } from "../dialog.tsx";
import { Rows, type Size } from "../panel.tsx";
import { TextPane } from "../text-pane.ts";
import { askText } from "../text-prompt.tsx";
import { QuestionPage } from "./question-page.ts";

const NOTE_KEY = "n";
const SIDE_BY_SIDE_WIDTH = 76;
const MAX_CHOICES_WIDTH = 56;

export function askQuestions(
  host: DialogHost,
  questions: readonly Question[],
  options?: DialogOptions,
): Promise<Replies | undefined> {
  return openDialog<Replies>(host, (context) => new QuestionsDialog(context, questions, options), options);
}

class QuestionsDialog implements Dialog {
  readonly #context: DialogContext<Replies>;
  readonly #options: DialogOptions | undefined;
  readonly #pages: QuestionPage[];
  readonly #questionPane: TextPane;
  readonly #previewPane: TextPane;
  #index = 0;

  constructor(context: DialogContext<Replies>, questions: readonly Question[], options: DialogOptions | undefined) {
    this.#context = context;
    this.#options = options;
    this.#pages = questions.map((question) => new QuestionPage(context, question));
    this.#questionPane = new TextPane(context);
    this.#previewPane = new TextPane(context);
  }

  get title(): string {
    return this.#pages.length > 1 ? "Questions" : this.#page?.question.header || "Question";
  }

  get list(): QuestionPage | undefined {
    return this.#page;
  }

  get hints(): Hint[] {
    const { keys } = this.#context;
    const choosing = !this.#page?.isTyping;
    return [
      [keys.text("tui.select.confirm"), "choose"],
      [choosing && this.#page?.question.multiSelect ? "space" : "", "tick"],
      [choosing ? NOTE_KEY : "", "add a note"],
      [this.#pages.length > 1 ? keys.text("tui.input.tab") : "", "next question"],
    ];
  }

  handleInput(event: DialogInput): void {
    const page = this.#page;
    const key = event.type === "key" ? event.key : "";
    if (!page || (page.preview && this.#previewPane.scroll(key)) || this.#questionPane.scroll(key)) return;
    const arrow = page.isTyping ? "" : key;
    if (this.#context.keys.matches(key, "tui.input.tab") || arrow === "right") this.#turn(1);
    else if (key === "shift+tab" || arrow === "left") this.#turn(-1);
    else if (key === NOTE_KEY && !page.isTyping) void this.#editNote(page);
    else if (page.handleInput(event)) this.#advance(page);
  }

  body({ width, height }: Size): ReactNode {
    const page = this.#page;
    if (!page) return null;
    const { theme } = this.#context;
    const tabs = this.#pages.length > 1 && height > 8 ? [INDENT + this.#tabs(), ""] : [];
    const note = page.notes ? `\n${theme.fg("muted", `Your note: ${sanitizeLine(page.notes)}`)}` : "";
    const asked = theme.bold(sanitize(page.question.question)) + note;
    const head = [...tabs, ...this.#questionPane.paragraph(asked, { width, height: Math.floor(height / 3) })];
    return (
      <>
        <Rows rows={head} />
        {this.#choicesAndPreview(page, { width, height: height - head.length }, head.length)}
      </>
    );
  }

  get #page(): QuestionPage | undefined {
    return this.#pages[this.#index];
  }

  #choicesAndPreview(page: QuestionPage, { width, height }: Size, firstRow: number): ReactNode {
    const hasPreviews = page.question.options.some(({ preview }) => preview);
    if (!hasPreviews) return <Rows rows={page.rows({ width, height }, firstRow)} />;
    const beside = width >= SIDE_BY_SIDE_WIDTH;
    const choicesWidth = beside ? Math.min(MAX_CHOICES_WIDTH, Math.floor(width * 0.45)) : width;
    const choices = page.rows({ width: choicesWidth, height: beside ? height : Math.ceil(height / 2) }, firstRow);
    const previewSize = beside ? { width: width - choicesWidth, height } : { width, height: height - choices.length };
    return (
      <Box flexDirection={beside ? "row" : "column"}>
        <Box width={choicesWidth} flexShrink={0}>
          <Rows rows={choices} />
        </Box>
        <Box width={previewSize.width}>
          <Rows rows={this.#previewRows(page, previewSize)} />
        </Box>
      </Box>
    );
  }

  /** As tall as the question's tallest preview, so that the dialog holds still while the user compares them. */
  #previewRows(page: QuestionPage, { width, height }: Size): string[] {
    const { theme } = this.#context;
    const draw = (markdown = ""): string[] => renderMarkdown(markdown, width - GUTTER_WIDTH - 1, theme);
    const tallest = Math.max(...page.question.options.map(({ preview }) => draw(preview).length));
    const caption = theme.fg("dim", page.preview ? "Preview" : "");
    const rows = [caption, ...this.#previewPane.window(draw(page.preview), height - 1)];
    return Array.from({ length: Math.min(height, tallest + 1) }, (_, index) => INDENT + (rows[index] ?? ""));
  }

  #tabs(): string {
    const { theme } = this.#context;
    const tabs = this.#pages.map(({ question, reply }, index) => {
      const name = sanitizeLine(question.header) || String(index + 1);
      const mark = reply ? theme.fg("success", "●") : theme.fg("dim", "○");
      return `${mark} ${index === this.#index ? emphasize(theme, name, true) : theme.fg("muted", name)}`;
    });
    return tabs.join("   ");
  }

  #turn(step: number): void {
    this.#index = (this.#index + step + this.#pages.length) % this.#pages.length;
  }

  #advance(answered: QuestionPage): void {
    const open = this.#pages.findIndex(({ reply }) => !reply);
    if (open >= 0 && answered.reply?.kind !== "chat") {
      const later = this.#pages.findIndex(({ reply }, index) => !reply && index > this.#index);
      this.#index = later >= 0 ? later : open;
    } else {
      this.#context.done(this.#pages.map(({ reply, notes }) => (reply && notes ? { ...reply, notes } : reply)));
    }
  }

  async #editNote(page: QuestionPage): Promise<void> {
    const prompt = { title: "A note to go with your answer", initial: page.notes };
    page.notes = (await askText(this.#context, prompt, this.#options))?.trim() ?? page.notes;
    this.#context.redraw();
  }
}
