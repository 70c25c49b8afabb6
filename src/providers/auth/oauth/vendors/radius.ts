import * as z from "zod";
import { type LoginInteraction, prefersDeviceCode } from "../../../login.ts";
import { joinUrl } from "../../../request/http.ts";
import { authorizeInBrowser, withQuery } from "../browser.ts";
import { authorizeDevice } from "../device.ts";
import { exchange, refreshGrant, type Tokens, toCredential, tokensSchema } from "../exchange.ts";
import type { Flow, FlowSettings } from "../flow.ts";

const scope = "gateway offline_access";

const discoverySchema = z.object({ authorizationEndpoint: z.url({ protocol: /^https?$/ }) });

/** A gateway is its own authorization server, and its tokens are good for that gateway alone. */
export const radiusFlow: Flow = {
  async login(interaction, settings) {
    const { baseUrl, clientId } = settings;
    const device = {
      codeUrl: joinUrl(baseUrl, "/oauth/device"),
      tokenUrl: joinUrl(baseUrl, "/oauth/token"),
      clientId,
      scope,
    };
    const tokens = (await prefersDeviceCode(interaction))
      ? authorizeDevice(interaction, device)
      : inBrowser(interaction, settings);
    return { ...toCredential(await tokens), gateway: new URL(baseUrl).origin };
  },

  refresh: (tokens, { baseUrl, clientId }) =>
    refreshGrant(joinUrl(baseUrl, "/oauth/token"), tokens, { client_id: clientId }),
};

async function inBrowser(
  interaction: LoginInteraction,
  { baseUrl, clientId, port = 1456 }: FlowSettings,
): Promise<Tokens> {
  const { signal } = interaction;
  const { authorizationEndpoint } = await exchange(joinUrl(baseUrl, "/oauth"), discoverySchema, { signal });
  const url = withQuery(authorizationEndpoint, { client_id: clientId, scope });
  const { form } = await authorizeInBrowser(interaction, { url, callback: { port, path: "/oauth/callback" } });
  return exchange(joinUrl(baseUrl, "/oauth/token"), tokensSchema, { form: { ...form, client_id: clientId }, signal });
}
