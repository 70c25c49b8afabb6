// Logging in to a server through the user's browser.

import { computeScopeUnion } from "@modelcontextprotocol/client";
import { openBrowser } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import type { ServerDefinition } from "../config/load.ts";
import { ValueResolver } from "../config/values.ts";
import type { ServerHost } from "../server-host.ts";
import type { Challenge, OAuthTarget } from "./auth-provider.ts";
import { OAuthFlow } from "./flow.ts";
import { LoginStore } from "./login-store.ts";
import { type AskForAddress, Redirect } from "./redirect.ts";

type Server = { definition: ServerDefinition; host: ServerHost };
type LoginTarget = OAuthTarget & { store: LoginStore };

export interface LoginPrompt {
  show(url: URL): void;
  askForAddress: AskForAddress;
}

/** Keeps a scope that a server has asked for, so that the next login, in whichever process, includes it. */
export async function rememberScope(server: Server, scope: string): Promise<void> {
  await loginTargetOf(server).store.update((login) => ({ ...login, scope: computeScopeUnion(login.scope, scope) }));
}

/** False if there was no login. */
export async function logOut(server: Server): Promise<boolean> {
  const { store } = loginTargetOf(server);
  if (!store.read().tokens) return false;
  await store.update(() => undefined);
  return true;
}

export function loginTargetOf({ host, definition: { name, config } }: Server): LoginTarget {
  if (config.type === "stdio") throw new UserError(`"${name}" is a local command, and has no login.`);
  const hasOwnCredential = Object.keys(config.headers).some((header) => header.toLowerCase() === "authorization");
  if (hasOwnCredential || config.oauth.grantType !== "authorization_code") {
    throw new UserError(`"${name}" has its credentials in its entry, and has no login. Change them there.`);
  }
  const resolver = new ValueResolver(host.cwd, host.registerSecret);
  const url = resolver.url(config.url);
  return { name, url, oauth: config.oauth, resolver, host, store: new LoginStore(host.agentDir, name, url) };
}

export async function authorize(target: LoginTarget, challenge: Challenge, prompt: LoginPrompt): Promise<void> {
  const { url, oauth, resolver, store } = target;
  const scope = computeScopeUnion(oauth.scope, store.read().scope, challenge.scope);
  const options = { ...challenge, scope, serverUrl: url };
  using redirect = new Redirect(oauth);
  const draft = await OAuthFlow.from({ redirectUrl: redirect.url, scope }, oauth, resolver);
  await draft.advance(options);
  const page = draft.authorizationUrl;
  if (!page) throw new UserError("it gave no login URL");
  page.searchParams.set("state", redirect.state);
  prompt.show(page);
  openBrowser(page);

  const query = await redirect.wait(prompt.askForAddress);
  const authorizationCode = query.get("code");
  if (!authorizationCode) throw new UserError(query.get("error_description") ?? query.get("error") ?? "no code came");
  await draft.advance({ ...options, authorizationCode, iss: query.get("iss") ?? undefined });
  await store.update(() => draft.login);
}
