import * as z from "zod";
import type { OAuthCredential } from "../../credential.ts";
import { authorizeDevice } from "../device.ts";
import { exchange } from "../exchange.ts";
import type { Client, Flow } from "../flow.ts";

const KEY_LIFETIME_MS = 24 * 3_600_000;

/** The device token cannot be renewed. It is kept as `refresh`, and buys a key for a day at a time. */
export const metaFlow: Flow = {
  origin: "https://auth.meta.com",
  tokenPath: "/oidc/device/token/",
  refresh: buyKey,

  async login(login) {
    const { access_token } = await authorizeDevice(login, "/oidc/device/authorization/");
    return buyKey(login, { type: "oauth", access: "", expires: 0, refresh: access_token });
  },
};

async function buyKey(client: Client, tokens: OAuthCredential): Promise<OAuthCredential> {
  const headers = { authorization: `Bearer ${tokens.refresh}`, "x-api-version": "1.0.0" };
  const url = client.at("/muse-code/key", "https://api.meta.ai");
  const { api_key } = await exchange(url, z.object({ api_key: z.string().min(1) }), { json: {}, headers });
  return { ...tokens, access: api_key, expires: Date.now() + KEY_LIFETIME_MS };
}
