import { joinUrl } from "../../request/http.ts";
import { postForEvents } from "../server-events.ts";
import type { Wire } from "../wire.ts";
import { decodePiEvents, type PiEvent, transcriptOf } from "./decode.ts";

export const radiusWire: Wire<PiEvent> = {
  toolIdPattern: /^[\w-]{1,64}$/,

  open(request) {
    const { link, baseUrl, modelId, maxTokens, thinking, options } = request;
    return postForEvents(link, joinUrl(baseUrl, "/messages"), {
      model: modelId,
      context: { messages: transcriptOf(request) },
      options: { maxTokens, reasoning: thinking?.level, sessionId: options.sessionId },
    });
  },

  decoder: decodePiEvents,
};
