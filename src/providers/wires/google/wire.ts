// Gemini and Vertex AI. Only the types of Google's SDK are used: its client reads keys from the environment by
// itself and prints notices about them, which would corrupt the screen and the JSON modes.

import type { GoogleAuth } from "google-auth-library";
import { messageOf } from "../../../platform/errors.ts";
import { googleProject, VERTEX_URL } from "../../catalog/addresses.ts";
import { RequestError } from "../../request/errors.ts";
import { type HeaderMap, joinUrl, withoutVersion } from "../../request/http.ts";
import type { MessageBuilder } from "../../request/message-builder.ts";
import { refuseRouting } from "../routing.ts";
import { postForEvents } from "../server-events.ts";
import type { Decoder, Wire, WireRequest } from "../wire.ts";
import { type Chunk, continuationOf, decodeContent } from "./decode.ts";
import { encodeRequest } from "./encode.ts";

const CLOUD_SCOPE = "https://www.googleapis.com/auth/cloud-platform";
/** An answer that needs more requests than this ends as one that reached its output limit. */
const MAX_REQUESTS = 8;

export class GoogleWire implements Wire<Chunk> {
  readonly toolIdPattern = /^[\w-]{1,64}$/;
  /** Kept, since it holds the access token between requests. */
  #auth: { keyFile: string | undefined; client: GoogleAuth } | undefined;

  async open(request: WireRequest): Promise<AsyncIterable<Chunk>> {
    refuseRouting(request);
    const isVertex = request.model.api === "google-vertex";
    const models = isVertex ? vertexModelsUrl(request) : joinUrl(request.baseUrl, "/models");
    const url = new URL(joinUrl(models, `/${request.modelId.replace(/^models\//, "")}:streamGenerateContent`));
    url.searchParams.set("alt", "sse");
    const headers = isVertex && request.access.key === undefined ? await this.#cloudHeaders(request) : {};
    const body = await request.sender.payload(encodeRequest(request));
    return withContinuations((continuationToken) =>
      postForEvents<Chunk>(request.sender, url.href, { ...body, continuationToken }, headers),
    );
  }

  decoder(builder: MessageBuilder): Decoder<Chunk> {
    return decodeContent(builder);
  }

  async #cloudHeaders({ access: { env } }: WireRequest): Promise<HeaderMap> {
    const keyFile = env.GOOGLE_APPLICATION_CREDENTIALS;
    try {
      if (!this.#auth || this.#auth.keyFile !== keyFile) {
        const { GoogleAuth } = await import("google-auth-library");
        this.#auth = {
          keyFile,
          client: new GoogleAuth({ scopes: CLOUD_SCOPE, projectId: googleProject(env), keyFile }),
        };
      }
      return Object.fromEntries(await this.#auth.client.getRequestHeaders());
    } catch (error) {
      this.#auth = undefined;
      const remedy = "Run `gcloud auth application-default login`, or set GOOGLE_CLOUD_API_KEY.";
      throw new RequestError(
        { kind: "auth" },
        `Google's default credentials gave no token (${messageOf(error)}). ${remedy}`,
      );
    }
  }
}

async function* withContinuations(post: (token?: string) => Promise<AsyncIterable<Chunk>>): AsyncGenerator<Chunk> {
  let token: string | undefined;
  for (let sent = 0; sent === 0 || (token && sent < MAX_REQUESTS); sent++) {
    const chunks = await post(token);
    token = undefined;
    for await (const chunk of chunks) {
      token ??= continuationOf(chunk);
      yield chunk;
    }
  }
}

/** An API key belongs to its project, so only default credentials name a project and a location. */
function vertexModelsUrl({ baseUrl, access: { key, env } }: WireRequest): string {
  if (baseUrl.includes("/projects/")) return joinUrl(baseUrl, "/publishers/google/models");
  const location = key === undefined ? env.GOOGLE_CLOUD_LOCATION || "global" : "global";
  const scope = key === undefined ? `/projects/${googleProject(env)}/locations/${location}` : "";
  const root = baseUrl === VERTEX_URL ? vertexHost(location) : withoutVersion(baseUrl);
  return joinUrl(root, `/v1${scope}/publishers/google/models`);
}

function vertexHost(location: string): string {
  if (location === "global") return VERTEX_URL;
  const isMultiRegion = !location.includes("-");
  const label = encodeURIComponent(location);
  return isMultiRegion
    ? `https://aiplatform.${label}.rep.googleapis.com`
    : `https://${label}-aiplatform.googleapis.com`;
}
