import * as z from "zod";
import { UserError } from "../../../../platform/errors.ts";
import { isJsonObject } from "../../../../platform/json-file.ts";
import { APP_NAME } from "../../../../platform/product.ts";
import { type LoginInteraction, prefersDeviceCode } from "../../../login.ts";
import { authorizeInBrowser, type Grant, withQuery } from "../browser.ts";
import { pollingFields, pollUntilApproved } from "../device.ts";
import { claimsOf, exchange, refreshGrant, toCredential, tokensSchema } from "../exchange.ts";
import { endpoint, type Flow, type FlowSettings } from "../flow.ts";

const ORIGIN = "https://auth.openai.com";

const userCodeSchema = z.object({ device_auth_id: z.string(), user_code: z.string(), ...pollingFields });
const approvalSchema = z.object({ authorization_code: z.string(), code_verifier: z.string() });

export const codexFlow: Flow = {
  async login(interaction, settings) {
    const authorize = (await prefersDeviceCode(interaction)) ? byDeviceCode : inBrowser;
    const form = { ...(await authorize(interaction, settings)), client_id: settings.clientId };
    const tokens = await exchange(endpoint(settings, ORIGIN, "/oauth/token"), tokensSchema, {
      form,
      signal: interaction.signal,
    });
    const account = claimsOf(tokens.access_token)["https://api.openai.com/auth"];
    const accountId = isJsonObject(account) ? account.chatgpt_account_id : undefined;
    if (typeof accountId !== "string")
      throw new UserError("This login has no ChatGPT account. Log in with one that has a plan.");
    return { ...toCredential(tokens), accountId };
  },

  refresh: (tokens, settings) =>
    refreshGrant(endpoint(settings, ORIGIN, "/oauth/token"), tokens, { client_id: settings.clientId }),
};

async function inBrowser(interaction: LoginInteraction, settings: FlowSettings): Promise<Grant["form"]> {
  const query = { client_id: settings.clientId, scope: "openid profile email offline_access", originator: APP_NAME };
  const url = withQuery(endpoint(settings, ORIGIN, "/oauth/authorize"), query);
  const callback = { host: "localhost", port: settings.port ?? 1455, path: "/auth/callback" } as const;
  return (await authorizeInBrowser(interaction, { url, callback })).form;
}

/** OpenAI's own variant: the polling yields an authorization code, and 403 or 404 means not yet. */
async function byDeviceCode(interaction: LoginInteraction, settings: FlowSettings): Promise<Grant["form"]> {
  const { signal } = interaction;
  const at = (path: string): string => endpoint(settings, ORIGIN, path);
  const device = await exchange(at("/api/accounts/deviceauth/usercode"), userCodeSchema, {
    json: { client_id: settings.clientId },
    signal,
  });
  interaction.onDeviceCode({
    userCode: device.user_code,
    verificationUri: at("/codex/device"),
    expiresInSeconds: device.expires_in,
  });
  const json = { device_auth_id: device.device_auth_id, user_code: device.user_code };
  const { authorization_code: code, code_verifier } = await pollUntilApproved(
    () => exchange(at("/api/accounts/deviceauth/token"), approvalSchema, { json, signal }),
    ({ status }) => status === 403 || status === 404,
    device,
    signal,
  );
  return { grant_type: "authorization_code", code, code_verifier, redirect_uri: at("/deviceauth/callback") };
}
