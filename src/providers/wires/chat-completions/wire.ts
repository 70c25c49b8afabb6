import { joinUrl } from "../../request/http.ts";
import { postForEvents } from "../server-events.ts";
import type { Wire } from "../wire.ts";
import { ChatDecoder } from "./decode.ts";
import { encodeRequest } from "./encode.ts";
import type { Chunk } from "./format.ts";

export const chatCompletionsWire: Wire<Chunk> = {
  toolIdPattern: /^[\w-]{1,40}$/,

  async open(request) {
    const { sender, baseUrl } = request;
    return postForEvents(sender, joinUrl(baseUrl, "/chat/completions"), await sender.payload(encodeRequest(request)));
  },

  decoder: (builder, request) => new ChatDecoder(builder, request),
};
