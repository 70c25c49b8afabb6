// OpenAI's Responses API, as OpenAI, Azure and the Codex endpoint serve it.

import { _iterSSEMessages as splitEvents } from "openai/core/streaming";
import type { ResponseStreamEvent } from "openai/resources/responses/responses";
import { APP_NAME } from "../../../platform/product.ts";
import { type HeaderMap, joinUrl } from "../../request/http.ts";
import { headersOf, payloadOf, post } from "../../request/send.ts";
import { parseEvents } from "../server-events.ts";
import type { Wire, WireRequest } from "../wire.ts";
import { decoder } from "./decode.ts";
import { type Body, encodeRequest, isCodex } from "./encode.ts";
import { SocketPool } from "./sockets.ts";

type Events = AsyncIterable<ResponseStreamEvent>;

export function createWire(): Wire<ResponseStreamEvent> {
  const sockets = new SocketPool();
  const open = async (request: WireRequest): Promise<Events> => {
    const body = await payloadOf(request, encodeRequest(request));
    const { transport = "auto" } = request.options;
    // `auto` picks a socket only where one is known to be served.
    const wantsSocket = transport === "auto" ? isCodex(request) : transport !== "sse";
    return wantsSocket ? overSocket(sockets, request, body) : overHttp(request, body);
  };
  return { open, decoder, close: () => sockets.close() };
}

async function* overSocket(sockets: SocketPool, request: WireRequest, body: Body): Events {
  const headers = headersOf(request, codexHeaders(request, "responses_websockets=2026-02-06"));
  const wasAnswered = yield* sockets.respond(request, urlOf(request), headers, body);
  if (!wasAnswered) yield* await overHttp(request, body);
}

async function overHttp(request: WireRequest, body: Body): Promise<Events> {
  const response = await post(request, urlOf(request), body, codexHeaders(request, "responses=experimental"));
  return parseEvents(splitEvents(response, new AbortController()));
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
