import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type { RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages";
import { joinUrl, withoutVersion } from "../../request/http.ts";
import { callThrough, ROUTED_CLIENT } from "../sdk-route.ts";
import type { Wire } from "../wire.ts";
import { decodeMessages } from "./decode.ts";
import { encodeRequest } from "./encode.ts";

const client = new BaseAnthropic(ROUTED_CLIENT);

export const anthropicWire: Wire<RawMessageStreamEvent> = {
  toolIdPattern: /^[\w-]{1,64}$/,

  async open(request) {
    const { sender, baseUrl } = request;
    const { body: encoded, betas } = encodeRequest(request);
    const body = await sender.payload(encoded);
    const url = joinUrl(withoutVersion(baseUrl), "/v1/messages");
    const headers = {
      "anthropic-version": "2023-06-01",
      ...(betas.length > 0 && { "anthropic-beta": betas.join(",") }),
    };
    return callThrough(sender, headers, (fetchOptions) =>
      client.post<AsyncIterable<RawMessageStreamEvent>>(url, { body, stream: true, fetchOptions }),
    );
  },

  decoder: decodeMessages,
};
