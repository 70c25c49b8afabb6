import { textOf } from "../../../providers/messages.ts";
import { formatCount, formatDuration } from "../../../render/format.ts";
import { sanitizeLine, showControls } from "../../../render/sanitize.ts";
import { BLANK_LINE, type Line, withGutter } from "../../../render/text/line.ts";
import { textWidth, truncate } from "../../../render/text/width.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import { type CardCall, cardCallOf } from "../../../tools/card.ts";
import { withoutTags } from "../../../tools/hashline/header.ts";
import { type Block, type BlockContext, Fold, GUTTER, type Row } from "../block.ts";
import { Pictures } from "../blocks/pictures.ts";
import type { ToolDrawing } from "../renderers.ts";
import type { ToolCallState } from "./call-state.ts";
import { bodyOf, cardOf, diffSize, drawBody } from "./cards.ts";
import { failureOutput } from "./output.ts";

const FOLDED_TITLE_ROWS = 3;
/** A call that was quicker than this does not say how long it took. */
const NOTABLE_DURATION_MS = 1000;

/** One tool call: a title row, and below it the output, live while the tool runs. */
export class ToolCard implements Block {
  readonly estimatedRows = 6;
  readonly fold: Fold;
  readonly #context: BlockContext;
  #call: ToolCallState;
  #drawing: ToolDrawing | undefined;
  #pictures: Pictures | undefined;
  #continuesList = false;

  constructor(context: BlockContext, call: ToolCallState) {
    this.#context = context;
    this.#call = call;
    this.fold = new Fold(context.details);
  }

  get call(): ToolCallState {
    return this.#call;
  }

  placeAfter(above: Block): void {
    const isGlance = ({ call }: ToolCard): boolean => cardOf(call.name).isGlance ?? false;
    this.#continuesList = above instanceof ToolCard && isGlance(above) && isGlance(this);
  }

  update(change: Partial<ToolCallState>): void {
    if (change.name && change.name !== this.#call.name) this.#drawing = undefined;
    this.#call = { ...this.#call, ...change };
    this.#context.changed(this);
  }

  searchText(): string {
    const { name, args } = this.#call;
    const written = Object.values(args).map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
    const { output, details } = this.#shown();
    return [name, ...written, output, details.diff ?? ""].join("\n");
  }

  release(): void {
    this.#drawing?.release();
    // A running call's renderers keep their state; a finished one's may since have been reloaded.
    if (this.#call.phase === "done") this.#drawing = undefined;
    this.#pictures = undefined;
  }

  layOut(width: number): readonly Row[] {
    const call = this.#call;
    const changed = (): void => this.#context.changed(this);
    this.#drawing ??= this.#context.renderers?.forTool(call.name, changed);
    this.#pictures ??= new Pictures(this.#context, changed);

    const framed = this.#drawing?.framed ?? false;
    const room = framed ? width : width - GUTTER.length;
    const drawn = (rows: readonly string[] | undefined): Line[] | undefined => rows?.map((text) => ({ text }));
    const title = drawn(this.#drawing?.drawCall(call, this.fold.isOpen, room)) ?? this.#title(room);
    const body = drawn(this.#drawing?.drawResult(call, this.fold.isOpen, room)) ?? this.#body(room);
    const rows: Row[] = [...title, ...body, ...this.#pictures.layOut(call.result?.content ?? [], room)];
    if (rows.length === 0) return [];
    const closeUp = this.#continuesList && !this.#drawing && !this.#context.details.open;
    return [...(closeUp ? [] : [BLANK_LINE]), ...(framed ? rows : withGutter(rows, this.#mark()))];
  }

  /** The shape differs as well as the colour, for those who see none. */
  #mark(): string {
    const { theme } = this.#context;
    const { phase, isError } = this.#call;
    if (phase !== "done") return theme.fg(phase === "running" ? "accent" : "dim", "○ ");
    return isError ? theme.fg("error", "✗ ") : theme.fg("success", "● ");
  }

  #title(width: number): Line[] {
    const { theme } = this.#context;
    const { name } = this.#call;
    const label = theme.fg(name.startsWith("!") ? "bashMode" : "toolTitle", theme.bold(sanitizeLine(name)));
    const subject = cardOf(name).subject(this.#shown()).trim();
    const shown = this.fold.isOpen ? subject : subject.slice(0, (FOLDED_TITLE_ROWS + 1) * width);
    const all = wrapLines(`${label} ${theme.fg("text", showControls(shown))}`, width);
    const lines = this.fold.isOpen ? all : all.slice(0, FOLDED_TITLE_ROWS);

    const notes = this.#notes().map((note) => theme.fg("dim", ` · ${note}`));
    const ending = (lines.length < all.length ? " …" : "") + notes.join("");
    const last = lines.at(-1) ?? BLANK_LINE;
    if (textWidth(last.text + ending) <= width) return lines.with(-1, { ...last, text: last.text + ending });
    return [...lines, { text: truncate(ending.replace(" ", ""), width), ornament: true }];
  }

  #notes(): string[] {
    const { name, phase, isError, received = 0, durationMs = 0 } = this.#call;
    if (phase === "writing") return received > 0 ? [`${formatCount(received)} characters so far`] : [];
    if (phase !== "done") return [];
    return [
      isError ? this.#failure().outcome : this.#outcome(),
      name === "!!" ? "not sent to the model" : "",
      durationMs >= NOTABLE_DURATION_MS ? formatDuration(durationMs) : "",
    ].filter(Boolean);
  }

  #shown(): CardCall {
    return cardCallOf(this.#call.args, this.#call.result, this.#context.cwd);
  }

  #outcome(): string {
    const card = cardOf(this.#call.name);
    return card.outcome?.(this.#shown()) ?? diffSize(bodyOf(card, this.#shown(), false), this.#context.theme);
  }

  #failure(): { outcome: string; output: string } {
    const call = this.#shown();
    return cardOf(this.#call.name).failure?.(call, this.fold.isOpen) ?? { outcome: "", output: call.output };
  }

  #body(width: number): Line[] {
    const call = this.#call;
    const bar = this.#context.theme.fg("borderMuted", "│ ");
    const panel = { context: this.#context, width: width - textWidth(bar), expanded: this.fold.isOpen };
    if (call.isError) return withGutter(failureOutput(this.#failure().output, panel), bar, bar);
    const body = bodyOf(cardOf(call.name), this.#shown(), panel.expanded);
    // A diff or a listing stands for the result's first block only. Extensions add others, such as new errors.
    const added = body.type === "text" ? "" : textOf(call.result?.content.slice(1) ?? []);
    return withGutter([...drawBody(body, panel), ...failureOutput(withoutTags(added), panel)], bar, bar);
  }
}
