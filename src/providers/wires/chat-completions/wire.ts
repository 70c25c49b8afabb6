import { openAiClient } from "../openai-client.ts";
import type { Wire } from "../wire.ts";
import { ChatDecoder } from "./decode.ts";
import { encodeRequest } from "./encode.ts";
import type { Chunk } from "./format.ts";

export const chatCompletionsWire: Wire<Chunk> = {
  toolIdPattern: /^[\w-]{1,40}$/,

  async open(request) {
    const body = await request.link.payload(encodeRequest(request));
    return openAiClient(request, request.baseUrl).post<AsyncIterable<Chunk>>("/chat/completions", {
      body,
      stream: true,
    });
  },

  decoder: (answer, request) => new ChatDecoder(answer, request),
};
