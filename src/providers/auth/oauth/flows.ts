import { UserError } from "../../../platform/errors.ts";
import type { ProviderEntry } from "../../catalog/provider.ts";
import type { LoginInteraction } from "../../login.ts";
import { clientIdOf, whyUnavailable } from "../client-id.ts";
import { type Credential, credentialSchema, type OAuthCredential } from "../credential.ts";
import { authorizeDevice } from "./device.ts";
import { refreshGrant, toCredential } from "./exchange.ts";
import { endpoint, type Flow, type FlowSettings } from "./flow.ts";
import { codexFlow } from "./vendors/codex.ts";
import { copilotFlow } from "./vendors/copilot.ts";
import { metaFlow } from "./vendors/meta.ts";
import { openAiFlow } from "./vendors/openai.ts";
import { openRouterFlow } from "./vendors/openrouter.ts";
import { radiusFlow } from "./vendors/radius.ts";

/** For a vendor that follows the standards to the letter. */
function deviceFlow(origin: string, codePath: string, tokenPath: string, scope?: string): Flow {
  return {
    async login(interaction, settings) {
      const [codeUrl, tokenUrl] = [endpoint(settings, origin, codePath), endpoint(settings, origin, tokenPath)];
      return toCredential(
        await authorizeDevice(interaction, { codeUrl, tokenUrl, clientId: settings.clientId, scope }),
      );
    },
    refresh: (tokens, settings) =>
      refreshGrant(endpoint(settings, origin, tokenPath), tokens, { client_id: settings.clientId }),
  };
}

const FLOWS: Record<string, Flow> = {
  openai: openAiFlow,
  openrouter: openRouterFlow,
  "openai-codex": codexFlow,
  "github-copilot": copilotFlow,
  meta: metaFlow,
  radius: radiusFlow,
  "kimi-coding": deviceFlow("https://auth.kimi.com", "/api/oauth/device_authorization", "/api/oauth/token"),
  xai: deviceFlow(
    "https://auth.x.ai",
    "/oauth2/device/code",
    "/oauth2/token",
    "openid profile email offline_access grok-cli:access api:access",
  ),
};

export async function runLogin(
  entry: ProviderEntry,
  agentDir: string,
  interaction: LoginInteraction,
  previous?: OAuthCredential,
): Promise<Credential> {
  const { oauth } = entry.config;
  if (oauth) return fromExtension(entry, await oauth.login(interaction));
  const flow = FLOWS[entry.id];
  const obstacle = whyUnavailable(entry);
  if (!flow || obstacle) throw new UserError(obstacle ?? `${entry.name} has no such login. Use an API key.`);
  const settings = settingsOf(entry, agentDir, clientIdOf(entry));
  const credential = await flow.login(interaction, settings, previous);
  // A refresh must come from the same client, whatever is configured by then.
  return credential.type === "oauth" && settings.clientId ? { clientId: settings.clientId, ...credential } : credential;
}

export async function runRefresh(entry: ProviderEntry, agentDir: string, tokens: OAuthCredential): Promise<Credential> {
  const { oauth } = entry.config;
  if (oauth)
    return fromExtension(entry, { ...tokens, ...(await oauth.refreshToken(tokens, new AbortController().signal)) });
  const flow = FLOWS[entry.id];
  if (!flow?.refresh || !tokens.refresh) throw new UserError("It has no refresh token.");
  const clientId = typeof tokens.clientId === "string" ? tokens.clientId : clientIdOf(entry);
  return flow.refresh(tokens, settingsOf(entry, agentDir, clientId));
}

function settingsOf({ config, builtIn }: ProviderEntry, agentDir: string, clientId = ""): FlowSettings {
  return {
    clientId,
    origin: config.oauthUrl,
    port: config.oauthPort,
    baseUrl: config.baseUrl ?? builtIn?.baseUrl ?? "",
    agentDir,
  };
}

function fromExtension({ id }: ProviderEntry, tokens: object): Credential {
  const parsed = credentialSchema.safeParse({ ...tokens, type: "oauth" });
  if (!parsed.success) throw new UserError(`The extension's login for ${id} must give access, refresh and expires.`);
  return parsed.data;
}
