// Where a request goes, and the headers that prove who sends it.

import type * as z from "zod";
import { UserError } from "../../platform/errors.ts";
import type { Access, Credentials } from "../auth/credentials.ts";
import type { Secrets } from "../auth/secrets.ts";
import type { ProviderEntry } from "../catalog/provider.ts";
import { resolveConfigValue } from "../config-value.ts";
import type { Model } from "../model.ts";
import { type HeaderMap, KeepAliveClient } from "./http.ts";

const PLACEHOLDER = /\{([A-Z_]+)\}/g;
/** By wire; the others take a bearer token. */
const KEY_HEADERS: Record<string, string> = {
  "anthropic-messages": "x-api-key",
  "azure-openai-responses": "api-key",
  "google-generative-ai": "x-goog-api-key",
  "google-vertex": "x-goog-api-key",
};

export interface Endpoint {
  baseUrl: string;
  access: Access;
  /** From models.json and extensions. */
  configuredHeaders: HeaderMap;
  /** Those, and the key's. */
  headers: HeaderMap;
  http: KeepAliveClient;
}

export class Endpoints {
  private readonly http = new KeepAliveClient();

  constructor(
    private readonly credentials: Credentials,
    readonly secrets: Secrets,
  ) {}

  /** A caller's own key takes the place of the provider's credential. */
  async ofModel(entry: ProviderEntry, model: Pick<Model, "id" | "api" | "baseUrl">, key?: string): Promise<Endpoint> {
    const access: Access = key
      ? { authType: "api_key", source: "the caller", key, env: process.env }
      : await this.credentials.resolve(entry);
    const baseUrl = addressOf(entry, model, access);
    const configuredHeaders = await resolveHeaders(entry, model.id, access);
    this.secrets.remember(access.key, configuredHeaders);
    const headers = { ...keyHeaders(entry, model.api, access), ...configuredHeaders };
    return { baseUrl, access, configuredHeaders, headers, http: this.http };
  }

  /** For a request that concerns no one model. */
  ofProvider(entry: ProviderEntry, baseUrl = entry.baseUrl): Promise<Endpoint> {
    return this.ofModel(entry, { id: "", api: entry.builtIn?.api ?? "", baseUrl });
  }
}

/** For what a provider serves beside its models. A POST if it has a body, else a GET. */
export async function fetchJson<T>(
  { http, headers }: Endpoint,
  url: string,
  schema: z.ZodType<T>,
  { body, signal }: { body?: object; signal?: AbortSignal },
): Promise<T> {
  const json = { body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers } };
  const response = await http.fetch(url, { method: body ? "POST" : "GET", ...json, signal });
  if (!response.ok) throw new Error(`it answered ${response.status}`);
  const { data, error } = schema.safeParse(await response.json().catch(() => signal?.throwIfAborted()));
  if (error) throw new Error("its answer was not understood");
  return data;
}

function addressOf(
  { name, builtIn, config }: ProviderEntry,
  model: Pick<Model, "api" | "baseUrl">,
  access: Access,
): string {
  const address = (builtIn?.address?.(model, access) ?? model.baseUrl).replace(PLACEHOLDER, (_, variable: string) => {
    const value = access.env[variable]?.trim();
    if (!value) throw new UserError(`${name} also needs ${variable}. Set it, or run /login in atomic.`);
    return encodeURIComponent(value);
  });
  if (URL.canParse(address) || config.streamSimple) return address;
  throw new UserError(
    `The address of ${name}, "${address}", is not valid. Write the full URL, starting with https://.`,
  );
}

function keyHeaders({ id, builtIn, config }: ProviderEntry, api: string, access: Access): HeaderMap {
  if (access.key === undefined) return {};
  const key = headerValue(access.key, `The key for ${id} from ${access.source}`);
  const isBearerToken = access.source === "ANTHROPIC_AUTH_TOKEN" || (access.authType === "oauth" && !config.oauth);
  const name = isBearerToken ? "authorization" : (builtIn?.keyHeader?.(api) ?? KEY_HEADERS[api] ?? "authorization");
  const bearer = `Bearer ${key}`;
  return { [name]: name.endsWith("authorization") ? bearer : key, ...(config.authHeader && { authorization: bearer }) };
}

async function resolveHeaders({ id, config }: ProviderEntry, modelId: string, { env }: Access): Promise<HeaderMap> {
  const definition = config.models?.findLast((model) => model.id === modelId);
  const written = { ...config.headers, ...definition?.headers, ...config.modelOverrides?.[modelId]?.headers };
  const headers: HeaderMap = {};
  for (const [name, template] of Object.entries(written)) {
    const what = `The header ${name} of ${id}`;
    headers[name.toLowerCase()] = headerValue(await resolveConfigValue(template, what, env), what);
  }
  return headers;
}

function headerValue(value: string, what: string): string {
  const trimmed = value.trim();
  if (/^[\t -~]*$/.test(trimmed)) return trimmed;
  throw new UserError(`${what} contains a line break or a character that is not allowed in a header. Copy it again.`);
}
