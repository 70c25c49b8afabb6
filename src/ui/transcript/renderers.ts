// What the transcript needs in order to let an extension draw an item, in terms of rows alone.

import type { MarkdownSurface, MarkdownTransformer } from "../../runtime/extensions/api/renderers.ts";
import type { CustomEntry } from "../../runtime/session/entries.ts";
import type { CustomMessage } from "../../runtime/session/messages.ts";
import type { ToolCallState } from "./tools/call-state.ts";

/** Undefined rows ask for the usual drawing. */
type Rows = readonly string[] | undefined;

export interface ItemDrawing {
  draw(expanded: boolean, width: number): Rows;
  /** Drops the components; they are made again by the next `draw`. */
  release(): void;
}

export interface ToolDrawing {
  /** It draws its own frame, and gets the full width. */
  readonly framed: boolean;
  drawCall(call: ToolCallState, expanded: boolean, width: number): Rows;
  drawResult(call: ToolCallState, expanded: boolean, width: number): Rows;
  release(): void;
}

/** Each gives undefined if no extension draws the item. `changed` has the item drawn again. */
export interface Renderers {
  forTool(name: string, changed: () => void): ToolDrawing | undefined;
  forMessage(message: CustomMessage, changed: () => void): ItemDrawing | undefined;
  forEntry(entry: CustomEntry, changed: () => void): ItemDrawing | undefined;
  forMarkdown(surface: MarkdownSurface): MarkdownTransformer | undefined;
}
