// Credentials for a connection. Nothing here involves the user: when that is needed, it throws LoginRequired.

import {
  type AuthProvider,
  ClientCredentialsProvider,
  CrossAppAccessProvider,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  OAuthError,
  PrivateKeyJwtProvider,
  requestJwtAuthorizationGrant,
} from "@modelcontextprotocol/client";
import { UserError } from "atomic-agent/plugin";
import type { OAuthConfig } from "../config/entry.ts";
import type { ValueResolver } from "../config/values.ts";
import type { ServerHost } from "../server-host.ts";
import { OAuthFlow } from "./flow.ts";
import { type Login, LoginStore } from "./login-store.ts";

/** What a server said that it wants, when it turned a request away. */
export interface Challenge {
  scope?: string | undefined;
  resourceMetadataUrl?: URL | undefined;
}

export class LoginRequired extends Error {
  constructor(readonly challenge: Challenge) {
    super("a login is required");
  }
}

export interface OAuthTarget {
  name: string;
  url: URL;
  oauth: OAuthConfig;
  resolver: ValueResolver;
  host: ServerHost;
}

export async function authProviderFor(target: OAuthTarget): Promise<AuthProvider | OAuthClientProvider> {
  return target.oauth.grantType === "authorization_code" ? storedLogin(target) : machineLogin(target);
}

function storedLogin({ name, url, oauth, resolver, host }: OAuthTarget): AuthProvider {
  const store = new LoginStore(host.agentDir, name, url);
  let token: string | undefined;
  const adopt = (login: Login): Login => {
    token = login.tokens?.access_token;
    for (const secret of [token, login.tokens?.refresh_token]) if (secret) host.registerSecret(secret);
    return login;
  };
  adopt(store.read());

  const refresh = async (login: Login, challenge: Challenge): Promise<Login> => {
    if (!login.tokens?.refresh_token) throw new LoginRequired(challenge);
    const draft = await OAuthFlow.from(login, oauth, resolver);
    const result = await draft.advance({ ...challenge, serverUrl: url }).catch((error) => {
      if (!(error instanceof OAuthError)) throw error;
    });
    if (result !== "AUTHORIZED") throw new LoginRequired(challenge);
    return draft.login;
  };

  return {
    token: async () => token,
    async onUnauthorized({ response }) {
      const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
      const rejected = token;
      // A refresh token may be good for one use. If another process has just used it, its result is ours too.
      await store.update(async (login) => {
        const isNewer = login.tokens !== undefined && login.tokens.access_token !== rejected;
        return adopt(isNewer ? login : await refresh(login, { scope, resourceMetadataUrl }));
      });
    },
  };
}

/** Grants for which nobody signs in. Their tokens are not stored, since new ones can always be had. */
async function machineLogin({ oauth, resolver }: OAuthTarget): Promise<OAuthClientProvider> {
  const required = (value: string | undefined, key: string): Promise<string> => {
    if (value === undefined) throw new UserError(`oauth.grantType "${oauth.grantType}" needs oauth.${key}`);
    return resolver.value(value, `oauth.${key}`);
  };
  const { scope, identity, algorithm } = oauth;
  const common = { clientId: await required(oauth.clientId, "clientId"), expectedIssuer: oauth.issuer, logger: {} };
  if (oauth.privateKey) {
    const privateKey = await required(oauth.privateKey, "privateKey");
    return new PrivateKeyJwtProvider({ ...common, scope, privateKey, algorithm });
  }
  const clientSecret = await required(oauth.clientSecret, "clientSecret");
  if (oauth.grantType === "client_credentials") {
    return new ClientCredentialsProvider({ ...common, scope, clientSecret });
  }
  if (!identity) throw new UserError(`oauth.grantType "${oauth.grantType}" needs oauth.identity`);
  return new CrossAppAccessProvider({
    ...common,
    clientSecret,
    async assertion({ authorizationServerUrl: audience, resourceUrl: resource, ...request }) {
      const idToken = await required(identity.idToken, "identity.idToken");
      const grant = await requestJwtAuthorizationGrant({ ...request, ...identity, idToken, audience, resource });
      return grant.jwtAuthGrant;
    },
  });
}
