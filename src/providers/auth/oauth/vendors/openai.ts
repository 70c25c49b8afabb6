// "Sign in with ChatGPT" for open-source agents. The first login registers a client of the user's own.

import { join } from "node:path";
import { generateRandomNonce } from "oauth4webapi";
import { replaceFile } from "../../../../platform/atomic-write.ts";
import { UserError } from "../../../../platform/errors.ts";
import { APP_NAME } from "../../../../platform/product.ts";
import { readTextFile } from "../../../../platform/text-file.ts";
import { authorizeInBrowser, withQuery } from "../browser.ts";
import { claimsOf, exchange, refreshGrant, type Tokens, toCredential, tokensSchema } from "../exchange.ts";
import { endpoint, type Flow } from "../flow.ts";

const ORIGIN = "https://auth.openai.com";
const TOKEN_PATH = "/api/accounts/oauth/token";
const REGISTERING_CLIENT = "dynamic_agent_client";
const PLAN_SCOPE = "chatgpt.tokens.use.direct";
const resource = "https://api.openai.com/v1";

export const openAiFlow: Flow = {
  async login(interaction, settings, previous) {
    const registered = typeof previous?.clientId === "string" ? previous.clientId : undefined;
    const nonce = generateRandomNonce();
    const url = withQuery(endpoint(settings, ORIGIN, "/api/accounts/authorize"), {
      client_id: registered ?? REGISTERING_CLIENT,
      agent_name_hint: registered ? undefined : APP_NAME,
      ext_agent_host_id: hostId(settings.agentDir),
      scope: `openid profile email offline_access resource.invoke ${PLAN_SCOPE}`,
      nonce,
      resource,
    });
    const grant = await authorizeInBrowser(interaction, {
      url,
      callback: { port: settings.port ?? 1455, path: "/auth/callback" },
    });
    const clientId = grant.returned.get("client_id") ?? registered;
    if (!clientId) throw new UserError("OpenAI sent back no client id. Start the login again.");
    const form = { ...grant.form, client_id: clientId, resource };
    const tokens = await exchange(endpoint(settings, ORIGIN, TOKEN_PATH), tokensSchema, {
      form,
      signal: interaction.signal,
    });
    checkIdToken(tokens, { issuer: endpoint(settings, ORIGIN, ""), clientId, nonce });
    const scopes = (tokens.scope ?? grant.returned.get("scope") ?? "").split(" ");
    if (!scopes.includes(PLAN_SCOPE))
      throw new UserError(
        "The use of your ChatGPT plan was not granted. Log in again and allow it, or use an API key.",
      );
    return { ...toCredential(tokens), clientId, scopes };
  },

  refresh: (tokens, settings) =>
    refreshGrant(endpoint(settings, ORIGIN, TOKEN_PATH), tokens, { client_id: String(tokens.clientId), resource }),
};

function checkIdToken({ id_token }: Tokens, expected: { issuer: string; clientId: string; nonce: string }): void {
  const { iss, aud, nonce, exp } = claimsOf(id_token);
  const isFromIssuer = String(iss).replace(/\/$/, "") === expected.issuer;
  const isForThisLogin = [aud].flat().includes(expected.clientId) && nonce === expected.nonce;
  if (isFromIssuer && isForThisLogin && Number(exp) * 1_000 > Date.now()) return;
  throw new UserError("OpenAI's ID token does not belong to this login. Check this machine's clock, and start again.");
}

/** OpenAI tells a user's installations apart by an id that outlasts each login. */
function hostId(agentDir: string): string {
  const path = join(agentDir, "openai-host-id");
  const known = readTextFile(path)?.trim();
  if (known) return known;
  const id = `urn:uuid:${crypto.randomUUID()}`;
  replaceFile(path, `${id}\n`);
  return id;
}
