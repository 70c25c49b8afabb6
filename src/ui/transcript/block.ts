import { plural } from "../../platform/plural.ts";
import type { Line } from "../../render/text/line.ts";
import type { MarkdownSurface } from "../../runtime/extensions/api/renderers.ts";
import type { CellSize, Picture } from "../terminal/pictures.ts";
import type { ViewContext } from "../widgets/view-context.ts";
import type { Renderers } from "./renderers.ts";

export interface Row extends Line {
  /** Set on a row that is left blank for a picture: which of the picture's rows it is. */
  readonly strip?: { picture: Picture; row: number };
}

/** One key opens or closes every fold of a kind. */
export type FoldKind = "details" | "thinking";

/** One item of the transcript. It is laid out only when it comes into view. */
export interface Block {
  /** Its rows, starting with an empty one if that sets it off from the block above. */
  layOut(width: number, isOpen: boolean): readonly Row[];
  /** A guess that costs nothing, for the scrollbar to go by until the block has been seen. */
  readonly estimatedRows: number;
  /** Its unstyled source, folded parts included, by which a search skips the blocks that cannot match. */
  searchText(): string;
  readonly fold?: FoldKind | undefined;
  readonly isPrompt?: boolean;
  /** Laid out again, once, for every frame in which it shows. */
  readonly isVolatile?: boolean;
  /** Told once, when it is added, what stands above it. */
  placeAfter?(above: Block): void;
  /** Drops what it keeps for drawing: it is far out of view, or the width or the theme has changed. */
  release?(): void;
}

/** The transcript, as its blocks see it. */
export interface BlockContext {
  readonly view: ViewContext & { readonly cwd: string };
  readonly renderers: Renderers | undefined;
  readonly toolsExpanded: boolean;
  readonly hiddenThinkingLabel: string | undefined;
  readonly cellSize: CellSize;
  add(block: Block): void;
  redraw(block: Block): void;
}

/** A finished message's text as extensions would have it shown. */
export function transformed(context: BlockContext, text: string, surface: MarkdownSurface, width: number): string {
  const transform = context.renderers?.forMarkdown(surface);
  return transform?.(text, { messageType: surface, isStreaming: false, availableWidth: width }) ?? text;
}

/** The row that stands for folded lines. */
export function foldHint({ theme, keys }: ViewContext, count: number, where: "more" | "earlier"): Line {
  const parts = [`… ${plural(count, `${where} line`)}`, keys.text("app.tools.expand")];
  return { text: theme.fg("dim", parts.filter(Boolean).join(" · ")), ornament: true };
}

/** The cells before a block's text, in which its mark stands. */
export const GUTTER = "  ";

const TYPICAL_ROW_LENGTH = 40;

export function estimateRows(text: string): number {
  return 2 + Math.floor(text.length / TYPICAL_ROW_LENGTH);
}
