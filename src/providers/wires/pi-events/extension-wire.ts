import { abortable } from "../../../platform/concurrency.ts";
import type { Message, SystemMessage } from "../../messages.ts";
import type { Model } from "../../model.ts";
import type { ModelContext, StreamOptions } from "../../stream.ts";
import type { Wire } from "../wire.ts";
import { decodePiEvents, type PiEvent, transcriptOf } from "./decode.ts";

/** A wire that an extension brings. The prompt and tools are given both ways, since pi has had both. */
export type CustomStream = (
  model: Model,
  context: Omit<ModelContext, "messages"> & { messages: (SystemMessage | Message)[] },
  options: StreamOptions,
) => AsyncIterable<PiEvent>;

/** Puts an extension's stream behind the same gate, idle limit and failure handling as ours. */
export function extensionWire(stream: CustomStream): Wire<PiEvent> {
  return {
    toolIdPattern: /^[\w-]{1,40}$/,

    async open(request) {
      const { model, baseUrl, systemPrompt, tools, options, access, link, maxTokens, thinking } = request;
      const headers = await link.headers();
      const events = stream(
        { ...model, baseUrl },
        // A copy, since the gate keeps these messages for the next request.
        { systemPrompt, tools, messages: structuredClone(transcriptOf(request)) },
        { ...options, maxTokens, reasoning: thinking?.level, apiKey: access.key, headers, signal: link.signal },
      );
      return untilLast(events[Symbol.asyncIterator](), link.signal);
    },

    decoder: decodePiEvents,
  };
}

/** An extension may ignore the signal, or never close its stream. */
async function* untilLast(events: AsyncIterator<PiEvent>, signal: AbortSignal): AsyncGenerator<PiEvent> {
  for (;;) {
    const next = await abortable(events.next(), signal);
    if (next.done) return;
    yield next.value;
    if (next.value.type === "done") return;
  }
}
