// Every event by name: what a handler is given, and what it may return.

import type { Model, ThinkingLevel } from "../../../providers/model.ts";
import type { FileChangeSet } from "../../../tools/files/writer.ts";
import type { BashOperations } from "../../../tools/shell/operations.ts";
import type { ToolInput, ToolKind, ToolResult } from "../../../tools/tool.ts";
import type { CallIdentity } from "../../agent/output-events.ts";
import type { BashResult } from "../../session/messages.ts";
import type { ExtensionContext } from "./context.ts";
import type { RunPayloads, RunResults } from "./events/run.ts";
import type { SessionPayloads, SessionResults } from "./events/session.ts";
import type { Dialogs } from "./ui.ts";

type Outcome = Omit<ToolResult, "terminate">;
type CheckedCall = CallIdentity & { input: ToolInput; kind: ToolKind; readOnly: boolean; paths: readonly string[] };

export interface UiPrompt {
  reason: "ui_prompt";
  kind: keyof Dialogs | "custom";
  title?: string;
}

interface Payloads extends SessionPayloads, RunPayloads {
  tool_execution_start: CallIdentity & { args: ToolInput };
  /** `input` may be changed in place, and is not checked again. An edit raises this once for each of its files. */
  tool_call: CheckedCall & {
    /** The tool that really runs, where the call is raised again under another name: a `search` as `grep`. */
    aliasOf?: string;
  };
  /** The guards have let the call through, and it runs as soon as the handlers return. */
  before_tool_run: CheckedCall;
  tool_execution_update: CallIdentity & { args: ToolInput; partialResult: ToolResult };
  tool_result: CallIdentity & Outcome & { input: ToolInput; isError: boolean };
  tool_execution_end: CallIdentity & { result: ToolResult; isError: boolean };
  /** The writer is about to make these changes, and has touched nothing yet. */
  before_file_change: FileChangeSet;
  /** They have all been made. */
  file_change: FileChangeSet;
  user_bash: { command: string; excludeFromContext: boolean; cwd: string };

  model_select: { model: Model; previousModel: Model | undefined; source: "set" | "cycle" | "restore" | "fallback" };
  thinking_level_select: { level: ThinkingLevel; previousLevel: ThinkingLevel };
  /** Change them in place; null deletes one. */
  before_provider_headers: { headers: Record<string, string | null> };
  before_provider_request: { payload: unknown };
  after_provider_response: { status: number; headers: Record<string, string> };
  provider_stream_event: { provider: string; api: string; model: string; data: unknown };

  /** The agent is waiting for the user's answer to an extension's dialog. */
  ui_prompt_start: UiPrompt;
  ui_prompt_end: UiPrompt;
}

interface Results extends SessionResults, RunResults {
  /** The first block stops the call, and so does a handler that throws. */
  tool_call: { block?: boolean; reason?: string; terminate?: boolean };
  before_file_change: { block?: boolean; reason?: string };
  tool_result: Partial<Outcome>;
  /** Where to run the command, or its result. */
  user_bash: { operations?: BashOperations; result?: BashResult };
  /** Anything but undefined replaces the payload. */
  before_provider_request: unknown;
}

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
