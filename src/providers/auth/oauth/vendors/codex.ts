import * as z from "zod";
import { UserError } from "../../../../platform/errors.ts";
import { objectOf } from "../../../../platform/json-file.ts";
import { APP_NAME } from "../../../../platform/product.ts";
import { authorizeInBrowser, type Grant } from "../browser.ts";
import { pollingFields, pollUntilApproved, prefersDeviceCode } from "../device.ts";
import { claimsOf, exchange, redeem, toCredential } from "../exchange.ts";
import type { Flow, Login } from "../flow.ts";

const userCodeSchema = z.object({ device_auth_id: z.string(), user_code: z.string(), ...pollingFields });
const approvalSchema = z.object({ authorization_code: z.string(), code_verifier: z.string() });

export const codexFlow: Flow = {
  origin: "https://auth.openai.com",
  tokenPath: "/oauth/token",

  async login(login) {
    const authorize = (await prefersDeviceCode(login)) ? byDeviceCode : inBrowser;
    const tokens = await redeem(login, await authorize(login));
    const accountId = objectOf(claimsOf(tokens.access_token)["https://api.openai.com/auth"]).chatgpt_account_id;
    if (typeof accountId === "string") return { ...toCredential(tokens), accountId };
    throw new UserError("This login has no ChatGPT account. Log in with one that has a plan.");
  },
};

async function inBrowser(login: Login): Promise<Grant["form"]> {
  const query = { client_id: login.clientId, scope: "openid profile email offline_access", originator: APP_NAME };
  const callback = { host: "localhost", port: 1455, path: "/auth/callback" } as const;
  return (await authorizeInBrowser(login, { url: login.at("/oauth/authorize"), query, callback })).form;
}

/** OpenAI's own variant: the polling yields an authorization code, and 403 or 404 means not yet. */
async function byDeviceCode({ interaction, clientId, at }: Login): Promise<Grant["form"]> {
  const { signal } = interaction;
  const opening = { json: { client_id: clientId }, signal };
  const device = await exchange(at("/api/accounts/deviceauth/usercode"), userCodeSchema, opening);
  const json = { device_auth_id: device.device_auth_id, user_code: device.user_code };
  const { authorization_code: code, code_verifier } = await pollUntilApproved(
    interaction,
    { ...device, verification_uri: at("/codex/device") },
    () => exchange(at("/api/accounts/deviceauth/token"), approvalSchema, { json, signal }),
    ({ status }) => status === 403 || status === 404,
  );
  return { grant_type: "authorization_code", code, code_verifier, redirect_uri: at("/deviceauth/callback") };
}
