// Where a request goes, and the headers that prove who sends it.

import type { Environment } from "../../platform/environment.ts";
import { UserError } from "../../platform/errors.ts";
import type { Access, Credentials } from "../auth/credentials.ts";
import type { Secrets } from "../auth/secrets.ts";
import type { ProviderEntry } from "../catalog/provider-models.ts";
import { resolveConfigValue } from "../config-value.ts";
import type { Model } from "../model.ts";
import type { HeaderMap } from "./http.ts";
import { KeepAliveClient } from "./keep-alive.ts";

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
  /** The key's header. */
  keyHeaders: HeaderMap;
  /** From models.json and extensions. */
  configuredHeaders: HeaderMap;
  http: KeepAliveClient;
}

export class Endpoints {
  readonly #credentials: Credentials;
  readonly #secrets: Secrets;
  readonly #http = new KeepAliveClient();

  constructor(credentials: Credentials, secrets: Secrets) {
    this.#credentials = credentials;
    this.#secrets = secrets;
  }

  /** A caller's own key takes the place of the provider's credential. */
  async ofModel(
    entry: ProviderEntry,
    model: Pick<Model, "id" | "api" | "baseUrl">,
    ownKey?: string,
  ): Promise<Endpoint> {
    const access: Access = ownKey
      ? { authType: "api_key", source: "the caller", key: ownKey, env: process.env }
      : await this.#credentials.resolve(entry);
    const address = entry.builtIn?.address?.(model, access) ?? model.baseUrl;
    const baseUrl = fillPlaceholders(address, entry, access.env);
    if (!URL.canParse(baseUrl) && !entry.config.streamSimple) {
      throw new UserError(
        `The address of ${entry.name}, "${baseUrl}", is not valid. Write the full URL, starting with https://.`,
      );
    }
    const configuredHeaders = await resolveHeaders(entry, model.id, access.env);
    this.#secrets.remember(access.key, configuredHeaders);
    const keyHeaders = keyHeadersFor(entry, model.api, access);
    return { baseUrl, access, keyHeaders, configuredHeaders, http: this.#http };
  }

  /** For a request that concerns no one model. */
  ofProvider(entry: ProviderEntry, baseUrl = entry.config.baseUrl ?? entry.builtIn?.baseUrl ?? ""): Promise<Endpoint> {
    return this.ofModel(entry, { id: "", api: entry.builtIn?.api ?? "", baseUrl });
  }
}

function fillPlaceholders(address: string, { name }: ProviderEntry, env: Environment): string {
  return address.replace(PLACEHOLDER, (_, variable: string) => {
    const value = env[variable]?.trim();
    if (!value) throw new UserError(`${name} also needs ${variable}. Set it, or run /login in atomic.`);
    return encodeURIComponent(value);
  });
}

function keyHeadersFor({ id, builtIn, config }: ProviderEntry, api: string, access: Access): HeaderMap {
  if (access.key === undefined) return {};
  const key = headerValue(access.key, `The key for ${id} from ${access.source}`);
  const isBearerToken = access.source === "ANTHROPIC_AUTH_TOKEN" || (access.authType === "oauth" && !config.oauth);
  const name = isBearerToken ? "authorization" : (builtIn?.keyHeader?.(api) ?? KEY_HEADERS[api] ?? "authorization");
  const bearer = `Bearer ${key}`;
  return { [name]: name.endsWith("authorization") ? bearer : key, ...(config.authHeader && { authorization: bearer }) };
}

/** The headers that apply to a model, as they were written. */
function headerTemplates({ config }: ProviderEntry, modelId: string): HeaderMap {
  const definition = config.models?.findLast(({ id }) => id === modelId);
  return { ...config.headers, ...definition?.headers, ...config.modelOverrides?.[modelId]?.headers };
}

async function resolveHeaders(entry: ProviderEntry, modelId: string, env: Environment): Promise<HeaderMap> {
  const headers: HeaderMap = {};
  for (const [name, template] of Object.entries(headerTemplates(entry, modelId))) {
    const what = `The header ${name} of ${entry.id}`;
    headers[name.toLowerCase()] = headerValue(await resolveConfigValue(template, what, env), what);
  }
  return headers;
}

function headerValue(value: string, what: string): string {
  const trimmed = value.trim();
  if (/^[\t -~]*$/.test(trimmed)) return trimmed;
  throw new UserError(`${what} contains a line break or a character that is not allowed in a header. Copy it again.`);
}
