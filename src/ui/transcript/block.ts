import type { Line } from "../../render/text/line.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { Settings } from "../../runtime/config/settings.ts";
import type { MarkdownSurface } from "../../runtime/extensions/api/renderers.ts";
import type { Picture } from "../terminal/pictures.ts";
import type { Renderers } from "./renderers.ts";

export interface Row extends Line {
  /** Set on a row that is left blank for a picture: which of the picture's rows it is. */
  readonly strip?: { picture: Picture; row: number };
}

/** One item of the transcript. It is laid out only when it comes into view. */
export interface Block {
  /** Its rows, starting with an empty one if that sets it off from the block above. */
  layOut(width: number): readonly Row[];
  /** A guess that costs nothing, for the scrollbar to go by until the block has been seen. */
  readonly estimatedRows: number;
  /** Its unstyled source, folded parts included, by which a search skips the blocks that cannot match. */
  searchText(): string;
  readonly fold?: Fold;
  readonly isPrompt?: boolean;
  /** Laid out again, once, for every frame in which it shows. */
  readonly isVolatile?: boolean;
  /** Told once, when it is added, what stands above it. */
  placeAfter?(above: Block): void;
  /** Drops what it keeps for drawing: it is far out of view, or the width or the theme has changed. */
  release?(): void;
}

/** Opens or closes every fold of one kind. */
export class FoldGroup {
  #open: boolean;
  /** Folds that were turned one by one since the switch was last thrown. */
  #turned = new WeakSet<Fold>();

  constructor(open: boolean) {
    this.#open = open;
  }

  get open(): boolean {
    return this.#open;
  }

  set open(open: boolean) {
    this.#open = open;
    this.#turned = new WeakSet();
  }

  isOpen(fold: Fold): boolean {
    return this.#open !== this.#turned.has(fold);
  }

  turn(fold: Fold): void {
    if (!this.#turned.delete(fold)) this.#turned.add(fold);
  }
}

export class Fold {
  readonly #switch: FoldGroup;

  constructor(group: FoldGroup) {
    this.#switch = group;
  }

  get isOpen(): boolean {
    return this.#switch.isOpen(this);
  }

  toggle(): void {
    this.#switch.turn(this);
  }
}

/** What the blocks of one transcript share. */
export interface BlockContext {
  readonly theme: Theme;
  readonly cwd: string;
  renderers: Renderers | undefined;
  readonly details: FoldGroup;
  readonly thinking: FoldGroup;
  hiddenThinkingLabel: string | undefined;
  cellSize: { width: number; height: number };
  settings(): Settings;
  /** The key that runs an action, for a hint. */
  keyText(action: string): string;
  changed(block: Block): void;
}

/** A finished message's text as extensions would have it shown. */
export function transformed(
  { renderers }: BlockContext,
  text: string,
  surface: MarkdownSurface,
  width: number,
): string {
  const transform = renderers?.forMarkdown(surface);
  return transform?.(text, { messageType: surface, isStreaming: false, availableWidth: width }) ?? text;
}

/** The cells before a block's text, in which its mark stands. */
export const GUTTER = "  ";

const TYPICAL_ROW_LENGTH = 40;

export function estimateRows(text: string): number {
  return 2 + Math.floor(text.length / TYPICAL_ROW_LENGTH);
}
