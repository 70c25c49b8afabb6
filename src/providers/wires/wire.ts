import type { MessageBuilder } from "../request/message-builder.ts";
import type { WireRequest } from "../request/prepare.ts";

/** Puts one stream's events into the answer. It throws a ProviderError for an event that reports a failure. */
export interface Decoder<Event> {
  accept(event: Event): void;
  /** Called when the stream has ended. */
  finish?(): void;
}

/** One API's format. Credentials, retries, limits and failures are dealt with around it, in the same way for all. */
export interface Wire<Event = unknown> {
  /** The tool call ids that it accepts from other models, if it is stricter than most. */
  toolIdPattern?: RegExp;
  open(request: WireRequest): Promise<AsyncIterable<Event>>;
  decoder(builder: MessageBuilder, request: WireRequest): Decoder<Event>;
  /** Closes any connection that outlives a request. */
  close?(): void;
}

export type { WireRequest };
