import type { Access } from "../auth/credentials.ts";
import type { Compat } from "../compat.ts";
import type { Message, ToolDeclaration } from "../messages.ts";
import type { Model } from "../model.ts";
import type { Limits } from "../request/limits.ts";
import type { MessageBuilder } from "../request/message-builder.ts";
import type { RequestSender } from "../request/sender.ts";
import type { StreamOptions } from "../stream.ts";

export interface WireRequest extends Limits {
  model: Model;
  compat: Compat;
  /** The name by which the server knows the model. */
  modelId: string;
  baseUrl: string;
  access: Access;
  systemPrompt: string;
  /** Already through the gate: a wire translates it and repairs nothing. */
  messages: readonly Message[];
  hasImages: boolean;
  tools: readonly ToolDeclaration[];
  /** Leave out strict schemas that are only preferred. */
  avoidStrict: boolean;
  temperature: number | undefined;
  /** The model's own fields for an OpenAI-style body, which outrank ours. */
  samplingParams: Record<string, unknown>;
  cacheRetention: "none" | "short" | "long";
  options: StreamOptions;
  sender: RequestSender;
}

/** Puts one stream's events into the answer. It throws a ProviderError for an event that reports a failure. */
export interface Decoder<Event> {
  accept(event: Event): void;
  /** Called when the stream has ended. */
  finish?(): void;
}

/** One API's format. Credentials, retries, limits and failures are dealt with around it, in the same way for all. */
export interface Wire<Event = unknown> {
  /** The tool call ids that it accepts from other models. */
  toolIdPattern: RegExp;
  open(request: WireRequest): Promise<AsyncIterable<Event>>;
  decoder(builder: MessageBuilder, request: WireRequest): Decoder<Event>;
  /** Closes any connection that outlives a request. */
  close?(): void;
}
