// Gemini and Vertex AI. Only the types of Google's SDK are used: its client reads keys from the environment by
// itself and prints notices about them, which would corrupt the screen and the JSON modes.

import type { GenerateContentResponse as Chunk } from "@google/genai";
import type { GoogleAuth } from "google-auth-library";
import { messageOf } from "../../../platform/errors.ts";
import { googleProject, VERTEX_URL } from "../../catalog/addresses.ts";
import { RequestError } from "../../request/errors.ts";
import { type HeaderMap, joinUrl, withoutVersion } from "../../request/http.ts";
import { payloadOf, post } from "../../request/send.ts";
import { readEvents } from "../server-events.ts";
import type { Wire, WireRequest } from "../wire.ts";
import { decoder } from "./decode.ts";
import { encodeRequest } from "./encode.ts";

const CLOUD_SCOPE = "https://www.googleapis.com/auth/cloud-platform";
/** An answer that needs more requests than this ends as one that reached its output limit. */
const MAX_REQUESTS = 8;

/** By key file. Each holds its access token between requests. */
type Clients = Map<string | undefined, GoogleAuth>;

export function createWire(): Wire<Chunk> {
  const clients: Clients = new Map();
  const open = async (request: WireRequest): Promise<AsyncIterable<Chunk>> => {
    const isVertex = request.model.api === "google-vertex";
    const root = isVertex ? joinUrl(vertexUrl(request), "/publishers/google") : request.baseUrl;
    const url = new URL(joinUrl(root, `/models/${request.modelId.replace(/^models\//, "")}:streamGenerateContent`));
    url.searchParams.set("alt", "sse");
    const headers = isVertex && request.access.key === undefined ? await cloudHeaders(request, clients) : {};
    const body = await payloadOf(request, encodeRequest(request));
    return withContinuations((continuationToken) => post(request, url.href, { ...body, continuationToken }, headers));
  };
  return { open, decoder };
}

async function cloudHeaders({ access: { env } }: WireRequest, clients: Clients): Promise<HeaderMap> {
  const keyFile = env.GOOGLE_APPLICATION_CREDENTIALS;
  const { GoogleAuth } = await import("google-auth-library");
  const create = (): GoogleAuth => new GoogleAuth({ scopes: CLOUD_SCOPE, projectId: googleProject(env), keyFile });
  try {
    return Object.fromEntries(await clients.getOrInsertComputed(keyFile, create).getRequestHeaders());
  } catch (error) {
    clients.delete(keyFile);
    const problem = `Google's default credentials gave no token (${messageOf(error)}).`;
    const remedy = "Run `gcloud auth application-default login`, or set GOOGLE_CLOUD_API_KEY.";
    throw new RequestError({ kind: "auth" }, `${problem} ${remedy}`);
  }
}

/** Gemini ends a long answer early, with a token that asks for the rest. */
async function* withContinuations(send: (token?: string) => Promise<Response>): AsyncGenerator<Chunk> {
  let token: string | undefined;
  for (let sent = 0; sent === 0 || (token && sent < MAX_REQUESTS); sent++) {
    const response = await send(token);
    token = undefined;
    for await (const chunk of readEvents<Chunk>(response)) {
      if (chunk.candidates?.[0]?.finishReason === "CONTINUATION") token ??= chunk.candidates[0].continuationToken;
      yield chunk;
    }
  }
}

/** An API key belongs to its project, so only default credentials name a project and a location. */
function vertexUrl({ baseUrl, access: { key, env } }: WireRequest): string {
  if (baseUrl.includes("/projects/")) return baseUrl;
  const location = encodeURIComponent((key === undefined && env.GOOGLE_CLOUD_LOCATION) || "global");
  const scope = key === undefined ? `/projects/${googleProject(env)}/locations/${location}` : "";
  // A location with no hyphen is a group of regions.
  const host = location.includes("-") ? `${location}-aiplatform` : `aiplatform.${location}.rep`;
  const isRegional = baseUrl === VERTEX_URL && location !== "global";
  return joinUrl(isRegional ? `https://${host}.googleapis.com` : withoutVersion(baseUrl), `/v1${scope}`);
}
