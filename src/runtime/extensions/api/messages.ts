// How an extension speaks in the conversation.

import type { InputContent } from "../../../providers/messages.ts";
import type { CustomMessage } from "../../session/messages.ts";

export type CustomMessageDraft<Details = unknown> = Omit<CustomMessage<Details>, "role" | "timestamp">;

export interface SendMessageOptions {
  /** When idle, true starts a run. When busy, false stores the message after the turn without asking for an answer. */
  triggerTurn?: boolean;
  /**
   * When busy: `steer` (the default) delivers it after this turn's tools, `followUp` once the agent would stop, and
   * `interrupt` stops the turn and delivers it at once. `nextTurn` always waits for the user's next prompt.
   */
  deliverAs?: "steer" | "followUp" | "interrupt" | "nextTurn";
  /** Stores and shows the message, but keeps it from the model. */
  excludeFromContext?: boolean;
}

export interface SendUserMessageOptions {
  /** Needed when the agent is busy. */
  deliverAs?: "steer" | "followUp" | "interrupt";
  /** Treats a leading `/name` as a command, skill or template. */
  expandPromptTemplates?: boolean;
}

export type UserContent = string | InputContent[];
