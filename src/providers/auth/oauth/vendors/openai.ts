// "Sign in with ChatGPT" for open-source agents. The first login registers a client of the user's own.

import { join } from "node:path";
import { generateRandomNonce } from "oauth4webapi";
import { replaceFile } from "../../../../platform/atomic-write.ts";
import { UserError } from "../../../../platform/errors.ts";
import { APP_NAME } from "../../../../platform/product.ts";
import { readTextFile } from "../../../../platform/text-file.ts";
import { authorizeInBrowser } from "../browser.ts";
import { claimsOf, redeem, refreshGrant, type Tokens, toCredential } from "../exchange.ts";
import type { Flow } from "../flow.ts";

const REGISTERING_CLIENT = "dynamic_agent_client";
const PLAN_SCOPE = "chatgpt.tokens.use.direct";
const resource = "https://api.openai.com/v1";

export const openAiFlow: Flow = {
  origin: "https://auth.openai.com",
  tokenPath: "/api/accounts/oauth/token",
  refresh: (client, tokens) => refreshGrant(client, tokens, { resource }),

  async login(login) {
    const registered = typeof login.previous?.clientId === "string" ? login.previous.clientId : undefined;
    const nonce = generateRandomNonce();
    const query = {
      client_id: registered ?? REGISTERING_CLIENT,
      ...(!registered && { agent_name_hint: APP_NAME }),
      ext_agent_host_id: hostId(login.agentDir),
      scope: `openid profile email offline_access resource.invoke ${PLAN_SCOPE}`,
      nonce,
      resource,
    };
    const callback = { port: 1455, path: "/auth/callback" };
    const grant = await authorizeInBrowser(login, { url: login.at("/api/accounts/authorize"), query, callback });
    const clientId = grant.returned.get("client_id") ?? registered;
    if (!clientId) throw new UserError("OpenAI sent back no client id. Start the login again.");
    const tokens = await redeem({ ...login, clientId }, { ...grant.form, resource });
    checkIdToken(tokens, { issuer: login.at(""), clientId, nonce });
    const scopes = (tokens.scope ?? grant.returned.get("scope") ?? "").split(" ");
    if (scopes.includes(PLAN_SCOPE)) return { ...toCredential(tokens), clientId, scopes };
    throw new UserError("The use of your ChatGPT plan was not granted. Log in again and allow it, or use an API key.");
  },
};

function checkIdToken({ id_token }: Tokens, expected: { issuer: string; clientId: string; nonce: string }): void {
  const { iss, aud, nonce, exp } = claimsOf(id_token);
  const isFromIssuer = String(iss).replace(/\/$/, "") === expected.issuer.replace(/\/$/, "");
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
