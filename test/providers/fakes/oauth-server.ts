// An authorization server with each vendor's routes. It checks PKCE, and a refresh token works once.

import { createHash } from "node:crypto";

export const CLIENT_ID = "client-of-the-user";
const REGISTERED_ID = "oaiapp_registered";
const PLAN_SCOPE = "chatgpt.tokens.use.direct";

function jwt(claims: object): string {
  return `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.signature`;
}

export class OAuthServer implements Disposable {
  readonly log: { path: string; fields: Record<string, string>; headers: Headers }[] = [];
  /** The refresh tokens that have not been spent. */
  readonly live = new Set<string>();
  /** What the user does on the consent page. */
  consent: "allow" | "deny" | "withhold-plan" = "allow";
  /** Changes the ID token's claims. */
  claims = {};
  /** Runs before a refresh is answered, and may answer in its place. */
  onRefresh: () => Promise<Response | undefined> | Response | undefined = () => undefined;
  rotates = true;
  /** Whether GitHub gives this client Copilot's session tokens. */
  grantsSessions = true;
  #serial = 0;
  #polls = 0;
  readonly #codes = new Map<string, Record<string, string>>();
  readonly #server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: (request) => this.#answer(request),
  });

  get url(): string {
    return this.#server.url.origin;
  }

  get refreshes() {
    return this.log.filter(({ fields }) => fields.grant_type === "refresh_token");
  }

  [Symbol.dispose](): void {
    void this.#server.stop(true);
  }

  async #answer(request: Request): Promise<Response> {
    const { pathname: path, search } = new URL(request.url);
    const text = await request.text();
    const isJson = request.headers.get("content-type")?.includes("json");
    const fields = isJson ? JSON.parse(text) : Object.fromEntries(new URLSearchParams(text || search));
    this.log.push({ path, fields, headers: request.headers });
    if (/\/(authorize|auth)$/.test(path)) return this.#authorize(fields);
    if (fields.client_id !== undefined && ![CLIENT_ID, REGISTERED_ID].includes(fields.client_id))
      return refuse("invalid_client");
    const holder = request.headers.get("authorization")?.replace("Bearer ", "") ?? "";
    switch (path) {
      case "/v1/oauth":
        return Response.json({ authorizationEndpoint: `${this.url}/authorize` });
      case "/api/v1/auth/keys":
        return this.#redeem(fields) ? Response.json({ key: "!sk-or-$minted" }) : refuse("invalid_grant");
      case "/copilot_internal/v2/token":
        if (!this.grantsSessions) return refuse("forbidden", 403);
        return holder.startsWith("e30.")
          ? Response.json({ token: `session-${++this.#serial}`, expires_at: Date.now() / 1e3 + 1_800 })
          : refuse("bad");
      case "/muse-code/key":
        return holder.startsWith("e30.") && request.headers.has("x-api-version")
          ? Response.json({ api_key: `key-${++this.#serial}` })
          : refuse("bad");
      case "/api/accounts/deviceauth/usercode":
        return Response.json({ device_auth_id: "device-1", user_code: "ABCD-1234", interval: "0" });
      case "/api/accounts/deviceauth/token":
        if (++this.#polls < 3) return new Response("", { status: this.#polls === 1 ? 403 : 404 });
        this.#codes.set("code-0", {
          code_challenge: challengeOf("verifier"),
          redirect_uri: `${this.url}/deviceauth/callback`,
        });
        return Response.json({ authorization_code: "code-0", code_verifier: "verifier" });
    }
    if (fields.grant_type) return this.#grant(path, fields);
    return Response.json({
      device_code: "device-1",
      user_code: "ABCD-1234",
      verification_uri: `${this.url}/device`,
      interval: 0,
      expires_in: 600,
    });
  }

  #authorize(fields: Record<string, string>): Response {
    if (fields.code_challenge_method !== "S256") return refuse("invalid_request");
    const back = new URL(fields.redirect_uri ?? fields.callback_url);
    const code = `code-${++this.#serial}`;
    this.#codes.set(code, fields);
    if (fields.state) back.searchParams.set("state", fields.state);
    if (fields.client_id === "dynamic_agent_client") back.searchParams.set("client_id", REGISTERED_ID);
    back.searchParams.set(...(this.consent === "deny" ? ["error", "access_denied"] : ["code", code]));
    return Response.redirect(back.href, 302);
  }

  #redeem({ code, code_verifier, redirect_uri }: Record<string, string>): Record<string, string> | undefined {
    const asked = this.#codes.get(code);
    this.#codes.delete(code);
    return asked?.code_challenge === challengeOf(code_verifier) && asked.redirect_uri === redirect_uri
      ? asked
      : undefined;
  }

  async #grant(path: string, fields: Record<string, string>): Promise<Response> {
    if (path.startsWith("/api/accounts/") && fields.resource !== "https://api.openai.com/v1")
      return refuse("invalid_target");
    if (fields.grant_type === "authorization_code") {
      const asked = this.#redeem(fields);
      if (!asked) return refuse("invalid_grant");
      const id_token = jwt({
        iss: this.url,
        aud: fields.client_id,
        nonce: asked.nonce,
        exp: Date.now() / 1e3 + 600,
        ...this.claims,
      });
      return this.#issue({
        id_token,
        scope: this.consent === "allow" ? asked.scope : asked.scope.replace(PLAN_SCOPE, ""),
      });
    }
    if (fields.grant_type === "refresh_token") {
      if (!this.live.has(fields.refresh_token))
        return refuse("invalid_grant", 400, `${fields.refresh_token} was used already`);
      const override = await this.onRefresh();
      if (override) return override;
      if (this.rotates) this.live.delete(fields.refresh_token);
      return this.#issue(this.rotates ? {} : { refresh_token: undefined });
    }
    // GitHub reports these with status 200.
    const status = path.startsWith("/login/") ? 200 : 400;
    if (++this.#polls < 3) return refuse("authorization_pending", status);
    return this.consent === "deny" ? refuse("access_denied", status) : this.#issue({});
  }

  #issue(extra: object): Response {
    const serial = ++this.#serial;
    this.live.add(`refresh-${serial}`);
    const access_token = jwt({ serial, "https://api.openai.com/auth": { chatgpt_account_id: "account-1" } });
    return Response.json({ access_token, refresh_token: `refresh-${serial}`, expires_in: 3_600, ...extra });
  }
}

function challengeOf(verifier = ""): string {
  return createHash("sha256").update(verifier).digest("base64url");
}

function refuse(error: string, status = 400, error_description?: string): Response {
  return Response.json({ error, error_description }, { status });
}
