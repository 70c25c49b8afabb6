import { describe, expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { builtInProvider } from "../../src/providers/catalog/providers.ts";
import { escapeConfigValue, expandConfigValue, resolveConfigValue } from "../../src/providers/config-value.ts";
import { Workspace } from "../support/workspace.ts";
import { connect, targetNamed } from "./fakes/targets.ts";
import { KEY } from "./fakes/vendor.ts";
import { HELLO, Sandbox } from "./sandbox.ts";

const keyOf = async (runtime, provider: string) =>
  (await runtime.getApiKeyAndHeaders(runtime.defaultModel(provider))).apiKey;

describe("configured values", () => {
  test.each([
    ["MY_KEY", "MY_KEY"],
    ["$A", "one"],
    ["${A}_$B-x", "one_two-x"],
    ["$$A", "$A"],
    ["$!run", "!run"],
    ["costs 5$", "costs 5$"],
    ["!printf ' %s\\n' \"$A\"", "one"],
  ])("%p is %p", async (value, expected) => {
    expect(await resolveConfigValue(value, "The key", { A: "one", B: "two", PATH: process.env.PATH })).toBe(expected);
  });

  test.each([
    ["$A-$EMPTY", "needs the environment variable EMPTY"],
    ["!echo s3cret; exit 3", "exited with code 3"],
    ["!true", "printed nothing"],
  ])("%p fails, without being quoted", async (value, message) => {
    const error = await resolveConfigValue(value, "The key", { A: "one", EMPTY: "" }).catch((failure) => failure);
    expect(error.message).toContain(message);
    expect(error.message).not.toContain("s3cret");
  });

  test("any text survives escaping", () => {
    const text = fc.string({ unit: fc.constantFrom(..."$!{}Aa_ ") });
    fc.assert(
      fc.property(text, (value) => expandConfigValue(escapeConfigValue(value), { A: "x" }) === value),
      { seed: 1 },
    );
  });
});

describe("which credential is used", () => {
  test("--api-key, then auth.json, then models.json, then the environment", async () => {
    using sandbox = new Sandbox({ GROQ_API_KEY: " environment\r" });
    expect(await keyOf(sandbox.runtime(), "groq")).toBe("environment");
    const runtime = sandbox.runtime({ groq: { apiKey: "models" } });
    expect(await keyOf(runtime, "groq")).toBe("models");
    sandbox.write(
      "auth.json",
      `\uFEFF${JSON.stringify({ groq: { type: "api_key", key: "$K", env: { K: "auth" } } }, null, 2).replaceAll("\n", "\r\n")}`,
    );
    expect(await keyOf(runtime, "groq")).toBe("auth");
    runtime.setRuntimeApiKey("Groq", "flag");
    expect(await keyOf(runtime, "groq")).toBe("flag");
  });

  test("a command runs once for auth.json, for each request for models.json, and never for a listing", async () => {
    using sandbox = new Sandbox();
    const counting = (file: string) =>
      `!cd ${sandbox.agentDir}; echo >> ${file}; echo secret-$(wc -l < ${file} | tr -d ' ')`;
    sandbox.write("auth.json", { groq: { type: "api_key", key: counting("a") } });
    const runtime = sandbox.runtime({ xai: { apiKey: counting("b") } });
    expect(new Set(runtime.getAvailable().map(({ provider }) => provider))).toEqual(new Set(["xai", "groq"]));
    expect(runtime.secrets()).toEqual([]);
    const keys = [];
    for (const provider of ["groq", "groq", "xai", "xai"]) keys.push(await keyOf(runtime, provider));
    expect(keys).toEqual(["secret-1", "secret-1", "secret-1", "secret-2"]);
    expect(runtime.secrets()).toContain("secret-2");
  });

  test("a stored key that cannot be had is an error, not a reason to use the environment's", async () => {
    using sandbox = new Sandbox({ GROQ_API_KEY: "environment" });
    sandbox.write("auth.json", { groq: { type: "api_key", key: "$UNSET_KEY" } });
    await expect(keyOf(sandbox.runtime(), "groq")).rejects.toThrow(
      /auth\.json needs the environment variable UNSET_KEY/,
    );
  });

  test("a credential is known as a secret as soon as it is given", async () => {
    using sandbox = new Sandbox();
    const runtime = sandbox.runtime();
    expect(runtime.secrets()).toEqual([]);
    await runtime.logins.save("groq", { type: "api_key", key: "saved" });
    runtime.registerProvider("xai", { apiKey: "registered" });
    runtime.setRuntimeApiKey("meta", "passed");
    expect(runtime.secrets().sort()).toEqual(["passed", "registered", "saved"]);
  });

  test("secret headers are known as secrets, and are not listed with the model", () => {
    using sandbox = new Sandbox({ TEAM: "header-secret-0123456789" });
    const models = [{ id: "m", headers: { "x-api-token": "model-secret-0123456789" } }];
    const runtime = sandbox.runtime({
      groq: { headers: { Authorization: "Bearer $TEAM", "x-title": "plain" }, models },
    });
    expect(runtime.secrets().sort()).toEqual(["header-secret-0123456789", "model-secret-0123456789"]);
    expect(JSON.stringify(runtime.find("groq", "m"))).not.toContain("secret");
  });

  test.each([
    ['{"groq": {"type": "api_key", "key": "s3cret"},\n}', "a trailing comma at line 1"],
    ['{"groq": "s3cret"}', '"groq" is not valid'],
  ])("a broken auth.json is named and not quoted: %p", (text, message) => {
    using sandbox = new Sandbox();
    sandbox.write("auth.json", text);
    expect(() => sandbox.runtime()).toThrow(message);
    expect(() => sandbox.runtime()).not.toThrow("s3cret");
  });

  test("the files of the first format still open", async () => {
    using sandbox = new Sandbox();
    cpSync(join(import.meta.dir, "../fixtures/providers/v1"), sandbox.agentDir, { recursive: true });
    const runtime = sandbox.runtime();
    expect(await keyOf(runtime, "groq")).toBe("fixture-key");
    expect(await keyOf(runtime, "openai")).toBe("fixture-access");
    expect(runtime.find("ollama", "qwen3:8b")).toMatchObject({ contextWindow: 32_768, reasoning: true });
  });
});

describe("on the wire", () => {
  test.each([
    ["anthropic", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL"],
    ["openai", "OPENAI_API_KEY", "OPENAI_BASE_URL"],
  ])("%s: %s goes to %s, and a stored key does not", async (provider, keyVariable, urlVariable) => {
    using sandbox = new Sandbox({ [keyVariable]: KEY });
    let arrivals = 0;
    process.env[urlVariable] = sandbox.serve(() => new Response(String(++arrivals), { status: 400 }));
    const runtime = sandbox.runtime();
    const model = runtime.defaultModel(provider)!;
    const addressFor = (key: string) => builtInProvider(provider)?.address?.(model, { env: process.env, key });
    expect([addressFor(KEY), addressFor("stored")]).toEqual([process.env[urlVariable], model.baseUrl]);
    await runtime.complete(model, HELLO);
    expect(arrivals).toBe(1);
  });

  test("ANTHROPIC_AUTH_TOKEN goes as a bearer token alone", async () => {
    using sandbox = new Sandbox({ ANTHROPIC_AUTH_TOKEN: KEY, ANTHROPIC_API_KEY: "unused-key" });
    const { vendor, complete } = connect(sandbox, targetNamed("Anthropic Messages"), null);
    expect((await complete(HELLO)).failure).toBeUndefined();
    expect(vendor.last.headers.get("authorization")).toBe(`Bearer ${KEY}`);
    expect(vendor.last.headers.has("x-api-key")).toBe(false);
  });

  test.each([{ ...targetNamed("Anthropic Messages"), provider: "minimax" }, targetNamed("Chat Completions")])(
    "$provider is sent nothing from the variables of its SDK's vendor",
    async (target) => {
      const names = [
        "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_API_KEY",
        "OPENAI_API_KEY",
        "OPENAI_ORG_ID",
        "OPENAI_PROJECT_ID",
      ];
      const custom = { ANTHROPIC_CUSTOM_HEADERS: "x-mine: leak", OPENAI_CUSTOM_HEADERS: "x-mine: leak" };
      using sandbox = new Sandbox({ ...Object.fromEntries(names.map((name) => [name, "leak"])), ...custom });
      const { vendor, complete } = connect(sandbox, target);
      expect((await complete(HELLO)).failure).toBeUndefined();
      expect(JSON.stringify(vendor.last.headers)).not.toMatch(/leak|unused/);
    },
  );

  test.each([
    [{ AWS_ACCESS_KEY_ID: "AKIATEST", AWS_SECRET_ACCESS_KEY: KEY, AWS_DEFAULT_REGION: "eu-west-1" }, "eu-west-1"],
    [{ AWS_ACCESS_KEY_ID: "AKIATEST", AWS_SECRET_ACCESS_KEY: KEY }, "us-east-1"],
  ])("Bedrock signs with %j", async (env, region) => {
    using sandbox = new Sandbox(env);
    const { vendor, complete } = connect(sandbox, targetNamed("Bedrock"), null);
    expect((await complete(HELLO)).message.errorMessage).toBeUndefined();
    expect(vendor.last.headers.get("authorization")).toContain(`/${region}/bedrock/aws4_request`);
  });

  test("Bedrock says what to do when the profile gives no credentials", async () => {
    using sandbox = new Sandbox({ AWS_PROFILE: "missing", AWS_REGION: "us-east-1" });
    const { message, failure } = await connect(sandbox, targetNamed("Bedrock"), null).complete(HELLO);
    expect(failure).toEqual({ kind: "auth" });
    expect(message.errorMessage).toContain("aws sso login");
  });
});

describe("atomic auth", () => {
  test.each([
    [["--provider", "scripted"], 0, { status: "ready", provider: "scripted", authType: "api_key" }],
    [
      ["--model", "scripted-1", "--credentials"],
      0,
      { status: "ready", provider: "scripted", authType: "api_key", credentials: "scripted" },
    ],
    [["--provider", "nobody"], 1, { status: "not_ready", provider: "nobody", reason: "provider_not_found" }],
    [["--provider", "xai"], 1, { status: "not_ready", provider: "xai", reason: "credentials_not_configured" }],
    [["--provider", "groq"], 1, { status: "not_ready", provider: "groq", reason: "credential_not_available" }],
    [["--model", "no-such-model"], 2, { status: "invalid", reason: "invalid_state" }],
  ])("check %j", async (args, expectedCode, expected) => {
    using w = new Workspace();
    w.config("auth.json", { groq: { type: "api_key", key: "!exit 1" } });
    const { code, stdout } = await w.run(["auth", "check", "--json", ...args]);
    expect([code, JSON.parse(stdout)]).toEqual([expectedCode, expected]);
    expect(w.model.requests).toEqual([]);
  });

  test("an extension's provider is known, and what the extension prints stays off stdout", async () => {
    using w = new Workspace();
    const provider = { baseUrl: w.model.url, api: "openai-completions", apiKey: "its-key", models: [{ id: "m" }] };
    w.write(
      join(w.agentDir, "extensions/mine.ts"),
      `export default (pi) => { console.log("noise"); pi.registerProvider("mine", ${JSON.stringify(provider)}); };`,
    );
    expect(await w.run(["auth", "print-api-key", "--provider", "mine"])).toMatchObject({
      code: 0,
      stdout: "its-key\n",
    });
  });

  test("a usage error goes to stderr", async () => {
    using w = new Workspace();
    expect(await w.run(["auth", "check"])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining("Name a provider"),
    });
  });

  test("pi's API keys are read, and its tokens never", async () => {
    using w = new Workspace();
    delete w.env.PI_CODING_AGENT_DIR;
    const tokens = { type: "oauth", access: "a", refresh: "r", expires: Date.now() + 3_600_000 };
    w.write(
      join(w.home, ".pi/agent/auth.json"),
      JSON.stringify({ groq: { type: "api_key", key: "from-pi" }, xai: tokens }),
    );
    expect((await w.run(["auth", "print-api-key", "--provider", "groq"])).stdout).toBe("from-pi\n");
    expect(await w.run(["auth", "check", "--provider", "xai"])).toMatchObject({ code: 1, stdout: "not_ready\n" });
  });
});
