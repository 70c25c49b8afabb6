// Requests to an authorization server. Vendors bend RFC 6749 too freely for a strict client: GitHub reports errors
// with status 200, and several leave out required fields or take JSON.

import * as z from "zod";
import { errorCode, messageOf, tryOr, UserError } from "../../../platform/errors.ts";
import { isJsonObject, type JsonObject } from "../../../platform/json-file.ts";
import { fetchWithCredential, type HeaderMap } from "../../request/http.ts";
import type { OAuthCredential } from "../credential.ts";

/** Less than other processes will wait for the lock that a refresh holds. */
const REQUEST_LIMIT_MS = 30_000;
const DEFAULT_LIFETIME_S = 3_600;

export class OAuthError extends UserError {
  /** The server's `error`, such as "invalid_grant". */
  readonly reason: string | undefined;
  /** Undefined if the server was not reached. */
  readonly status: number | undefined;

  constructor(message: string, status?: number, reason?: string) {
    super(message);
    this.status = status;
    this.reason = reason;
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
  const { host } = new URL(url);
  const response = await send(url, request).catch((error: unknown) => {
    request.signal?.throwIfAborted();
    throw new OAuthError(
      `Cannot reach ${host} (${errorCode(error) ?? messageOf(error)}). Check your network and proxy.`,
    );
  });
  const body: unknown = await response.json().catch(() => undefined);
  const { error, error_description: description = "" } = isJsonObject(body) ? body : {};
  if (!response.ok || error) {
    const reason = [isJsonObject(error) ? error.code : error].find((value) => typeof value === "string");
    const detail = withoutSent(`${reason ?? ""} ${description}`.trim(), request);
    throw new OAuthError(
      `${host} refused (${[response.status, detail].filter(Boolean).join(" ")}).`,
      response.status,
      reason,
    );
  }
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw new OAuthError(`${host} sent an unexpected response to this login.`, response.status);
  return parsed.data;
}

function send(url: string, { form, json, headers, signal }: Exchange): Promise<Response> {
  const body = form ? new URLSearchParams(form) : json && JSON.stringify(json);
  return fetchWithCredential(url, {
    method: body ? "POST" : "GET",
    body,
    headers: { accept: "application/json", ...(json && { "content-type": "application/json" }), ...headers },
    signal: AbortSignal.any([AbortSignal.timeout(REQUEST_LIMIT_MS), ...(signal ? [signal] : [])]),
  });
}

/** A server may quote the token that it refuses. */
function withoutSent(text: string, { form = {} }: Exchange): string {
  const secrets = [form.refresh_token, form.code, form.code_verifier, form.device_code];
  return secrets.reduce<string>((masked, secret) => (secret ? masked.replaceAll(secret, "[hidden]") : masked), text);
}

export const tokensSchema = z.object({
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

export async function refreshGrant(
  url: string,
  previous: OAuthCredential,
  fields: Record<string, string>,
): Promise<OAuthCredential> {
  const form = { grant_type: "refresh_token", refresh_token: previous.refresh, ...fields };
  return toCredential(await exchange(url, tokensSchema, { form }), previous);
}

/** A token's claims. The signature is not checked, as the token came straight from its issuer over TLS. */
export function claimsOf(jwt: string | null | undefined): JsonObject {
  const claims: unknown = tryOr(() => JSON.parse(Buffer.from(jwt?.split(".")[1] ?? "", "base64url").toString()));
  return isJsonObject(claims) ? claims : {};
}
