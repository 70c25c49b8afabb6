import * as z from "zod";
import { UserError } from "../../../../platform/errors.ts";
import { answerTo } from "../../../login.ts";
import type { OAuthCredential } from "../../credential.ts";
import { authorizeDevice } from "../device.ts";
import { exchange, OAuthError } from "../exchange.ts";
import type { Client, Flow } from "../flow.ts";

const PUBLIC_HOST = "github.com";
const ASK_AGAIN_MS = 3_600_000;

const sessionSchema = z.object({ token: z.string(), expires_at: z.number() });

/** GitHub's token is kept as `refresh`, and buys short-lived Copilot tokens. */
export const copilotFlow: Flow = {
  origin: `https://${PUBLIC_HOST}`,
  tokenPath: "/login/oauth/access_token",
  refresh: startSession,

  async login(login) {
    const message = "Your GitHub Enterprise domain, or nothing for github.com:";
    const host = hostOf(await answerTo(login.interaction.onPrompt({ message, placeholder: "company.ghe.com" })));
    const at = (path: string): string => login.at(path, `https://${host}`);
    const { access_token } = await authorizeDevice({ ...login, at }, "/login/device/code", "read:user");
    const enterpriseUrl = host === PUBLIC_HOST ? undefined : host;
    return startSession(login, { type: "oauth", access: "", expires: 0, refresh: access_token, enterpriseUrl });
  },
};

async function startSession(client: Client, tokens: OAuthCredential): Promise<OAuthCredential> {
  const host = hostOf(String(tokens.enterpriseUrl ?? ""));
  const url = client.at("/copilot_internal/v2/token", `https://api.${host}`);
  try {
    const session = await exchange(url, sessionSchema, { headers: { authorization: `Bearer ${tokens.refresh}` } });
    return { ...tokens, access: session.token, expires: session.expires_at * 1_000 };
  } catch (error) {
    // GitHub keeps that exchange for its own editors, and Copilot takes other clients' tokens as they are.
    // An enterprise's token is not for the public host.
    const isWithheld = error instanceof OAuthError && (error.status === 403 || error.status === 404);
    if (!isWithheld || host !== PUBLIC_HOST) throw error;
    return { ...tokens, access: tokens.refresh, expires: Date.now() + ASK_AGAIN_MS };
  }
}

function hostOf(domain: string): string {
  const host = domain ? URL.parse(domain.includes("://") ? domain : `https://${domain}`)?.host : PUBLIC_HOST;
  if (!host) throw new UserError(`"${domain}" is not a domain. Give one such as company.ghe.com.`);
  return host;
}
