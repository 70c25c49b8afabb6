import { textOf } from "../../../providers/messages.ts";
import { formatCount, formatDuration } from "../../../render/format.ts";
import { sanitizeLine, showControls } from "../../../render/sanitize.ts";
import { BLANK_LINE, type Line, withGutter } from "../../../render/text/line.ts";
import { markTabs } from "../../../render/text/tabs.ts";
import { textWidth, truncate } from "../../../render/text/width.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import { toolCard } from "../../../tools/builtin-tools.ts";
import { type Card, type CardBody, type CardCall, cardCallOf, FOLDED_OUTPUT_LINES } from "../../../tools/card.ts";
import { generalCard } from "../../../tools/general-card.ts";
import { withoutTags } from "../../../tools/hashline/header.ts";
import { shellCard } from "../../../tools/shell/shell-card.ts";
import { type Block, type BlockContext, GUTTER, type Row } from "../block.ts";
import { pictureRows, releasePictures } from "../blocks/pictures.ts";
import type { ToolCallState, ToolDrawing } from "../renderers.ts";
import { diffSize, drawBody, drawFailure } from "./card-body.ts";

const FOLDED_TITLE_ROWS = 3;
/** A call that was quicker than this does not say how long it took. */
const NOTABLE_DURATION_MS = 1000;
/** A streaming call's path is looked for in this much of its arguments. */
const ARGUMENT_PREVIEW = 400;
const PATH_ARGUMENT = /"path"\s*:\s*"([^"\\]*)"/;

/** A refusal is one line: its cause, and then what the model should do. After an empty line may come the tool's schema. */
const REFUSAL = /^((?:Nothing was changed\. )?.*?\.) ([A-Z].*)(?:$|\n\n.*\nArguments: )/;
/** A remedy that names a command, a variable or the settings is one that only the user can apply. */
const FOR_THE_USER = /\s\/[a-z]+\b(?!\/)|\b[A-Z]+_[A-Z_]+\b|\batomic |settings/;

const ownCommandCard = shellCard(20);

/** One tool call: a title row, and below it the output, live while the tool runs. */
export class ToolCard implements Block {
  readonly estimatedRows = 6;
  readonly fold = "details";
  private drawing: ToolDrawing | undefined;
  private above: Block | undefined;
  /** The start of the arguments, and their length so far, while the model is writing them. */
  private written: { start: string; length: number } | undefined;

  constructor(
    private readonly context: BlockContext,
    public call: ToolCallState,
  ) {}

  private get card(): Card {
    return this.call.name.startsWith("!") ? ownCommandCard : toolCard(this.call.name);
  }

  private get shown(): CardCall {
    return cardCallOf(this.call.args, this.call.result, this.context.view.cwd);
  }

  placeAfter(above: Block): void {
    this.above = above;
  }

  update(change: Partial<ToolCallState>): void {
    if (change.name && change.name !== this.call.name) this.drawing = undefined;
    this.call = { ...this.call, ...change };
    this.context.redraw(this);
  }

  receiveArguments(delta: string): void {
    const { start = "", length = 0 } = this.written ?? {};
    this.written = { start: (start + delta).slice(0, ARGUMENT_PREVIEW), length: length + delta.length };
    const path = PATH_ARGUMENT.exec(this.written.start)?.[1];
    this.update({ args: path === undefined ? {} : { path } });
  }

  searchText(): string {
    const { args, output, details } = this.shown;
    const written = Object.values(args).map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
    return [this.call.name, ...written, output, details.diff ?? ""].join("\n");
  }

  release(): void {
    this.drawing?.release();
    // A running call's renderers keep their state; a finished one's may since have been reloaded.
    if (this.call.phase === "done") this.drawing = undefined;
    releasePictures(this);
  }

  layOut(width: number, isOpen: boolean): readonly Row[] {
    const { call, context, above } = this;
    this.drawing ??= context.renderers?.forTool(call.name, () => context.redraw(this));
    const framed = this.drawing?.framed ?? false;
    const room = framed ? width : width - GUTTER.length;
    const { title = this.title(room, isOpen), body = this.body(room, isOpen) } =
      this.drawing?.draw(call, isOpen, room) ?? {};
    const rows = [...title, ...body, ...pictureRows(context, this, call.result?.content ?? [], room)];
    if (rows.length === 0) return [];
    const continuesList = above instanceof ToolCard && above.card.isGlance && this.card.isGlance;
    const closeUp = continuesList && !this.drawing && !context.toolsExpanded;
    return [...(closeUp ? [] : [BLANK_LINE]), ...(framed ? rows : withGutter(rows, this.mark()))];
  }

  /** The shape differs as well as the colour, for those who see none. */
  private mark(): string {
    const { theme } = this.context.view;
    const { phase, isError } = this.call;
    if (phase !== "done") return theme.fg(phase === "running" ? "accent" : "dim", "○ ");
    return isError ? theme.fg("error", "✗ ") : theme.fg("success", "● ");
  }

  private title(width: number, isOpen: boolean): Line[] {
    const { theme } = this.context.view;
    const { name } = this.call;
    const label = theme.fg(name.startsWith("!") ? "bashMode" : "toolTitle", theme.bold(sanitizeLine(name)));
    const subject = this.card.subject(this.shown).trim();
    const shown = isOpen ? subject : subject.slice(0, (FOLDED_TITLE_ROWS + 1) * width);
    const all = wrapLines(`${label} ${theme.fg("text", showControls(markTabs(shown)))}`, width);
    const lines = isOpen ? all : all.slice(0, FOLDED_TITLE_ROWS);

    const notes = this.notes(isOpen).map((note) => note && theme.fg("dim", ` · ${note}`));
    const ending = (lines.length < all.length ? " …" : "") + notes.join("");
    const last = lines.at(-1) ?? BLANK_LINE;
    if (textWidth(last.text + ending) <= width) return lines.with(-1, { ...last, text: last.text + ending });
    return [...lines, { text: truncate(ending.replace(" ", ""), width), ornament: true }];
  }

  private notes(isOpen: boolean): string[] {
    const { card, shown, written } = this;
    const { name, phase, isError, durationMs = 0 } = this.call;
    if (phase === "writing" && written?.length) return [`${formatCount(written.length)} characters so far`];
    if (phase !== "done") return [];
    const outcome = isError ? this.failure(isOpen).outcome : card.outcome?.(shown);
    return [
      outcome ?? diffSize(this.cardBody(false), this.context.view.theme),
      name === "!!" ? "not sent to the model" : "",
      durationMs >= NOTABLE_DURATION_MS ? formatDuration(durationMs) : "",
    ];
  }

  private failure(isOpen: boolean): { outcome: string; output: string } {
    const { card, shown } = this;
    const { outcome = "", output } = card.failure?.(shown, isOpen) ?? { output: shown.output };
    // Only our own refusals are known to start with their cause. A server's error may start "Request failed."
    const isOurs = card !== generalCard || output.includes("\nArguments: ");
    return { outcome, output: isOurs && !isOpen && !outcome ? withoutRemedy(output) : output };
  }

  private cardBody(isOpen: boolean): CardBody {
    const { card, shown } = this;
    const text = card.isGlance && !isOpen ? "" : shown.output;
    return card.body?.(shown, isOpen) ?? { type: "text", text, folded: FOLDED_OUTPUT_LINES };
  }

  private body(width: number, isOpen: boolean): Line[] {
    const { call } = this;
    const { view } = this.context;
    const bar = view.theme.fg("borderMuted", "│ ");
    const panel = { view, width: width - textWidth(bar), isOpen };
    if (call.isError) return withGutter(drawFailure(this.failure(isOpen).output, panel), bar, bar);
    const body = this.cardBody(isOpen);
    // A diff or a listing stands for the result's first block only. Extensions add others, such as new errors.
    const added = body.type === "text" ? "" : textOf(call.result?.content.slice(1) ?? []);
    return withGutter([...drawBody(body, panel), ...drawFailure(withoutTags(added), panel)], bar, bar);
  }
}

function withoutRemedy(refusal: string): string {
  const [, cause, remedy = ""] = REFUSAL.exec(refusal) ?? [];
  return cause && !FOR_THE_USER.test(remedy) ? `${cause} …` : refusal;
}
