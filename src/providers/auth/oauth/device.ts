// The device flow of RFC 8628: the user enters a short code in any browser, while we poll.

import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { UserError } from "../../../platform/errors.ts";
import type { LoginInteraction } from "../../login.ts";
import { exchange, OAuthError, type Tokens, tokensSchema } from "./exchange.ts";

const SLOW_DOWN_S = 5;

export const pollingFields = {
  interval: z.coerce.number().nonnegative().default(5),
  expires_in: z.coerce.number().positive().default(900),
};

const deviceSchema = z.object({
  device_code: z.string(),
  user_code: z.string(),
  verification_uri: z.url({ protocol: /^https?$/ }),
  verification_uri_complete: z.url({ protocol: /^https?$/ }).optional(),
  ...pollingFields,
});

export interface DeviceFlow {
  codeUrl: string;
  tokenUrl: string;
  clientId: string;
  scope?: string;
}

export async function authorizeDevice(
  interaction: LoginInteraction,
  { codeUrl, tokenUrl, clientId, scope }: DeviceFlow,
): Promise<Tokens> {
  const { signal } = interaction;
  const device = await exchange(codeUrl, deviceSchema, {
    form: { client_id: clientId, ...(scope && { scope }) },
    signal,
  });
  const verificationUri = device.verification_uri_complete ?? device.verification_uri;
  interaction.onDeviceCode({ userCode: device.user_code, verificationUri, expiresInSeconds: device.expires_in });
  const form = {
    grant_type: "urn:ietf:params:oauth:grant-type:device_code",
    device_code: device.device_code,
    client_id: clientId,
  };
  const isPending = ({ reason }: OAuthError): boolean => reason === "authorization_pending";
  return pollUntilApproved(() => exchange(tokenUrl, tokensSchema, { form, signal }), isPending, device, signal);
}

export async function pollUntilApproved<T>(
  ask: () => Promise<T>,
  isPending: (error: OAuthError) => boolean,
  timing: { interval: number; expires_in: number },
  signal: AbortSignal | undefined,
): Promise<T> {
  const deadline = Date.now() + timing.expires_in * 1_000;
  let { interval } = timing;
  while (Date.now() < deadline) {
    await sleep(interval * 1_000, undefined, { signal });
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof OAuthError)) throw error;
      if (error.reason === "expired_token") break;
      if (error.reason === "slow_down" || error.isTransient) interval += SLOW_DOWN_S;
      else if (!isPending(error)) throw error;
    }
  }
  throw new UserError("The code expired before it was entered. Start the login again.");
}
