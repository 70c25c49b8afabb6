import { type InputContent, textOf } from "../../../providers/messages.ts";
import { sanitize } from "../../../render/sanitize.ts";
import { BLANK_LINE, filled, withGutter } from "../../../render/text/line.ts";
import { markTabs } from "../../../render/text/tabs.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import { type Block, type BlockContext, estimateRows, foldHint, GUTTER, type Row, transformed } from "../block.ts";
import { pictureRows, releasePictures } from "./pictures.ts";

const FOLDED_LINES = 12;
const FOLDED_CHARACTERS = 3000;
const SKILL = /^<skill name="([^"\n]+)"[^\n]*>\n.*\n<\/skill>(?:\n\n)?/s;

/** What the user said, shown as it was typed. A long paste is folded, and a skill is shown as its command. */
export class PromptBlock implements Block {
  readonly isPrompt = true;
  readonly fold = "details";

  constructor(
    private readonly context: BlockContext,
    private readonly content: string | InputContent[],
  ) {}

  get estimatedRows(): number {
    return Math.min(FOLDED_LINES, estimateRows(this.searchText()));
  }

  searchText(): string {
    return textOf(this.content);
  }

  release(): void {
    releasePictures(this);
  }

  layOut(width: number, isOpen: boolean): readonly Row[] {
    const { view } = this.context;
    const room = width - GUTTER.length;
    const whole = transformed(this.context, this.searchText(), "user", room).trimEnd();
    const text = isOpen ? whole : whole.replace(SKILL, "/skill:$1 ");
    const shown = isOpen ? text : text.slice(0, FOLDED_CHARACTERS).split("\n", FOLDED_LINES).join("\n");
    const lines = wrapLines(view.theme.fg("userMessageText", sanitize(markTabs(shown))), room - 1);
    if (shown !== text) lines.push(foldHint(view, text.slice(shown.length + 1).split("\n").length, "more"));
    const band = (row: string): string => view.theme.bg("userMessageBg", row);
    return [
      BLANK_LINE,
      ...withGutter(lines, view.theme.fg("accent", "❯ ")).map((line) => filled(line, width, band)),
      ...withGutter(pictureRows(this.context, this, this.content, room), GUTTER),
    ];
  }
}
