// Requests to an authorization server. Vendors bend RFC 6749 too freely for a strict client: GitHub reports errors
// with status 200, and several leave out required fields or take JSON.

import * as z from "zod";
import { withTimeout } from "../../../platform/concurrency.ts";
import { errorCode, messageOf, tryOr, UserError } from "../../../platform/errors.ts";
import { type JsonObject, objectOf } from "../../../platform/json-file.ts";
import { fetchWithCredential, type HeaderMap } from "../../request/http.ts";
import type { OAuthCredential } from "../credential.ts";
import type { Client, Login } from "./flow.ts";

/** Less than other processes will wait for the lock that a refresh holds. */
const REQUEST_LIMIT_MS = 30_000;
const DEFAULT_LIFETIME_S = 3_600;

/** It has no `status` if the server was not reached. `reason` is the server's `error`, such as "invalid_grant". */
export class OAuthError extends UserError {
  constructor(
    message: string,
    readonly status?: number,
    readonly reason?: string,
  ) {
    super(message);
  }

  get isTransient(): boolean {
    return this.status === undefined || this.status === 429 || this.status >= 500;
  }
}

interface Exchange {
  form?: Record<string, string>;
  json?: object;
  headers?: HeaderMap;
  signal?: AbortSignal;
}

/** A POST if it has a body, else a GET. */
export async function exchange<T>(url: string, schema: z.ZodType<T>, request: Exchange): Promise<T> {
  const { form, json, signal } = request;
  const { host } = new URL(url);
  const body = form ? new URLSearchParams(form) : json && JSON.stringify(json);
  const headers = {
    accept: "application/json",
    ...(json && { "content-type": "application/json" }),
    ...request.headers,
  };
  const init = { method: body ? "POST" : "GET", body, headers, signal: withTimeout(signal, REQUEST_LIMIT_MS) };
  const response = await fetchWithCredential(url, init).catch((error: unknown) => {
    signal?.throwIfAborted();
    const cause = errorCode(error) ?? messageOf(error);
    throw new OAuthError(`Cannot reach ${host} (${cause}). Check your network and proxy.`);
  });
  const { ok, status } = response;
  const answer: unknown = await response.json().catch(() => undefined);
  const { error, error_description: description } = objectOf(answer);
  if (!ok || error) {
    const reason = [error, objectOf(error).code].find((value) => typeof value === "string");
    const detail = withoutSent([status, reason, description].filter(Boolean).join(" "), request);
    throw new OAuthError(`${host} refused (${detail}).`, status, reason);
  }
  const parsed = schema.safeParse(answer);
  if (!parsed.success) throw new OAuthError(`${host} sent an unexpected response to this login.`, status);
  return parsed.data;
}

/** A server may quote the token that it refuses. */
function withoutSent(text: string, { form = {} }: Exchange): string {
  const secrets = [form.refresh_token, form.code, form.code_verifier, form.device_code];
  return secrets.reduce<string>((masked, secret) => (secret ? masked.replaceAll(secret, "[hidden]") : masked), text);
}

const tokensSchema = z.object({
  access_token: z.string().min(1),
  refresh_token: z.string().nullish(),
  expires_in: z.coerce.number().optional(),
  id_token: z.string().nullish(),
  scope: z.string().nullish(),
});
export type Tokens = z.infer<typeof tokensSchema>;

/** A server that sends no new refresh token means the old one to be kept. */
export function toCredential(tokens: Tokens, previous?: OAuthCredential): OAuthCredential {
  return {
    ...previous,
    type: "oauth",
    access: tokens.access_token,
    refresh: tokens.refresh_token || (previous?.refresh ?? ""),
    expires: Date.now() + (tokens.expires_in || DEFAULT_LIFETIME_S) * 1_000,
  };
}

/** Asks the token endpoint for the tokens that a grant earns. */
export function redeem(client: Client & Partial<Login>, grant: Record<string, string>): Promise<Tokens> {
  const form = { ...grant, client_id: client.clientId };
  return exchange(client.at(client.tokenPath), tokensSchema, { form, signal: client.interaction?.signal });
}

export async function refreshGrant(client: Client, previous: OAuthCredential, fields = {}): Promise<OAuthCredential> {
  const tokens = await redeem(client, { grant_type: "refresh_token", refresh_token: previous.refresh, ...fields });
  return toCredential(tokens, previous);
}

/** A token's claims. The signature is not checked, as the token came straight from its issuer over TLS. */
export function claimsOf(jwt: string | null | undefined): JsonObject {
  return objectOf(tryOr(() => JSON.parse(Buffer.from(jwt?.split(".")[1] ?? "", "base64url").toString())));
}
