// Every event by name: what a handler is given, and what it may return.

import type { ExtensionContext } from "./context.ts";
import type { ModelPayloads, ModelResults } from "./events/model.ts";
import type { RunPayloads, RunResults } from "./events/run.ts";
import type { SessionPayloads, SessionResults } from "./events/session.ts";
import type { ToolPayloads, ToolResults } from "./events/tool.ts";
import type { Dialogs } from "./ui.ts";

export interface UiPrompt {
  reason: "ui_prompt";
  kind: keyof Dialogs | "custom";
  title?: string;
}

interface Payloads extends SessionPayloads, RunPayloads, ToolPayloads, ModelPayloads {
  /** The agent is waiting for the user's answer to an extension's dialog. */
  ui_prompt_start: UiPrompt;
  ui_prompt_end: UiPrompt;
}

interface Results extends SessionResults, RunResults, ToolResults, ModelResults {}

export type EventType = keyof Payloads;

export type ExtensionEvent<Type extends EventType = EventType> = {
  [Each in Type]: { type: Each } & Payloads[Each];
}[Type];

/** An event that only informs ignores what its handlers return. */
export type EventResult<Type extends EventType> = Type extends keyof Results ? Results[Type] : unknown;

// biome-ignore lint/suspicious/noConfusingVoidType: only void lets a handler end without a return statement
type Optional<Result> = Result | undefined | void;

export type EventHandler<Type extends EventType> = (
  event: ExtensionEvent<Type>,
  ctx: ExtensionContext,
) => Optional<EventResult<Type>> | Promise<Optional<EventResult<Type>>>;
