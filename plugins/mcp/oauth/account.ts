import { join } from "node:path";
import * as mcp from "@modelcontextprotocol/client";
import { UserError } from "atomic-agent/plugin";
import type { HttpConfig } from "../config/entry.ts";
import { ValueResolver } from "../config/values.ts";
import type { ServerHost } from "../server-host.ts";
import { startFlow } from "./flow.ts";
import { type Login, LoginStore } from "./login-store.ts";
import { type LoginPrompt, sendToLogin } from "./redirect.ts";

/** What a server said that it wants, when it turned a request away. */
export type Challenge = Pick<mcp.AuthOptions, "scope" | "resourceMetadataUrl">;

export class LoginRequired extends Error {
  constructor(readonly challenge: Challenge) {
    super("a login is required");
  }
}

/** The user's login to one server. */
export class Account {
  private readonly resolver: ValueResolver;
  private readonly serverUrl: URL;
  private readonly store: LoginStore;

  constructor(
    name: string,
    private readonly config: HttpConfig,
    private readonly host: ServerHost,
  ) {
    this.resolver = new ValueResolver(host.cwd, host.registerSecret);
    this.serverUrl = this.resolver.url(config.url);
    this.store = new LoginStore(join(host.agentDir, "mcp-auth.json"), `${name} ${this.serverUrl.href}`);
  }

  /** Credentials for a connection. It never involves the user: when that is needed, it throws LoginRequired. */
  authProvider(): mcp.AuthProvider {
    let token: string | undefined;
    const adopt = (login: Login): Login => {
      token = login.tokens?.access_token;
      for (const secret of [token, login.tokens?.refresh_token]) if (secret) this.host.registerSecret(secret);
      return login;
    };
    adopt(this.store.read());
    return {
      token: async () => token,
      onUnauthorized: ({ response }) => {
        const { scope, resourceMetadataUrl } = mcp.extractWWWAuthenticateParams(response);
        const rejected = token;
        // A refresh token may be good for one use. If another process has just used it, its result is ours too.
        return this.store.update(async (login) => {
          const isNewer = login.tokens !== undefined && login.tokens.access_token !== rejected;
          if (!isNewer) await this.refresh(login, { scope, resourceMetadataUrl });
          return adopt(login);
        });
      },
    };
  }

  async logIn(challenge: Challenge, prompt: LoginPrompt): Promise<void> {
    const { oauth } = this.config;
    const login: Login = { scope: mcp.computeScopeUnion(oauth.scope, this.store.read().scope, challenge.scope) };
    const options = { ...challenge, scope: login.scope, serverUrl: this.serverUrl };
    const advance = await startFlow(login, oauth, this.resolver);
    const query = await sendToLogin(oauth, prompt, (redirectUrl) => {
      login.redirectUrl = redirectUrl;
      return advance(options);
    });
    const authorizationCode = query.get("code");
    if (!authorizationCode) throw new UserError(query.get("error_description") ?? query.get("error") ?? "no code came");
    await advance({ ...options, authorizationCode, iss: query.get("iss") ?? undefined });
    await this.store.update(() => login);
  }

  /** False if there was no login. */
  async logOut(): Promise<boolean> {
    if (!this.store.read().tokens) return false;
    await this.store.update(() => undefined);
    return true;
  }

  /** Keeps a scope that the server has asked for, so that the next login, in whichever process, includes it. */
  rememberScope(scope: string): Promise<void> {
    return this.store.update((login) => ({ ...login, scope: mcp.computeScopeUnion(login.scope, scope) }));
  }

  private async refresh(login: Login, challenge: Challenge): Promise<void> {
    if (!login.tokens?.refresh_token) throw new LoginRequired(challenge);
    const advance = await startFlow(login, this.config.oauth, this.resolver);
    const page = await advance({ ...challenge, serverUrl: this.serverUrl }).catch((error) => {
      throw error instanceof mcp.OAuthError ? new LoginRequired(challenge) : error;
    });
    if (page) throw new LoginRequired(challenge);
  }
}
