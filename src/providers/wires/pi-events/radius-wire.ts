import type { PiEvent } from "../../custom-provider.ts";
import { joinUrl } from "../../request/http.ts";
import { refuseRouting } from "../routing.ts";
import { postForEvents } from "../server-events.ts";
import type { Wire } from "../wire.ts";
import { decodePiEvents, transcriptOf } from "./decode.ts";

export const radiusWire: Wire<PiEvent> = {
  toolIdPattern: /^[\w-]{1,64}$/,

  async open(request) {
    refuseRouting(request);
    const { sender, baseUrl, modelId, maxTokens, thinking, options } = request;
    const body = await sender.payload({
      model: modelId,
      context: { messages: transcriptOf(request) },
      options: { maxTokens, reasoning: thinking?.level, sessionId: options.sessionId },
    });
    return postForEvents(sender, joinUrl(baseUrl, "/messages"), body);
  },

  decoder: decodePiEvents,
};
