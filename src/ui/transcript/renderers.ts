// What the transcript needs in order to let an extension draw an item, in terms of rows alone.

import type { Line } from "../../render/text/line.ts";
import type { MarkdownSurface, MarkdownTransformer } from "../../runtime/extensions/api/renderers.ts";
import type { CustomEntry } from "../../runtime/session/entries.ts";
import type { CustomMessage } from "../../runtime/session/messages.ts";
import type { ToolInput, ToolResult } from "../../tools/tool.ts";

/** A tool call at one moment. Each change makes a new one, so that a renderer can tell by identity. */
export interface ToolCallState {
  readonly id: string;
  readonly name: string;
  readonly args: ToolInput;
  /** `writing` while the model is still sending the arguments. */
  readonly phase: "writing" | "waiting" | "running" | "done";
  /** The output so far, while `running`. */
  readonly result?: ToolResult;
  readonly isError?: boolean;
  readonly durationMs?: number | undefined;
}

export type ExtensionItem = CustomMessage | CustomEntry;

/** Undefined rows ask for the usual drawing. */
export interface ItemDrawing {
  draw(expanded: boolean, width: number): Line[] | undefined;
  /** Drops the components; they are made again by the next `draw`. */
  release(): void;
}

export interface ToolDrawing {
  /** It draws its own frame, and gets the full width. */
  readonly framed: boolean;
  draw(call: ToolCallState, expanded: boolean, width: number): { title?: Line[]; body?: Line[] };
  release(): void;
}

/** Each gives undefined if no extension draws the item. `changed` has the item drawn again. */
export interface Renderers {
  forTool(name: string, changed: () => void): ToolDrawing | undefined;
  forItem(item: ExtensionItem, changed: () => void): ItemDrawing | undefined;
  forMarkdown(surface: MarkdownSurface): MarkdownTransformer | undefined;
}
