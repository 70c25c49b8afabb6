import * as mcp from "@modelcontextprotocol/client";
import { UserError } from "atomic-agent/plugin";
import type { OAuthConfig } from "../config/entry.ts";
import type { ValueResolver } from "../config/values.ts";

/** Grants for which nobody signs in. Their tokens are not stored, since new ones can always be had. */
export async function machineLogin(oauth: OAuthConfig, resolver: ValueResolver): Promise<mcp.OAuthClientProvider> {
  const { grantType, scope, identity, algorithm } = oauth;
  const required = (key: string, value: string | undefined): Promise<string> => {
    if (value === undefined) throw new UserError(`oauth.grantType "${grantType}" needs oauth.${key}`);
    return resolver.value(value, `oauth.${key}`);
  };
  const common = { clientId: await required("clientId", oauth.clientId), expectedIssuer: oauth.issuer, logger: {} };
  if (oauth.privateKey) {
    const privateKey = await required("privateKey", oauth.privateKey);
    return new mcp.PrivateKeyJwtProvider({ ...common, scope, privateKey, algorithm });
  }
  const clientSecret = await required("clientSecret", oauth.clientSecret);
  if (grantType === "client_credentials") return new mcp.ClientCredentialsProvider({ ...common, scope, clientSecret });
  if (!identity) throw new UserError(`oauth.grantType "${grantType}" needs oauth.identity`);
  return new mcp.CrossAppAccessProvider({
    ...common,
    clientSecret,
    async assertion({ authorizationServerUrl: audience, resourceUrl: resource, ...request }) {
      const idToken = await required("identity.idToken", identity.idToken);
      const grant = await mcp.requestJwtAuthorizationGrant({ ...request, ...identity, idToken, audience, resource });
      return grant.jwtAuthGrant;
    },
  });
}
