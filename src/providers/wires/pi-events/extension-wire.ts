import { abortable } from "../../../platform/concurrency.ts";
import type { CustomStream, PiEvent } from "../../custom-provider.ts";
import type { Wire } from "../wire.ts";
import { decodePiEvents, transcriptOf } from "./decode.ts";

/** Puts an extension's stream behind the same gate, idle timeout and failure handling as ours. */
export function extensionWire(stream: CustomStream): Wire<PiEvent> {
  return {
    toolIdPattern: /^[\w-]{1,40}$/,

    async open(request) {
      const { model, baseUrl, systemPrompt, tools, options, access, sender, maxTokens, thinking } = request;
      const headers = await sender.headers();
      const events = stream(
        { ...model, baseUrl },
        // A copy, since the gate keeps these messages for the next request.
        { systemPrompt, tools, messages: structuredClone(transcriptOf(request)) },
        { ...options, maxTokens, reasoning: thinking?.level, apiKey: access.key, headers, signal: sender.signal },
      );
      return untilLast(events[Symbol.asyncIterator](), sender.signal);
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
