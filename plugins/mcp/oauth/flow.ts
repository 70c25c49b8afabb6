import {
  type AuthOptions,
  type AuthResult,
  auth,
  type FetchLike,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { APP_NAME } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import type { OAuthConfig } from "../config/entry.ts";
import type { ValueResolver } from "../config/values.ts";
import type { Login } from "./login-store.ts";

/** Other processes wait on the lock while a refresh runs. */
const REQUEST_LIMIT_MS = 20_000;

const fetchFn: FetchLike = (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_LIMIT_MS) });

/** One run of the official OAuth flow, in memory. Only a run that succeeds is stored, so a failure loses nothing. */
export class OAuthFlow implements OAuthClientProvider {
  readonly sdkLogger = {};
  authorizationUrl: URL | undefined;
  #verifier = "";
  #discovery: OAuthDiscoveryState | undefined;

  private constructor(
    readonly login: Login,
    private readonly oauth: OAuthConfig,
    private readonly configuredClient: StoredOAuthClientInformation | undefined,
  ) {}

  static async from(login: Login, oauth: OAuthConfig, resolver: ValueResolver): Promise<OAuthFlow> {
    const client = oauth.clientId && {
      client_id: await resolver.value(oauth.clientId, "oauth.clientId"),
      client_secret: oauth.clientSecret && (await resolver.value(oauth.clientSecret, "oauth.clientSecret")),
      issuer: oauth.issuer ?? login.tokens?.issuer,
    };
    return new OAuthFlow({ ...login }, oauth, client || undefined);
  }

  /** Takes the flow as far as it can go without the user. */
  advance(options: AuthOptions): Promise<AuthResult> {
    // The issuer is checked in saveDiscoveryState instead, before any credential is sent.
    return auth(this, { ...options, fetchFn, skipIssuerMetadataValidation: true });
  }

  get redirectUrl(): string | undefined {
    return this.login.redirectUrl;
  }

  get clientMetadataUrl(): string | undefined {
    return this.oauth.clientMetadataUrl;
  }

  get clientMetadata(): OAuthClientMetadata {
    return {
      client_name: this.oauth.clientName ?? APP_NAME,
      redirect_uris: this.redirectUrl ? [this.redirectUrl] : [],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: this.#authMethod,
    };
  }

  /** A program on the user's machine can keep no secret, so it asks for none wherever that is allowed. */
  get #authMethod(): string {
    const supported = this.#discovery?.authorizationServerMetadata?.token_endpoint_auth_methods_supported ?? ["none"];
    const preferred = ["none", "client_secret_basic", "client_secret_post"];
    return preferred.find((method) => supported.includes(method)) ?? "none";
  }

  clientInformation(): StoredOAuthClientInformation | undefined {
    return this.configuredClient ?? this.login.client;
  }

  saveClientInformation(client: StoredOAuthClientInformation): void {
    // A configured client's secret stays wherever the user keeps it.
    if (!this.configuredClient) this.login.client = client;
    else if (client.client_id !== this.configuredClient.client_id) throw new UserError("its OAuth issuer has changed");
  }

  tokens(): StoredOAuthTokens | undefined {
    return this.login.tokens;
  }

  saveTokens(tokens: StoredOAuthTokens): void {
    this.login.tokens = tokens;
  }

  redirectToAuthorization(url: URL): void {
    this.authorizationUrl = url;
  }

  codeVerifier(): string {
    return this.#verifier;
  }

  saveCodeVerifier(verifier: string): void {
    this.#verifier = verifier;
  }

  discoveryState(): OAuthDiscoveryState | undefined {
    return this.#discovery;
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState): void {
    checkIssuer(discovery);
    this.#discovery = discovery;
  }
}

/**
 * Metadata must name the issuer that it was asked of, or one server could pose as another. Older servers answer for
 * a path of their own at their root, which RFC 8414 forbids but which is safe, since the root speaks for the origin.
 */
export function checkIssuer({ authorizationServerUrl, authorizationServerMetadata }: OAuthDiscoveryState): void {
  if (!authorizationServerMetadata) return;
  const asked = new URL(authorizationServerUrl);
  const named = URL.parse(authorizationServerMetadata.issuer);
  const withoutSlash = (url: URL): string => url.href.replace(/\/$/, "");
  if (named && [withoutSlash(named), named.origin].includes(withoutSlash(asked))) return;
  throw new UserError(`the authorization server ${asked} gives issuer ${authorizationServerMetadata.issuer}`);
}
