// Logging in to a server through the user's browser.

import { computeScopeUnion } from "@modelcontextprotocol/client";
import { abortable, messageOf, openBrowser, UserError } from "atomic-agent/plugin";
import type { OAuthConfig } from "../config/entry.ts";
import { ValueResolver } from "../config/values.ts";
import type { Server } from "../server.ts";
import type { OAuthTarget } from "./auth-provider.ts";
import { LoginDraft } from "./draft.ts";
import { LoginStore } from "./login-store.ts";

const LOGIN_LIMIT_MINUTES = 5;

export interface LoginPrompt {
  show(url: URL): void;
  /** The address that the browser ended at, for when it runs on another machine. Undefined gives up. */
  askForRedirect(signal: AbortSignal): Promise<string | undefined>;
}

/** Logs in, stores the result and connects with it. */
export async function logIn(server: Server, prompt: LoginPrompt): Promise<void> {
  const { url, oauth, resolver, store } = targetOf(server);
  // Only a refusal says which scopes the server wants, and where its metadata is.
  if (server.state.status !== "needs-login") await server.connect().catch(() => {});
  const challenge = server.state.status === "needs-login" ? server.state.challenge : {};
  const scope = computeScopeUnion(oauth.scope, store.read().scope, challenge.scope);
  const options = { ...challenge, scope, serverUrl: url };

  const redirect = Promise.withResolvers<URLSearchParams>();
  let expectedState: string | undefined;
  const accept = (address: string): boolean => {
    const query = URL.parse(address.trim())?.searchParams;
    if (query && query.get("state") === expectedState) redirect.resolve(query);
    return query?.get("state") === expectedState;
  };
  const callback = listenForRedirect(oauth, accept);
  const finished = new AbortController();
  try {
    const draft = await LoginDraft.from({ redirectUrl: callback.url, scope }, oauth, resolver);
    expectedState = draft.expectedState;
    await draft.advance(options);
    if (!draft.authorizationUrl) throw new UserError("it names no page to log in at");
    prompt.show(draft.authorizationUrl);
    openBrowser(draft.authorizationUrl);
    acceptPasted(prompt, accept, finished.signal).catch(redirect.reject);

    const query = await abortable(redirect.promise, AbortSignal.timeout(LOGIN_LIMIT_MINUTES * 60_000));
    const authorizationCode = query.get("code");
    if (!authorizationCode) throw new UserError(query.get("error_description") ?? query.get("error") ?? "no code came");
    await draft.advance({ ...options, authorizationCode, iss: query.get("iss") ?? undefined });
    await store.update(() => draft.login);
  } catch (error) {
    throw new UserError(`The login to "${server.name}" failed: ${messageOf(error)}`);
  } finally {
    finished.abort();
    callback.stop();
  }
  await server.reconnect();
}

/** Keeps a scope that a server has asked for, so that the next login, in whichever process, includes it. */
export async function rememberScope(server: Server, scope: string): Promise<void> {
  await targetOf(server).store.update((login) => ({ ...login, scope: computeScopeUnion(login.scope, scope) }));
}

/** False if there was no login. */
export async function logOut(server: Server): Promise<boolean> {
  const { store } = targetOf(server);
  if (!store.read().tokens) return false;
  await store.update(() => undefined);
  return true;
}

function targetOf({ name, host, definition: { config } }: Server): OAuthTarget & { store: LoginStore } {
  if (config.type === "stdio") throw new UserError(`"${name}" is a local command, and has no login.`);
  const hasOwnCredential = Object.keys(config.headers).some((header) => header.toLowerCase() === "authorization");
  if (hasOwnCredential || config.oauth.grantType !== "authorization_code") {
    throw new UserError(`"${name}" has its credentials in its entry, and has no login. Change them there.`);
  }
  const resolver = new ValueResolver(host.cwd, host.registerSecret);
  const url = resolver.url(config.url);
  return { name, url, oauth: config.oauth, resolver, host, store: new LoginStore(host.agentDir, name, url) };
}

async function acceptPasted(prompt: LoginPrompt, accept: (url: string) => boolean, done: AbortSignal): Promise<void> {
  while (true) {
    const pasted = await prompt.askForRedirect(done);
    if (done.aborted) return;
    if (pasted === undefined) throw new UserError("it was cancelled");
    if (accept(pasted)) return;
  }
}

function listenForRedirect(oauth: OAuthConfig, accept: (url: string) => boolean): { url: string; stop(): void } {
  const url = new URL(oauth.callbackUrl ?? "http://127.0.0.1/callback");
  const port = Number(url.port) || (oauth.callbackPort ?? 0);
  try {
    const server = Bun.serve({
      hostname: url.hostname === "[::1]" ? "::1" : "127.0.0.1",
      port,
      fetch: (request) =>
        accept(request.url)
          ? new Response("atomic has the answer. You can close this page.")
          : new Response("This is not the login that atomic is waiting for.", { status: 400 }),
    });
    // A registered address must be sent exactly as it was written.
    const written = url.port ? oauth.callbackUrl : undefined;
    url.port = String(server.port);
    return { url: written ?? url.href, stop: () => void server.stop() };
  } catch {
    throw new UserError(
      `Port ${port}, where the login is to return, is in use. Free it, or change oauth.callbackPort.`,
    );
  }
}
