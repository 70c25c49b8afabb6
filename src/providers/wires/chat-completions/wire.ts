import { joinUrl } from "../../request/http.ts";
import { postForEvents } from "../server-events.ts";
import type { Wire } from "../wire.ts";
import { ChatDecoder } from "./decode.ts";
import { encodeRequest } from "./encode.ts";
import type { Chunk } from "./format.ts";

export const chatCompletionsWire: Wire<Chunk> = {
  toolIdPattern: /^[\w-]{1,40}$/,

  async open(request) {
    const { link, baseUrl } = request;
    return postForEvents(link, joinUrl(baseUrl, "/chat/completions"), await link.payload(encodeRequest(request)));
  },

  decoder: (answer, request) => new ChatDecoder(answer, request),
};
