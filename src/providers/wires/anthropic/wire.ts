import type { BaseAnthropic } from "@anthropic-ai/sdk/client";
import { Stream } from "@anthropic-ai/sdk/core/streaming";
import type { RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages";
import { joinUrl, withoutVersion } from "../../request/http.ts";
import type { Wire } from "../wire.ts";
import { decodeMessages } from "./decode.ts";
import { encodeRequest } from "./encode.ts";

/** The decoder looks at its client only for a logger, and without a client it writes to the console. */
const NO_LOGGER = {} as BaseAnthropic;

export const anthropicWire: Wire<RawMessageStreamEvent> = {
  toolIdPattern: /^[\w-]{1,64}$/,

  async open(request) {
    const { link, baseUrl } = request;
    const { body, betas } = encodeRequest(request);
    const headers = {
      "anthropic-version": "2023-06-01",
      ...(betas.length > 0 && { "anthropic-beta": betas.join(",") }),
    };
    const response = await link.post(
      joinUrl(withoutVersion(baseUrl), "/v1/messages"),
      await link.payload(body),
      headers,
    );
    return Stream.fromSSEResponse(response, new AbortController(), NO_LOGGER);
  },

  decoder: decodeMessages,
};
