// The device flow of RFC 8628: the user enters a short code in any browser, while we poll.

import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { UserError } from "../../../platform/errors.ts";
import { answerTo, type LoginInteraction } from "../../login.ts";
import { exchange, OAuthError, redeem, type Tokens } from "./exchange.ts";
import type { Login } from "./flow.ts";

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

export async function prefersDeviceCode({ interaction }: Login): Promise<boolean> {
  const options = [
    { id: "browser", label: "In a browser on this machine" },
    { id: "device", label: "With a code, on any device" },
  ];
  return (await answerTo(interaction.onSelect({ message: "How do you want to log in?", options }))) === "device";
}

export async function authorizeDevice(login: Login, codePath: string, scope?: string): Promise<Tokens> {
  const form = { client_id: login.clientId, ...(scope && { scope }) };
  const device = await exchange(login.at(codePath), deviceSchema, { form, signal: login.interaction.signal });
  const grant = { grant_type: "urn:ietf:params:oauth:grant-type:device_code", device_code: device.device_code };
  const isPending = ({ reason }: OAuthError): boolean => reason === "authorization_pending";
  return pollUntilApproved(login.interaction, device, () => redeem(login, grant), isPending);
}

/** Shows the user the code, and asks until they have entered it. */
export async function pollUntilApproved<T>(
  interaction: LoginInteraction,
  device: Omit<z.infer<typeof deviceSchema>, "device_code">,
  ask: () => Promise<T>,
  isPending: (error: OAuthError) => boolean,
): Promise<T> {
  const verificationUri = device.verification_uri_complete ?? device.verification_uri;
  interaction.onDeviceCode({ userCode: device.user_code, verificationUri, expiresInSeconds: device.expires_in });
  const deadline = Date.now() + device.expires_in * 1_000;
  let { interval } = device;
  while (Date.now() < deadline) {
    await sleep(interval * 1_000, undefined, { signal: interaction.signal });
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
