import { dirname } from "node:path";
import { messageOf, UserError } from "../../../platform/errors.ts";
import type { ProviderEntry } from "../../catalog/provider.ts";
import type { LoginInteraction } from "../../login.ts";
import { RequestError } from "../../request/errors.ts";
import { joinUrl } from "../../request/http.ts";
import { clientIdOf, whyUnavailable } from "../client-id.ts";
import { type Credential, credentialSchema, type OAuthCredential } from "../credential.ts";
import type { CredentialStore } from "../credential-store.ts";
import { authorizeDevice } from "./device.ts";
import { OAuthError, refreshGrant, toCredential } from "./exchange.ts";
import type { Client, Flow } from "./flow.ts";
import { codexFlow } from "./vendors/codex.ts";
import { copilotFlow } from "./vendors/copilot.ts";
import { metaFlow } from "./vendors/meta.ts";
import { openAiFlow } from "./vendors/openai.ts";
import { openRouterFlow } from "./vendors/openrouter.ts";
import { radiusFlow } from "./vendors/radius.ts";

const XAI_SCOPE = "openid profile email offline_access grok-cli:access api:access";

const FLOWS: Record<string, Flow> = {
  openai: openAiFlow,
  openrouter: openRouterFlow,
  "openai-codex": codexFlow,
  "github-copilot": copilotFlow,
  meta: metaFlow,
  radius: radiusFlow,
  "kimi-coding": deviceFlow("https://auth.kimi.com", "/api/oauth/device_authorization", "/api/oauth/token"),
  xai: deviceFlow("https://auth.x.ai", "/oauth2/device/code", "/oauth2/token", XAI_SCOPE),
};

/** For a vendor that follows the standards to the letter. */
function deviceFlow(origin: string, codePath: string, tokenPath: string, scope?: string): Flow {
  return { origin, tokenPath, login: async (login) => toCredential(await authorizeDevice(login, codePath, scope)) };
}

export async function runLogin(
  store: CredentialStore,
  entry: ProviderEntry,
  interaction: LoginInteraction,
): Promise<Credential> {
  const { oauth, oauthPort: port } = entry.config;
  if (oauth) return fromExtension(entry, await oauth.login(interaction));
  const flow = FLOWS[entry.id];
  const obstacle = whyUnavailable(entry);
  if (!flow || obstacle) throw new UserError(obstacle ?? `${entry.name} has no such login. Use an API key.`);
  const client = clientOf(entry, flow, clientIdOf(entry));
  const previous = store.get(entry.id)?.credential;
  const credential = await flow.login({ ...client, interaction, port, previous, agentDir: dirname(store.path) });
  // A refresh must come from the same client, whatever is configured by then.
  return credential.type === "oauth" && client.clientId ? { clientId: client.clientId, ...credential } : credential;
}

/**
 * A refresh token is often good for one use. So it is spent under auth.json's lock, and a process that finds newer
 * tokens there when it gets the lock takes those. A failure leaves the file as it was.
 */
export async function renewTokens(
  store: CredentialStore,
  entry: ProviderEntry,
  stale: OAuthCredential,
): Promise<OAuthCredential> {
  try {
    await store.update(entry.id, (current) => {
      if (current?.type !== "oauth") return current;
      const wasRenewed = current.expires !== stale.expires && current.expires > Date.now();
      return wasRenewed ? current : refresh(entry, current);
    });
  } catch (error) {
    if (stale.expires > Date.now()) return stale;
    const isTransient = error instanceof OAuthError && error.isTransient;
    const message = `The login to ${entry.name} could not be renewed. ${messageOf(error)} ${isTransient ? "Try again." : "Run /login in atomic."}`;
    throw new RequestError({ kind: isTransient ? "transient" : "auth" }, message);
  }
  const renewed = store.get(entry.id)?.credential;
  if (renewed?.type === "oauth") return renewed;
  throw new RequestError({ kind: "auth" }, `Another process has logged out of ${entry.name}. Run /login in atomic.`);
}

async function refresh(entry: ProviderEntry, tokens: OAuthCredential): Promise<Credential> {
  const { oauth } = entry.config;
  if (oauth)
    return fromExtension(entry, { ...tokens, ...(await oauth.refreshToken(tokens, new AbortController().signal)) });
  const flow = FLOWS[entry.id];
  if (!flow || !tokens.refresh) throw new UserError("It has no refresh token.");
  const clientId = typeof tokens.clientId === "string" ? tokens.clientId : clientIdOf(entry);
  return (flow.refresh ?? refreshGrant)(clientOf(entry, flow, clientId), tokens);
}

function clientOf({ config, baseUrl }: ProviderEntry, flow: Flow, clientId = ""): Client {
  const at = (path: string, origin = flow.origin): string =>
    joinUrl(origin ? (config.oauthUrl ?? origin) : baseUrl, path);
  return { clientId, tokenPath: flow.tokenPath, at };
}

function fromExtension({ id }: ProviderEntry, tokens: object): Credential {
  const parsed = credentialSchema.safeParse({ ...tokens, type: "oauth" });
  if (!parsed.success) throw new UserError(`The extension's login for ${id} must give access, refresh and expires.`);
  return parsed.data;
}
