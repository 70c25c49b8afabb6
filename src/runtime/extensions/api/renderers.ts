// How an extension draws its tools, messages and entries in the transcript. Undefined asks for the usual drawing.

import type { Theme } from "../../../render/theme/theme.ts";
import type { ToolInput, ToolResult } from "../../../tools/tool.ts";
import type { CustomEntry } from "../../session/entries.ts";
import type { CustomMessage } from "../../session/messages.ts";
import type { View } from "./components.ts";

export interface ToolRenderContext<Input = ToolInput> {
  args: Input;
  toolCallId: string;
  /** Belongs to this one call, and is shared by its two renderers. */
  state: Record<string, unknown>;
  /** What this renderer returned last time. */
  lastComponent: View | undefined;
  /** Has the renderers called again. */
  invalidate(): void;
  cwd: string;
  executionStarted: boolean;
  argsComplete: boolean;
  isPartial: boolean;
  expanded: boolean;
  isError: boolean;
  keyHint(action: string, description: string): string;
  keyText(action: string): string;
}

export interface ToolRenderers<Input = ToolInput, Details = unknown> {
  /** `args` may lack fields until `argsComplete`. */
  renderCall?(args: Input, theme: Theme, context: ToolRenderContext<Input>): View | undefined;
  renderResult?(
    result: ToolResult<Details>,
    options: { expanded: boolean; isPartial: boolean },
    theme: Theme,
    context: ToolRenderContext<Input>,
  ): View | undefined;
  /** "self" leaves out the card's frame. */
  renderShell?: "default" | "self";
}

/** Chooses the renderers of any tool. `next` gives what would be used otherwise. */
export type ToolRendererResolver = (
  toolName: string,
  next: () => ToolRenderers | undefined,
) => ToolRenderers | undefined;

type ItemRenderer<Item> = (item: Item, options: { expanded: boolean }, theme: Theme) => View | undefined;

export type MessageRenderer<Details = unknown> = ItemRenderer<CustomMessage<Details>>;
export type EntryRenderer<Data = unknown> = ItemRenderer<CustomEntry<Data>>;

export type MarkdownSurface = "user" | "assistant" | "assistant-thinking" | "custom" | "summary" | "changelog";

export interface MarkdownContext {
  messageType: MarkdownSurface;
  isStreaming: boolean;
  availableWidth: number;
}

/** Changes what is drawn, and never what is stored or sent. */
export type MarkdownTransformer = (markdown: string, context: MarkdownContext) => string;
