import * as z from "zod";
import type { OAuthCredential } from "../../credential.ts";
import { authorizeDevice } from "../device.ts";
import { exchange } from "../exchange.ts";
import { endpoint, type Flow, type FlowSettings } from "../flow.ts";

const KEY_LIFETIME_MS = 24 * 3_600_000;

/** The device token cannot be renewed. It is kept as `refresh`, and buys a key for a day at a time. */
export const metaFlow: Flow = {
  async login(interaction, settings) {
    const { access_token } = await authorizeDevice(interaction, {
      codeUrl: endpoint(settings, "https://auth.meta.com", "/oidc/device/authorization/"),
      tokenUrl: endpoint(settings, "https://auth.meta.com", "/oidc/device/token/"),
      clientId: settings.clientId,
    });
    return buyKey({ type: "oauth", access: "", expires: 0, refresh: access_token }, settings);
  },

  refresh: buyKey,
};

async function buyKey(tokens: OAuthCredential, settings: FlowSettings): Promise<OAuthCredential> {
  const headers = { authorization: `Bearer ${tokens.refresh}`, "x-api-version": "1.0.0" };
  const url = endpoint(settings, "https://api.meta.ai", "/muse-code/key");
  const { api_key } = await exchange(url, z.object({ api_key: z.string().min(1) }), { json: {}, headers });
  return { ...tokens, access: api_key, expires: Date.now() + KEY_LIFETIME_MS };
}
