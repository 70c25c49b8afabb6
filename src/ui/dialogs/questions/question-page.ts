import { sanitize, sanitizeLine } from "../../../render/sanitize.ts";
import { wrap } from "../../../render/text/wrap.ts";
import {
  CHAT_LABEL,
  CUSTOM_LABEL,
  NEXT_LABEL,
  type Question,
  type QuestionOption,
  type Reply,
} from "../../../tools/ask-user/questions.ts";
import { TextField } from "../../editor/text/text-field.ts";
import type { PointableList } from "../../widgets/pointable.ts";
import { emphasize, GUTTER_WIDTH, INDENT, pointer } from "../../widgets/rows.ts";
import { SelectList } from "../../widgets/select-list.ts";
import type { ViewContext } from "../../widgets/view-context.ts";
import type { DialogInput } from "../dialog.tsx";
import type { Size } from "../panel.tsx";

const FIELD_ROWS = 3;

type Row =
  { kind: "option"; option: QuestionOption } | { kind: "custom" | "chat"; field: TextField } | { kind: "next" };

interface Line {
  text: string;
  /** Of the choice that it is part of. */
  index: number;
}

/** One question's choices, and what the user has done with them. */
export class QuestionPage implements PointableList {
  readonly question: Question;
  reply: Reply | undefined;
  notes = "";
  readonly #context: ViewContext;
  readonly #list: SelectList<Row>;
  readonly #ticked = new Set<QuestionOption>();
  #drawn: { firstRow: number; lines: Line[] } = { firstRow: 0, lines: [] };

  constructor(context: ViewContext, question: Question) {
    this.question = question;
    this.#context = context;
    const field = (placeholder: string): TextField => new TextField(context, { placeholder });
    this.#list = new SelectList<Row>([
      ...question.options.map((option): Row => ({ kind: "option", option })),
      question.multiSelect ? { kind: "next" } : { kind: "custom", field: field(CUSTOM_LABEL) },
      { kind: "chat", field: field(CHAT_LABEL) },
    ]);
  }

  get isTyping(): boolean {
    return this.#field !== undefined;
  }

  get preview(): string | undefined {
    const row = this.#list.selected;
    return row?.kind === "option" ? row.option.preview : undefined;
  }

  /** True if the event settled the question. */
  handleInput(event: DialogInput): boolean {
    const { keys } = this.#context;
    const key = event.type === "key" ? event.key : "";
    if (this.#list.navigate(key, keys)) return false;
    if (keys.matches(key, "tui.select.confirm")) return this.#choose();
    if (this.#field) {
      this.#field.handleInput(event);
      return false;
    }
    const numbered = this.#list.items.findIndex((_, index) => String(index + 1) === key);
    if (numbered >= 0) this.#list.select(numbered);
    const ticks = key === "space" && this.question.multiSelect === true && this.#list.selected?.kind === "option";
    return (numbered >= 0 || ticks) && !this.isTyping && this.#choose();
  }

  /** Where all does not fit, only the selected option is described; where that does not either, the rows scroll. */
  rows({ width, height }: Size, firstRow: number): string[] {
    const draw = (describesAll: boolean): Line[] =>
      this.#list.items.flatMap((row, index) =>
        this.#draw(row, index, describesAll, width).map((text) => ({ text, index })),
      );
    const full = draw(true);
    const lines = full.length <= height ? full : draw(false);
    const start = lines.findIndex(({ index }) => index === this.#list.index);
    const top = Math.max(0, Math.min(start, lines.length - height));
    this.#drawn = { firstRow, lines: lines.slice(top, top + height) };
    return this.#drawn.lines.map(({ text }) => text);
  }

  step(count: number): void {
    this.#list.step(count);
  }

  selectRow(row: number): boolean {
    const line = this.#drawn.lines[row - this.#drawn.firstRow];
    if (line) this.#list.select(line.index);
    return line !== undefined;
  }

  get #field(): TextField | undefined {
    const row = this.#list.selected;
    return row && "field" in row ? row.field : undefined;
  }

  #choose(): boolean {
    const row = this.#list.selected;
    if (row?.kind === "option" && this.question.multiSelect) {
      if (!this.#ticked.delete(row.option)) this.#ticked.add(row.option);
      this.reply = undefined;
      return false;
    }
    this.reply = row && this.#replyOf(row);
    return this.reply !== undefined;
  }

  #replyOf(row: Row): Reply | undefined {
    switch (row.kind) {
      case "option":
        return { kind: "option", option: row.option };
      case "next":
        return { kind: "multi", options: this.question.options.filter((option) => this.#ticked.has(option)) };
      case "custom":
        return row.field.text.trim() === "" ? undefined : { kind: "custom", text: row.field.text.trim() };
      case "chat":
        return { kind: "chat", text: row.field.text.trim() };
    }
  }

  #draw(row: Row, index: number, describesAll: boolean, width: number): string[] {
    const { theme } = this.#context;
    const room = width - 2 * GUTTER_WIDTH - 1;
    const selected = index === this.#list.index;
    const marker = pointer(theme, selected) + theme.fg("dim", `${index + 1}. `);
    const hang = (rows: string[]): string[] => rows.map((text, line) => (line === 0 ? marker : INDENT + INDENT) + text);
    if (row.kind === "next") return hang([emphasize(theme, NEXT_LABEL, selected)]);
    if (row.kind !== "option") {
      row.field.focused = selected;
      return hang(row.field.render(room, FIELD_ROWS).rows);
    }
    const { option } = row;
    const chosen = this.#ticked.has(option) || (this.reply?.kind === "option" && this.reply.option === option);
    const name = emphasize(theme, sanitizeLine(option.label), selected);
    const box = chosen ? theme.fg("success", "■ ") : theme.fg("dim", "□ ");
    const tick = chosen ? theme.fg("success", " ✓") : "";
    const label = wrap(this.question.multiSelect ? box + name : name + tick, room);
    const described = option.description !== "" && (describesAll || selected);
    const description = described ? wrap(theme.fg("muted", sanitize(option.description)), room) : [];
    return hang([...label, ...description]);
  }
}
