// `ctx.contextEditor`: what the model is sent, part by part, and the ways to change that.

import type { AgentMessage } from "../../session/messages.ts";

/** Sizes are estimates, scaled so that they add up to the provider's last count. */
export interface PromptPart {
  name: string;
  text: string;
  tokens: number;
}

/** `dropped` leaves a pointer to `history://`. Of a `compacted` message, at most some lines or a summary are left. */
export type MessageState = "sent" | "pinned" | "dropped" | "compacted";

export interface ContextMessage {
  entryId: string;
  /** As it was stored. */
  message: AgentMessage;
  state: MessageState;
  /** What it takes when it is sent. */
  tokens: number;
}

export interface ContextContents {
  /** Of the whole request. */
  tokens: number;
  /** Of the system prompt. */
  sections: PromptPart[];
  tools: PromptPart[];
  /** Of the active branch, oldest first. What an extension has hidden is not among them. */
  messages: ContextMessage[];
}

export interface CompactionPreview {
  tokensBefore: number;
  tokensAfter: number;
  /** What would be left of the older messages, if no model chose the lines. */
  text: string;
}

export interface ContextEditor {
  contents(): ContextContents;
  /** Replaces a message with a pointer. The results of its calls go with it. */
  drop(entryId: string): void;
  /** Brings a message back if it is gone, and keeps it whole through pruning and compaction. */
  pin(entryId: string): void;
  unpin(entryId: string): void;
  /** Changes nothing and asks no model. Undefined if there is nothing to compact. */
  previewCompaction(): Promise<CompactionPreview | undefined>;
}
