import {
  BedrockRuntimeClient,
  type BedrockRuntimeClientConfig,
  ConverseStreamCommand,
  type ConverseStreamOutput,
} from "@aws-sdk/client-bedrock-runtime";
import type { HttpRequest } from "@aws-sdk/types";
import { loadConfig, NODE_REGION_CONFIG_OPTIONS } from "@smithy/core/config";
import { BEDROCK_URL } from "../../catalog/addresses.ts";
import { ProviderError, RequestError } from "../../request/errors.ts";
import { payloadOf, send } from "../../request/send.ts";
import type { Wire, WireRequest } from "../wire.ts";
import { decoder } from "./decode.ts";
import { encodeRequest } from "./encode.ts";

const FALLBACK_REGION = "us-east-1";

export function createWire(): Wire<ConverseStreamOutput> {
  /** Kept while its settings hold, since it caches credentials that can take a network call to get. */
  let current: { config: BedrockRuntimeClientConfig; client: BedrockRuntimeClient } | undefined;
  const open = async (request: WireRequest): Promise<AsyncIterable<ConverseStreamOutput>> => {
    const command = new ConverseStreamCommand(await payloadOf(request, encodeRequest(request)));
    sendAs(request, command);
    const config = configFor(request);
    if (!current || !Bun.deepEquals(current.config, config)) {
      const region = config.region ?? (await profileRegion(config.profile));
      current = { config, client: new BedrockRuntimeClient({ ...structuredClone(config), region }) };
    }
    return reportingFaults((await current.client.send(command).catch(rethrow)).stream);
  };
  return { open, decoder };
}

/** Left to itself, the SDK would wait on the instance metadata service when no profile names a region. */
function profileRegion(profile: string | undefined): Promise<string> {
  const selectors = { ...NODE_REGION_CONFIG_OPTIONS, default: FALLBACK_REGION };
  return loadConfig(selectors, { profile, preferredFile: "credentials" })();
}

function configFor({ baseUrl, modelId, access: { key, env } }: WireRequest): BedrockRuntimeClientConfig {
  const endpoint = baseUrl === BEDROCK_URL ? undefined : baseUrl;
  const named = /^arn:[\w-]+:bedrock:([\w-]+):/.exec(modelId) ?? /\.([a-z]+(?:-[a-z]+)+-\d)\./.exec(endpoint ?? "");
  const region = named?.[1] || env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined;
  const common = { endpoint, region, profile: env.AWS_PROFILE || undefined, maxAttempts: 1 };
  if (key !== undefined) return { ...common, token: { token: key }, authSchemePreference: ["httpBearerAuth"] };
  // These may come from the `env` of auth.json, where the SDK would not look.
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  const keys = accessKeyId && secretAccessKey && { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN };
  return { ...common, ...(keys && !common.profile && { credentials: keys }), authSchemePreference: ["sigv4"] };
}

/** By middleware, since a request handler of ours would also be handed the SDK's calls for credentials. */
function sendAs(request: WireRequest, { middlewareStack }: ConverseStreamCommand): void {
  middlewareStack.add(
    (next) => (args) => {
      // The SDK expects to use HTTP/2, and would sign a header that fetch cannot send.
      const unsigned = args.request as HttpRequest;
      const { ":authority": host = unsigned.hostname, ...others } = unsigned.headers;
      unsigned.headers = { host, ...others };
      return next(args);
    },
    { step: "build", priority: "low" },
  );
  middlewareStack.add(
    () => async (args) => {
      const { protocol, hostname, port, path, headers, body } = args.request as HttpRequest;
      const { "user-agent": _sdk, ...signed } = headers;
      const response = await send(
        request,
        `${protocol}//${hostname}${port ? `:${port}` : ""}${path}`,
        new Blob([body]),
        signed,
      );
      return { response: { statusCode: response.status, headers: response.headers.toJSON(), body: response.body } };
    },
    { step: "deserialize", priority: "low" },
  );
}

async function* reportingFaults<Event>(stream: AsyncIterable<Event> | undefined): AsyncGenerator<Event> {
  try {
    yield* stream ?? [];
  } catch (error) {
    rethrow(error);
  }
}

/** Puts the SDK's errors in our terms. */
function rethrow(error: unknown): never {
  if (!(error instanceof Error) || error instanceof ProviderError) throw error;
  if (error.name.endsWith("Exception")) throw new ProviderError({ type: error.name, message: error.message });
  if (!error.name.endsWith("ProviderError")) throw error;
  const remedy = "Run `aws sso login`, or set AWS_PROFILE or AWS_BEARER_TOKEN_BEDROCK.";
  throw new RequestError({ kind: "auth" }, `No AWS credentials could be loaded (${error.message}). ${remedy}`);
}
