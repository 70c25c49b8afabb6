import type { ResponseStreamEvent } from "openai/resources/responses/responses";
import { APP_NAME } from "../../../platform/product.ts";
import { type HeaderMap, joinUrl } from "../../request/http.ts";
import type { MessageBuilder } from "../../request/message-builder.ts";
import { postForEvents } from "../server-events.ts";
import type { Wire, WireRequest } from "../wire.ts";
import { ResponsesDecoder } from "./decode.ts";
import { encodeRequest, isCodex } from "./encode.ts";
import { SocketPool } from "./socket-pool.ts";

/** OpenAI's Responses API, as OpenAI, Azure and the Codex endpoint serve it. */
export class ResponsesWire implements Wire<ResponseStreamEvent> {
  readonly toolIdPattern = /^[\w-]{1,64}$/;
  readonly #sockets = new SocketPool();

  async open(request: WireRequest): Promise<AsyncIterable<ResponseStreamEvent>> {
    const { sender } = request;
    const body = await sender.payload(encodeRequest(request));
    const url = urlOf(request);
    if (wantsSocket(request)) {
      const headers = await sender.headers(codexHeaders(request, "responses_websockets=2026-02-06"));
      const events = await this.#sockets.open(request, url, headers, body);
      if (events) return events;
    }
    return postForEvents(sender, url, body, codexHeaders(request, "responses=experimental"));
  }

  decoder(builder: MessageBuilder, request: WireRequest): ResponsesDecoder {
    return new ResponsesDecoder(builder, request);
  }

  close(): void {
    this.#sockets.close();
  }
}

/** `auto` picks a socket only where one is known to be served. */
function wantsSocket(request: WireRequest): boolean {
  const { transport = "auto" } = request.options;
  return transport === "auto" ? isCodex(request) : transport !== "sse";
}

function urlOf(request: WireRequest): string {
  const url = new URL(request.baseUrl);
  if (isCodex(request)) url.pathname = url.pathname.replace(/(\/codex)?\/*$/, "/codex");
  if (request.model.api === "azure-openai-responses" && !url.searchParams.has("api-version")) {
    url.searchParams.set("api-version", request.access.env.AZURE_OPENAI_API_VERSION || "v1");
  }
  return joinUrl(url.href, "/responses");
}

function codexHeaders(request: WireRequest, beta: string): HeaderMap {
  if (!isCodex(request)) return {};
  const accountId = request.access.tokens?.accountId;
  const { sessionId } = request.options;
  return {
    "openai-beta": beta,
    originator: APP_NAME,
    ...(typeof accountId === "string" && { "chatgpt-account-id": accountId }),
    ...(sessionId && { "session-id": sessionId }),
  };
}
