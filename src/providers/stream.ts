// One request to a model, and the events of its answer.

import type { HistoryGate } from "./gate/repair-history.ts";
import type { AssistantMessage, Message, ToolCall, ToolDeclaration } from "./messages.ts";
import type { Model, ThinkingLevel } from "./model.ts";

export interface ModelContext {
  systemPrompt?: string;
  /** History as it is stored. The gate repairs a copy for the target model. */
  messages: readonly Message[];
  tools?: readonly ToolDeclaration[];
  /** A caller that never changes a message once it is sent may keep one gate, which then repairs only what is new. */
  gate?: HistoryGate;
}

type Transport = "auto" | "sse" | "websocket" | "websocket-cached";

export interface StreamOptions {
  signal?: AbortSignal;
  /** The thinking level; absent means off. */
  reasoning?: ThinkingLevel;
  thinkingBudgets?: Partial<Record<ThinkingLevel, number>>;
  maxTokens?: number;
  temperature?: number;
  /** Routes requests to one prompt cache. */
  sessionId?: string;
  cacheRetention?: "none" | "short" | "long";
  /** Used in place of the provider's own credential. */
  apiKey?: string;
  /** Laid over the provider's; null removes one. */
  headers?: Record<string, string | null>;
  transport?: Transport;
  /** Ends the stream as a retryable failure after this much silence, or six times this without content; 0 turns the limit off. */
  idleTimeoutMs?: number;
  websocketConnectTimeoutMs?: number;
  /** May change the headers in place; null deletes one. */
  onHeaders?(headers: Record<string, string | null>): Promise<void>;
  /** Anything but undefined replaces the request's body. */
  onPayload?(payload: unknown): unknown;
  onResponse?(response: { status: number; headers: Record<string, string> }): void | Promise<void>;
  /** Each event as the provider sent it. */
  onProviderEvent?(data: unknown): void | Promise<void>;
}

/** Why a request failed, in the terms that decide what to do next. */
export type Failure =
  /** `refused` is a part of the history that the server would not take. The next request goes without it. */
  | { kind: "transient"; retryAfterMs?: number; refused?: "thinking" | "image" }
  /** `servedWindow` is the context size that the server says it has. */
  | { kind: "overflow"; servedWindow?: number; refused?: "image" }
  /** The model wrote `text`, a tool call that the server did not recognise as one. */
  | { kind: "unparsed-call"; text: string }
  | { kind: "refusal"; refused?: "image" }
  | { kind: "quota" | "auth" | "aborted" | "invalid" };

/** `partial` is the one message being built: it changes in place as the stream goes on. */
export type ContentEvent = { contentIndex: number; partial: AssistantMessage } & (
  | { type: "text_start" | "thinking_start" }
  | { type: "toolcall_start"; id: string; toolName: string }
  | { type: "text_delta" | "thinking_delta" | "toolcall_delta"; delta: string }
  | { type: "text_end" | "thinking_end"; content: string }
  | { type: "toolcall_end"; toolCall: ToolCall }
);

export type AssistantMessageEvent =
  | { type: "start"; partial: AssistantMessage }
  | ContentEvent
  | { type: "done"; reason: "stop" | "length" | "toolUse"; message: AssistantMessage }
  | { type: "error"; reason: "error" | "aborted"; error: AssistantMessage; failure: Failure };

/** Yields `start` first and exactly one of `done` and `error` last. It never throws and never retries. */
export type StreamFunction = (
  model: Model,
  context: ModelContext,
  options?: StreamOptions,
) => AsyncIterable<AssistantMessageEvent>;

/** A finished answer; `failure` is set when its stop reason is `error` or `aborted`. */
export interface Completion {
  message: AssistantMessage;
  failure?: Failure;
}
