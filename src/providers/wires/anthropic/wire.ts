import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type { RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages";
import { LONGEST_TIMER_MS } from "../../request/idle-limit.ts";
import type { Wire } from "../wire.ts";
import { decodeMessages } from "./decode.ts";
import { encodeRequest } from "./encode.ts";

export const anthropicWire: Wire<RawMessageStreamEvent> = {
  toolIdPattern: /^[\w-]{1,64}$/,

  async open(request) {
    const { link, baseUrl } = request;
    const { body, betas } = encodeRequest(request);
    const client = new BaseAnthropic({
      // The SDK adds `/v1`, which gateways' addresses often have already.
      baseURL: baseUrl.replace(/\/v1\/*$/, ""),
      // The link sends the real key. With none, the SDK would go looking for Anthropic's own.
      apiKey: "unused",
      fetch: link.fetcher({
        "anthropic-version": "2023-06-01",
        ...(betas.length > 0 && { "anthropic-beta": betas.join(",") }),
      }),
      maxRetries: 0,
      timeout: LONGEST_TIMER_MS,
      logLevel: "off",
    });
    return client.post<AsyncIterable<RawMessageStreamEvent>>("/v1/messages", {
      body: await link.payload(body),
      stream: true,
    });
  },

  decoder: decodeMessages,
};
