// The two wires that speak pi's own format: Radius, and an extension's `streamSimple`.

import { abortable } from "../../../platform/concurrency.ts";
import type { CustomStream, PiEvent } from "../../custom-provider.ts";
import type { Message, SystemMessage } from "../../messages.ts";
import { joinUrl } from "../../request/http.ts";
import { headersOf } from "../../request/send.ts";
import { postForEvents } from "../server-events.ts";
import type { Wire, WireRequest } from "../wire.ts";
import { decoder } from "./decode.ts";

const EXTENSION_TOOL_ID = /^[\w-]{1,40}$/;

export const createWire = (): Wire<PiEvent> => ({ open, decoder });

function open(request: WireRequest): Promise<AsyncIterable<PiEvent>> {
  const { baseUrl, modelId, maxTokens, thinking, options } = request;
  return postForEvents(request, joinUrl(baseUrl, "/messages"), {
    model: modelId,
    context: { messages: transcriptOf(request) },
    options: { maxTokens, reasoning: thinking?.level, sessionId: options.sessionId },
  });
}

/** Puts an extension's stream behind the same gate, idle timeout and failure handling as ours. */
export function extensionWire(stream: CustomStream): Wire<PiEvent> {
  return { toolIdPattern: EXTENSION_TOOL_ID, open: async (request) => eventsOf(stream, request), decoder };
}

/** An extension may ignore the signal, or never close its stream. */
async function* eventsOf(stream: CustomStream, request: WireRequest): AsyncGenerator<PiEvent> {
  const { model, baseUrl, systemPrompt, tools, options, access, signal, maxTokens, thinking } = request;
  // A copy, since the gate keeps these messages for the next request.
  const context = { systemPrompt, tools, messages: structuredClone(transcriptOf(request)) };
  const settled = { maxTokens, reasoning: thinking?.level, apiKey: access.key, headers: headersOf(request), signal };
  const events = stream({ ...model, baseUrl }, context, { ...options, ...settled })[Symbol.asyncIterator]();
  for (;;) {
    const next = await abortable(events.next(), signal);
    if (next.done) return;
    yield next.value;
    if (next.value.type === "done") return;
  }
}

/** In pi's format the prompt and the tools are the first message. */
function transcriptOf({ systemPrompt, tools, messages }: WireRequest): (SystemMessage | Message)[] {
  return [{ role: "system", content: systemPrompt, toolsAdded: [...tools], timestamp: 0 }, ...messages];
}
