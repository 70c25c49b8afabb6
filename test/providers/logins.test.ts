import { describe, expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { LoginCancelled } from "../../src/providers/login.ts";
import { until, Workspace } from "../support/workspace.ts";
import { CLIENT_ID, OAuthServer } from "./fakes/oauth-server.ts";
import { Sandbox } from "./sandbox.ts";

const never = ({ signal }) => new Promise((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
const onThisMachine = (url: string) => url.replace("//localhost", "//127.0.0.1");

/** The address that the consent page sends the browser back to. */
async function consent(url: string): Promise<string> {
  return (await fetch(url, { redirect: "manual" })).headers.get("location")!;
}

/** A user whose browser is on this machine, or who pastes its address, or who enters a code. */
function person(way: "browser" | "paste" | "device", overrides = {}) {
  let returned: Promise<string>;
  const codes: string[] = [];
  return {
    codes,
    onAuth({ url }) {
      returned = consent(url);
      if (way === "browser") void returned.then((address) => fetch(onThisMachine(address)));
    },
    onDeviceCode: ({ userCode }) => codes.push(userCode),
    onSelect: async () => (way === "device" ? "device" : "browser"),
    onPrompt: async (prompt) => (prompt.signal ? (way === "paste" ? ` ${await returned}\n` : never(prompt)) : ""),
    ...overrides,
  };
}

function configFor(provider: string, server: OAuthServer, extra = {}) {
  const oauthClientId = ["openai", "openrouter"].includes(provider) ? undefined : CLIENT_ID;
  return { [provider]: { baseUrl: `${server.url}/v1`, oauthUrl: server.url, oauthPort: 0, oauthClientId, ...extra } };
}

const expired = (refresh: string) => ({ type: "oauth", access: "stale-access", refresh, expires: 1 });

describe("subscription logins", () => {
  test.each([
    ["openai", "browser"],
    ["openai", "paste"],
    ["openai-codex", "browser"],
    ["openai-codex", "paste"],
    ["openai-codex", "device"],
    ["github-copilot", "device"],
    ["kimi-coding", "device"],
    ["xai", "device"],
    ["meta", "device"],
    ["radius", "browser"],
    ["radius", "device"],
  ])("%s logs in by %s, as atomic, and later renews its token", async (provider, way) => {
    using sandbox = new Sandbox();
    using server = new OAuthServer();
    const runtime = sandbox.runtime(configFor(provider, server));
    const user = person(way);
    await runtime.logins.login(provider, "oauth", user);
    expect(user.codes).toEqual(way === "device" ? ["ABCD-1234"] : []);
    expect(statSync(join(sandbox.agentDir, "auth.json")).mode & 0o777).toBe(0o600);
    expect(server.log.at(-1)!.headers.get("user-agent")).toStartWith("atomic/");

    const entry = runtime.catalog.entryOf({ provider });
    const first = await runtime.credentials.resolve(entry);
    const renewed = await runtime.credentials.resolve(entry, { minValidityMs: Number.POSITIVE_INFINITY });
    expect(renewed.key).not.toBe(first.key);
    expect(JSON.parse(sandbox.read("auth.json"))[provider]).toMatchObject({ type: "oauth", access: renewed.key });
    expect(runtime.secrets()).toContain(renewed.tokens!.refresh);
  });

  test.each(["browser", "paste"])(
    "OpenRouter mints a key by %s, which is stored as text and never run",
    async (way) => {
      using sandbox = new Sandbox();
      using server = new OAuthServer();
      const runtime = sandbox.runtime(configFor("openrouter", server));
      await runtime.logins.login("openrouter", "oauth", person(way));
      expect((await runtime.getApiKeyAndHeaders(runtime.defaultModel()!)).apiKey).toBe("!sk-or-$minted");
    },
  );

  test("Copilot uses GitHub's own token where it gives no session token, but never an enterprise's", async () => {
    using sandbox = new Sandbox();
    using server = Object.assign(new OAuthServer(), { grantsSessions: false });
    const { logins } = sandbox.runtime(configFor("github-copilot", server));
    const employee = person("device", { onPrompt: async () => "company.test" });
    await expect(logins.login("github-copilot", "oauth", employee)).rejects.toThrow("403");
    await logins.login("github-copilot", "oauth", person("device"));
    const { access, refresh } = JSON.parse(sandbox.read("auth.json"))["github-copilot"];
    expect(access).toBe(refresh);
  });

  test("ChatGPT registers a client once, and keeps one host id", async () => {
    using sandbox = new Sandbox();
    using server = new OAuthServer();
    const { logins } = sandbox.runtime(configFor("openai", server));
    await logins.login("openai", "oauth", person("browser"));
    await logins.login("openai", "oauth", person("browser"));
    const [first, second] = server.log.filter(({ path }) => path.endsWith("/authorize")).map(({ fields }) => fields);
    expect(first).toMatchObject({ client_id: "dynamic_agent_client", agent_name_hint: "atomic" });
    expect(second).toMatchObject({ client_id: "oaiapp_registered", ext_agent_host_id: first.ext_agent_host_id });
  });

  test.each([
    ["openai", { consent: "deny" }, "access_denied"],
    ["openai", { consent: "withhold-plan" }, "was not granted"],
    ["openai", { claims: { nonce: "another" } }, "does not belong to this login"],
    ["openai", { claims: { aud: "another" } }, "does not belong to this login"],
    ["github-copilot", { consent: "deny" }, "access_denied"],
  ])("%s saves nothing when the server has %j", async (provider, behaviour, message) => {
    using sandbox = new Sandbox();
    using server = Object.assign(new OAuthServer(), behaviour);
    const { logins } = sandbox.runtime(configFor(provider, server));
    await expect(logins.login(provider, "oauth", person("browser"))).rejects.toThrow(message);
    expect(logins.stored()).toEqual([]);
  });

  test("a return with the wrong state is turned away, by browser or by paste, and the login goes on", async () => {
    using sandbox = new Sandbox();
    using server = new OAuthServer();
    const { logins } = sandbox.runtime(configFor("openai", server));
    let returned: Promise<string>;
    const prompts: string[] = [];
    const onPrompt = async ({ message }) => {
      const forged = (await returned).replace(/state=[^&]+/, "state=forged");
      expect((await fetch(forged)).status).toBe(400);
      return prompts.push(message) === 1 ? forged : returned;
    };
    await logins.login(
      "openai",
      "oauth",
      person("paste", { onAuth: ({ url }) => (returned = consent(url)), onPrompt }),
    );
    expect(prompts[1]).toContain("not from this login");
  });

  test("pasting works when another program has the port", async () => {
    using sandbox = new Sandbox();
    using server = new OAuthServer();
    const { logins } = sandbox.runtime(configFor("openai", server, { oauthPort: Number(new URL(server.url).port) }));
    await logins.login("openai", "oauth", person("paste"));
    expect(logins.stored()).toMatchObject([{ provider: "openai", authType: "oauth" }]);
  });

  test("cancelling frees the port", async () => {
    using sandbox = new Sandbox();
    using server = new OAuthServer();
    const controller = new AbortController();
    let callback = "";
    const onAuth = ({ url }) => {
      callback = new URL(url).searchParams.get("redirect_uri")!;
      controller.abort();
    };
    const { logins } = sandbox.runtime(configFor("openai", server));
    const login = logins.login("openai", "oauth", person("browser", { onAuth, signal: controller.signal }));
    await expect(login).rejects.toBeInstanceOf(LoginCancelled);
    const rebound = Bun.serve({
      hostname: "127.0.0.1",
      port: Number(new URL(callback).port),
      fetch: () => new Response(),
    });
    await rebound.stop();
  });

  test("a login that needs a client id, or that its vendor forbids, says so and points to the API key", async () => {
    using sandbox = new Sandbox({ ATOMIC_KIMI_CODING_OAUTH_CLIENT_ID: CLIENT_ID });
    const { logins } = sandbox.runtime();
    const obstacles = Object.fromEntries(
      logins
        .options()
        .flatMap((option) => (option.authType === "oauth" ? [[option.provider, option.unavailable]] : [])),
    );
    expect(Object.keys(obstacles).filter((provider) => !obstacles[provider])).toEqual([
      "openai",
      "openrouter",
      "kimi-coding",
    ]);
    expect(obstacles.xai).toMatch(/ATOMIC_XAI_OAUTH_CLIENT_ID.*API key/);
    await expect(logins.login("anthropic", "oauth", person("browser"))).rejects.toThrow(
      /only in its own products.*API key/,
    );
  });

  test("a gateway's token goes to no other gateway", async () => {
    using sandbox = new Sandbox();
    using server = new OAuthServer();
    using other = new OAuthServer();
    await sandbox.runtime(configFor("radius", server)).logins.login("radius", "oauth", person("device"));
    const { errors } = await sandbox.runtime(configFor("radius", other)).refresh();
    expect(errors.join()).toContain(`belongs to ${server.url}`);
    expect(other.log).toEqual([]);
  });

  test("an extension's login is run, stored and renewed", async () => {
    using sandbox = new Sandbox();
    const runtime = sandbox.runtime();
    const oauth = {
      name: "Corp SSO",
      login: async ({ onPrompt }) => ({
        access: await onPrompt({ message: "Code?" }),
        refresh: "r",
        expires: 1,
        team: "a",
      }),
      refreshToken: async ({ access }) => ({
        access: `${access}-renewed`,
        refresh: "r",
        expires: Date.now() + 3_600_000,
      }),
      getApiKey: ({ access, team }) => `${team}:${access}`,
    };
    runtime.registerProvider("corp", {
      baseUrl: "http://127.0.0.1:1",
      api: "openai-completions",
      models: [{ id: "m" }],
      oauth,
    });
    await runtime.logins.login("corp", "oauth", person("paste", { onPrompt: async () => "code" }));
    expect((await runtime.getApiKeyAndHeaders(runtime.find("corp", "m")!)).apiKey).toBe("a:code-renewed");
  });
});

describe("API keys", () => {
  const typing = (...answers: (string | undefined)[]) => person("paste", { onPrompt: async () => answers.shift() });

  test("a key is saved with the provider's other settings, beside what the file holds", async () => {
    using sandbox = new Sandbox();
    sandbox.write("auth.json", { groq: { type: "api_key", key: "g", note: "kept" } });
    await sandbox.runtime().logins.login("cloudflare-workers-ai", "api_key", typing(" pa$$word-1\n", "account-7"));
    expect(JSON.parse(sandbox.read("auth.json"))).toEqual({
      groq: { type: "api_key", key: "g", note: "kept" },
      "cloudflare-workers-ai": { type: "api_key", key: "pa$$$$word-1", env: { CLOUDFLARE_ACCOUNT_ID: "account-7" } },
    });
  });

  test("a dismissed prompt or a mangled key saves nothing", async () => {
    using sandbox = new Sandbox();
    const { logins } = sandbox.runtime();
    await expect(logins.login("groq", "api_key", typing(undefined))).rejects.toBeInstanceOf(LoginCancelled);
    await expect(logins.login("groq", "api_key", typing("“gsk_1”"))).rejects.toThrow("Copy it again");
    expect(logins.stored()).toEqual([]);
  });

  test("logging out names the credential that still applies", async () => {
    using sandbox = new Sandbox({ AZURE_OPENAI_API_KEY: "from-env" });
    sandbox.write("auth.json", { azure: { type: "api_key", key: "stored" } });
    const sentence = await sandbox.runtime().logins.logout("azure");
    expect(sentence).toBe("Logged out of Azure OpenAI. The credential from AZURE_OPENAI_API_KEY still applies.");
    expect(JSON.parse(sandbox.read("auth.json"))).toEqual({});
  });
});

describe("renewal", () => {
  function loggedIn(sandbox: Sandbox, server: OAuthServer, tokens = expired("refresh-0")) {
    server.live.add("refresh-0");
    sandbox.write("auth.json", { xai: tokens });
    const runtime = sandbox.runtime(configFor("xai", server));
    return { runtime, model: runtime.defaultModel()! };
  }

  test("two processes that find one refresh token expired spend it once, and both use the result", async () => {
    using w = new Workspace();
    using server = new OAuthServer();
    server.live.add("refresh-0");
    w.config("models.json", { providers: configFor("xai", server) });
    w.config("auth.json", { xai: expired("refresh-0") });
    // Whoever refreshes is kept waiting until the other has had the time to find the same stale token.
    server.onRefresh = () => Bun.sleep(400).then(() => undefined);
    const [one, two] = await Promise.all([1, 2].map(() => w.run(["auth", "print-bearer-token", "--provider", "xai"])));
    expect([one.code, two.code]).toEqual([0, 0]);
    expect(one.stdout).toBe(two.stdout);
    expect(server.refreshes).toHaveLength(1);
  });

  test.each([
    ["is refused", "spent-refresh-token", "auth"],
    ["meets a failing server", "refresh-0", "transient"],
  ])("a refresh that %s deletes nothing, shows no token and falls back on no other key", async (_, refresh, kind) => {
    using sandbox = new Sandbox({ XAI_API_KEY: "from-env" });
    using server = new OAuthServer();
    server.onRefresh = () => new Response("", { status: 503 });
    const { runtime, model } = loggedIn(sandbox, server, expired(refresh));
    const before = sandbox.read("auth.json");
    const { message, failure } = await runtime.complete(model, { messages: [] });
    expect(failure?.kind).toBe(kind);
    expect(message.errorMessage).toContain("could not be renewed");
    expect(message.errorMessage).not.toContain(refresh);
    expect(sandbox.read("auth.json")).toBe(before);
    expect(server.log).toHaveLength(1);
  });

  test("a token that is only about to expire is still used when its refresh fails", async () => {
    using sandbox = new Sandbox();
    using server = new OAuthServer();
    const { runtime, model } = loggedIn(sandbox, server, { ...expired("spent"), expires: Date.now() + 120_000 });
    expect((await runtime.getApiKeyAndHeaders(model)).apiKey).toBe("stale-access");
    expect(server.refreshes).toHaveLength(1);
  });

  test("new tokens are saved even if the request was aborted meanwhile", async () => {
    using sandbox = new Sandbox();
    using server = new OAuthServer();
    const controller = new AbortController();
    server.onRefresh = () => void controller.abort();
    const { runtime, model } = loggedIn(sandbox, server);
    expect((await runtime.complete(model, { messages: [] }, { signal: controller.signal })).failure?.kind).toBe(
      "aborted",
    );
    await until("the saved token", () => sandbox.read("auth.json").includes("refresh-1"));
  });

  test("the refresh token is kept when the server sends no new one", async () => {
    using sandbox = new Sandbox();
    using server = Object.assign(new OAuthServer(), { rotates: false });
    const { runtime, model } = loggedIn(sandbox, server);
    await runtime.getApiKeyAndHeaders(model);
    expect(JSON.parse(sandbox.read("auth.json")).xai).toMatchObject({
      refresh: "refresh-0",
      access: expect.stringMatching(/^e30/),
    });
  });
});
