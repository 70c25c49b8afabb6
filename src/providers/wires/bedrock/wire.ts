import {
  BedrockRuntimeClient,
  type BedrockRuntimeClientConfig,
  ConverseStreamCommand,
  type ConverseStreamOutput,
} from "@aws-sdk/client-bedrock-runtime";
import { loadConfig, NODE_REGION_CONFIG_OPTIONS } from "@smithy/core/config";
import { BEDROCK_URL } from "../../catalog/addresses.ts";
import { ProviderError, RequestError } from "../../request/errors.ts";
import type { HeaderMap } from "../../request/http.ts";
import type { MessageBuilder } from "../../request/message-builder.ts";
import type { RequestSender } from "../../request/sender.ts";
import { refuseRouting } from "../routing.ts";
import type { Decoder, Wire, WireRequest } from "../wire.ts";
import { decodeConverse } from "./decode.ts";
import { encodeRequest } from "./encode.ts";

const FALLBACK_REGION = "us-east-1";

/** The SDK's HTTP request, which its middleware types leave unknown. */
interface SdkRequest {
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
    refuseRouting(request);
    const { sender } = request;
    const command = new ConverseStreamCommand(await sender.payload(encodeRequest(request)));
    sendThrough(sender, command);
    try {
      const { stream = [] } = await (await this.#clientFor(request)).send(command);
      return reportingFaults(stream);
    } catch (error) {
      throw translate(error);
    }
  }

  decoder(builder: MessageBuilder): Decoder<ConverseStreamOutput> {
    return decodeConverse(builder);
  }

  async #clientFor(request: WireRequest): Promise<BedrockRuntimeClient> {
    const config = configFor(request);
    if (!this.#current || !Bun.deepEquals(this.#current.config, config)) {
      const region = config.region ?? (await profileRegion(config.profile));
      this.#current = { config, client: new BedrockRuntimeClient({ ...structuredClone(config), region }) };
    }
    return this.#current.client;
  }
}

/** Left to itself, the SDK would wait on the instance metadata service when no profile names a region. */
function profileRegion(profile: string | undefined): Promise<string> {
  const selectors = { ...NODE_REGION_CONFIG_OPTIONS, default: FALLBACK_REGION };
  return loadConfig(selectors, { profile, preferredFile: "credentials" })();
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

/** By middleware, since a request handler of ours would also be handed the SDK's calls for credentials. */
function sendThrough(sender: RequestSender, { middlewareStack }: ConverseStreamCommand): void {
  middlewareStack.add(
    (next) => (args) => {
      // The SDK expects to use HTTP/2, and would sign a header that fetch cannot send.
      const request = args.request as SdkRequest;
      const { ":authority": host = request.hostname, ...others } = request.headers;
      request.headers = { host, ...others };
      return next(args);
    },
    { step: "build", priority: "low" },
  );
  middlewareStack.add(() => async (args) => ({ response: await send(sender, args.request as SdkRequest) }), {
    step: "deserialize",
    priority: "low",
  });
}

async function send(
  sender: RequestSender,
  { protocol, hostname, port, path, headers, body }: SdkRequest,
): Promise<object> {
  const { "user-agent": _sdk, ...signed } = headers;
  const url = `${protocol}//${hostname}${port ? `:${port}` : ""}${path}`;
  const response = await sender.send(url, await sender.headers(signed), body);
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
