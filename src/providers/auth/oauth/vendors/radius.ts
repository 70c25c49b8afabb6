import * as z from "zod";
import { authorizeInBrowser } from "../browser.ts";
import { authorizeDevice, prefersDeviceCode } from "../device.ts";
import { exchange, redeem, type Tokens, toCredential } from "../exchange.ts";
import type { Flow, Login } from "../flow.ts";

const scope = "gateway offline_access";

const discoverySchema = z.object({ authorizationEndpoint: z.url({ protocol: /^https?$/ }) });

/** A gateway's tokens are good for that gateway alone. */
export const radiusFlow: Flow = {
  tokenPath: "/oauth/token",

  async login(login) {
    const tokens = (await prefersDeviceCode(login)) ? authorizeDevice(login, "/oauth/device", scope) : inBrowser(login);
    return { ...toCredential(await tokens), gateway: new URL(login.at("")).origin };
  },
};

async function inBrowser(login: Login): Promise<Tokens> {
  const { signal } = login.interaction;
  const { authorizationEndpoint: url } = await exchange(login.at("/oauth"), discoverySchema, { signal });
  const callback = { port: 1456, path: "/oauth/callback" };
  const { form } = await authorizeInBrowser(login, { url, query: { client_id: login.clientId, scope }, callback });
  return redeem(login, form);
}
