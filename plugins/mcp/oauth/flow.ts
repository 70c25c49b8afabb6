import * as mcp from "@modelcontextprotocol/client";
import { APP_NAME } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import type { OAuthConfig } from "../config/entry.ts";
import type { ValueResolver } from "../config/values.ts";
import type { Login } from "./login-store.ts";

/** Other processes wait on the lock while a refresh runs. */
const REQUEST_LIMIT_MS = 20_000;
/** A program on the user's machine can keep no secret, so it asks for none wherever that is allowed. */
const AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"];

const fetchFn: mcp.FetchLike = (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_LIMIT_MS) });

/** Takes the flow as far as it can go without the user. If it then needs them, it gives the page to log in at. */
type Advance = (options: mcp.AuthOptions) => Promise<URL | undefined>;

/** One run of the official OAuth flow, which fills in `login`. Store that only after success, and a failure loses nothing. */
export async function startFlow(login: Login, oauth: OAuthConfig, resolver: ValueResolver): Promise<Advance> {
  const configured = oauth.clientId && {
    client_id: await resolver.value(oauth.clientId, "oauth.clientId"),
    client_secret: oauth.clientSecret && (await resolver.value(oauth.clientSecret, "oauth.clientSecret")),
    issuer: oauth.issuer ?? login.tokens?.issuer,
  };
  let page: URL | undefined;
  let verifier = "";
  let discovery: mcp.OAuthDiscoveryState | undefined;
  const provider: mcp.OAuthClientProvider = {
    sdkLogger: {},
    get redirectUrl() {
      return login.redirectUrl;
    },
    clientMetadataUrl: oauth.clientMetadataUrl,
    get clientMetadata() {
      const supported = discovery?.authorizationServerMetadata?.token_endpoint_auth_methods_supported;
      return {
        client_name: oauth.clientName ?? APP_NAME,
        redirect_uris: login.redirectUrl ? [login.redirectUrl] : [],
        grant_types: ["authorization_code", "refresh_token"],
        response_types: ["code"],
        token_endpoint_auth_method: AUTH_METHODS.find((method) => supported?.includes(method)) ?? "none",
      };
    },
    clientInformation: () => configured || login.client,
    saveClientInformation(client) {
      // A configured client's secret stays wherever the user keeps it.
      if (!configured) login.client = client;
      else if (client.client_id !== configured.client_id) throw new UserError("its OAuth issuer has changed");
    },
    tokens: () => login.tokens,
    saveTokens(tokens) {
      login.tokens = tokens;
    },
    redirectToAuthorization(url) {
      page = url;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(code) {
      verifier = code;
    },
    discoveryState: () => discovery,
    saveDiscoveryState(state) {
      checkIssuer(state);
      discovery = state;
    },
  };
  return async (options) => {
    // The issuer is checked in saveDiscoveryState instead, before any credential is sent.
    const result = await mcp.auth(provider, { ...options, fetchFn, skipIssuerMetadataValidation: true });
    return result === "AUTHORIZED" ? undefined : page;
  };
}

/**
 * Metadata must name the issuer that it was asked of, or one server could pose as another. Older servers answer for
 * a path of their own at their root, which RFC 8414 forbids but which is safe, since the root speaks for the origin.
 */
export function checkIssuer({ authorizationServerUrl, authorizationServerMetadata }: mcp.OAuthDiscoveryState): void {
  if (!authorizationServerMetadata) return;
  const asked = new URL(authorizationServerUrl);
  const named = URL.parse(authorizationServerMetadata.issuer);
  const withoutSlash = (url: URL): string => url.href.replace(/\/$/, "");
  if (named && [withoutSlash(named), named.origin].includes(withoutSlash(asked))) return;
  throw new UserError(`the authorization server ${asked} gives issuer ${authorizationServerMetadata.issuer}`);
}
