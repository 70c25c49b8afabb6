import {
  BedrockRuntimeClient,
  type BedrockRuntimeClientConfig,
  ConverseStreamCommand,
  type ConverseStreamOutput,
} from "@aws-sdk/client-bedrock-runtime";
import { BEDROCK_URL } from "../../catalog/clouds.ts";
import type { Answer } from "../../request/answer.ts";
import { ProviderError, RequestError } from "../../request/errors.ts";
import type { HeaderMap } from "../../request/http.ts";
import type { Link } from "../../request/link.ts";
import type { Decoder, Wire, WireRequest } from "../wire.ts";
import { decodeConverse } from "./decode.ts";
import { encodeRequest } from "./encode.ts";

const FALLBACK_REGION = "us-east-1";

/** The SDK's HTTP request, once it has been signed. */
interface SignedRequest {
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  headers: HeaderMap;
  body: string | Uint8Array;
}

export class BedrockWire implements Wire<ConverseStreamOutput> {
  readonly toolIdPattern = /^[\w-]{1,64}$/;
  /** Kept while its settings hold, since it caches credentials that can take a network call to get. */
  #current: { config: BedrockRuntimeClientConfig; client: BedrockRuntimeClient } | undefined;

  async open(request: WireRequest): Promise<AsyncIterable<ConverseStreamOutput>> {
    const { link } = request;
    const command = new ConverseStreamCommand(await link.payload(encodeRequest(request)));
    // The innermost step sends through our link. A request handler would also be handed the SDK's calls to STS.
    command.middlewareStack.add(
      () =>
        async ({ request: signed }) => ({ response: await send(link, signed as SignedRequest) }),
      {
        step: "deserialize",
        priority: "low",
      },
    );
    try {
      const { stream = [] } = await (await this.#clientFor(request)).send(command);
      return reportingFaults(stream);
    } catch (error) {
      throw translate(error);
    }
  }

  decoder(answer: Answer): Decoder<ConverseStreamOutput> {
    return decodeConverse(answer);
  }

  async #clientFor(request: WireRequest): Promise<BedrockRuntimeClient> {
    const config = configFor(request);
    if (!this.#current || !Bun.deepEquals(this.#current.config, config)) {
      const region =
        config.region ?? (await new BedrockRuntimeClient(config).config.region().catch(() => FALLBACK_REGION));
      this.#current = { config, client: new BedrockRuntimeClient({ ...structuredClone(config), region }) };
    }
    return this.#current.client;
  }
}

function configFor({ baseUrl, modelId, access: { key, env } }: WireRequest): BedrockRuntimeClientConfig {
  const endpoint = baseUrl === BEDROCK_URL ? undefined : baseUrl;
  const named = /^arn:[\w-]+:bedrock:([\w-]+):/.exec(modelId) ?? /\.([a-z]+(?:-[a-z]+)+-\d)\./.exec(endpoint ?? "");
  const common = {
    endpoint,
    region: named?.[1] || env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined,
    profile: env.AWS_PROFILE || undefined,
    maxAttempts: 1,
  };
  if (key !== undefined) return { ...common, token: { token: key }, authSchemePreference: ["httpBearerAuth"] };
  // These may come from the `env` of auth.json, where the SDK would not look.
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = env;
  const credentials =
    accessKeyId && secretAccessKey && !common.profile ? { accessKeyId, secretAccessKey, sessionToken } : undefined;
  return { ...common, ...(credentials && { credentials }), authSchemePreference: ["sigv4"] };
}

async function send(link: Link, { protocol, hostname, port, path, headers, body }: SignedRequest): Promise<object> {
  const { "user-agent": _sdk, ...signed } = headers;
  const url = `${protocol}//${hostname}${port ? `:${port}` : ""}${path}`;
  const response = await link.send(url, await link.headers(signed), body);
  return { statusCode: response.status, headers: response.headers.toJSON(), body: response.body };
}

async function* reportingFaults(
  stream: AsyncIterable<ConverseStreamOutput> | never[],
): AsyncGenerator<ConverseStreamOutput> {
  try {
    yield* stream;
  } catch (error) {
    throw translate(error);
  }
}

function translate(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  if (error.name.endsWith("Exception")) return new ProviderError({ type: error.name, message: error.message });
  if (!error.name.endsWith("ProviderError") || error instanceof ProviderError) return error;
  const remedy = "Run `aws sso login`, or set AWS_PROFILE or AWS_BEARER_TOKEN_BEDROCK.";
  return new RequestError({ kind: "auth" }, `No AWS credentials could be loaded (${error.message}). ${remedy}`);
}
