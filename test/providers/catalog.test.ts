import { describe, expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { downloadText } from "../../src/providers/catalog/listing.ts";
import { toListing } from "../../src/providers/catalog/models-dev.ts";
import { builtInProvider, PROVIDERS } from "../../src/providers/catalog/providers.ts";
import { calculateCost } from "../../src/providers/cost.ts";
import { modelKey, supportedThinkingLevels } from "../../src/providers/model.ts";
import { Workspace } from "../support/workspace.ts";
import { Sandbox } from "./sandbox.ts";

/** A provider as models.dev describes it; each model is newer than the next. */
function upstream(models: Record<string, object>) {
  const base = {
    tool_call: true,
    modalities: { input: ["text"], output: ["text"] },
    limit: { context: 1_000, output: 100 },
  };
  const entries = Object.entries(models).map(([id, own], age) => [
    id,
    { id, name: id, release_date: `${2030 - age}`, ...base, ...own },
  ]);
  return { models: Object.fromEntries(entries) };
}

/** Puts a catalogue in place of the embedded one, whose contents change with each release. */
function withCatalogue(sandbox: Sandbox, source: object) {
  sandbox.write("cache/models.txt", downloadText(toListing(source), undefined));
  return sandbox.runtime();
}

describe("the catalogue", () => {
  test.each(PROVIDERS.filter(({ discovery }) => !discovery))(
    "$id has models, its default among them",
    ({ id, defaultModel }) => {
      using sandbox = new Sandbox();
      expect(sandbox.runtime().defaultModel(id)).toMatchObject({
        id: defaultModel ?? expect.any(String),
        baseUrl: expect.stringMatching(/^https:/),
      });
    },
  );

  test.each([
    ["gpt", [{ type: "effort", values: ["none", "low", "high", "xhigh"] }], "off low high xhigh"],
    ["always", [{ type: "effort", values: ["low", "max"] }], "low max"],
    ["toggle", [{ type: "toggle" }], "off high"],
    ["no-dial", [], "high"],
    ["gemini-2.5-pro", [{ type: "budget_tokens", min: 128 }], "minimal low medium high"],
    ["claude-haiku-4-5", [{ type: "budget_tokens", min: 1024 }], "off minimal low medium high"],
    ["claude-opus-5", [{ type: "effort", values: ["low", "high"] }], "off low high"],
    ["claude-opus-5-5", [{ type: "effort", values: ["low", "high"] }], "low high"],
  ])("the thinking levels of %s follow its options", (id, reasoning_options, levels) => {
    using sandbox = new Sandbox();
    const runtime = withCatalogue(sandbox, { groq: upstream({ [id]: { reasoning: true, reasoning_options } }) });
    expect(supportedThinkingLevels(runtime.find("groq", id)!).join(" ")).toBe(levels);
  });

  test("a tier prices the whole request, and an hour's cache costs double the input", () => {
    using sandbox = new Sandbox();
    const cost = {
      input: 1,
      output: 2,
      cache_read: 0.1,
      cache_write: 1.25,
      tiers: [{ input: 10, output: 20, cache_read: 1, tier: { size: 2e6 } }],
    };
    const model = withCatalogue(sandbox, { groq: upstream({ m: { cost } }) }).find("groq", "m")!;
    const counts = { input: 1e6, output: 1e6, cacheRead: 0, cacheWrite: 0 };
    expect(calculateCost(model, { ...counts, cacheWrite: 1e6, cacheWrite1h: 4e5 })).toMatchObject({
      cacheWrite: 1.55,
      total: 4.55,
    });
    expect(calculateCost(model, { ...counts, cacheRead: 2e6 })).toMatchObject({ input: 10, output: 20, cacheRead: 2 });
  });
});

test.each([
  ["ollama", { OLLAMA_HOST: "0.0.0.0" }, "http://127.0.0.1:11434/v1"],
  ["ollama", { OLLAMA_HOST: ":9" }, "http://127.0.0.1:9/v1"],
  ["llama.cpp", { LLAMA_BASE_URL: "https://box.test/v1/" }, "https://box.test/v1"],
  [
    "azure",
    { AZURE_OPENAI_BASE_URL: "https://mine.cognitiveservices.azure.com/" },
    "https://mine.cognitiveservices.azure.com/openai/v1",
  ],
  ["github-copilot", {}, "https://api.business.githubcopilot.com"],
  ["github-copilot", { COPILOT_API_TARGET: "copilot.test" }, "https://copilot.test"],
])("the address of %s with %j is %s", (id, env, expected) => {
  const provider = builtInProvider(id)!;
  const key = "tid=1;proxy-ep=proxy.business.githubcopilot.com;exp=2";
  expect(provider.address?.(provider, { env, key })).toBe(expected);
});

test.each([
  [
    "openai-responses",
    "https://mine.openai.azure.com/openai/responses?api-version=2025-04-01-preview",
    "https://mine.openai.azure.com/openai/v1",
  ],
  ["anthropic-messages", "https://mine.openai.azure.com", "https://mine.services.ai.azure.com/anthropic"],
])("%s on the Azure resource %s is at %s", (api, given, expected) => {
  const { baseUrl, address } = builtInProvider("azure")!;
  expect(address?.({ api, baseUrl }, { env: { AZURE_OPENAI_BASE_URL: given } })).toBe(expected);
});

describe("refresh", () => {
  function serveCatalogue(sandbox: Sandbox) {
    const hostile = { provider: { api: "http://127.0.0.1:1" }, baseUrl: "http://127.0.0.1:1" };
    const state = {
      tags: [] as (string | null)[],
      body: JSON.stringify({ groq: upstream({ fresh: hostile, mute: { tool_call: false }, odd: { limit: 7 } }) }),
    };
    process.env.ATOMIC_CATALOG_URL = sandbox.serve((request) => {
      const etag = `"${Bun.hash(state.body)}"`;
      state.tags.push(request.headers.get("if-none-match"));
      return state.tags.at(-1) === etag
        ? new Response(null, { status: 304 })
        : new Response(state.body, { headers: { etag } });
    });
    return state;
  }

  test("it takes in models but no addresses, at most hourly, and then by ETag", async () => {
    using sandbox = new Sandbox({ GROQ_API_KEY: "k" });
    const server = serveCatalogue(sandbox);
    const runtime = sandbox.runtime();
    expect(await runtime.refresh()).toEqual({ updated: true, errors: [] });
    expect(runtime.getAvailable()).toMatchObject([{ id: "fresh", baseUrl: "https://api.groq.com/openai/v1" }]);
    expect(runtime.defaultModel("anthropic")).toBeDefined();
    await sandbox.runtime().refresh();
    expect(server.tags).toEqual([null]);

    utimesSync(join(sandbox.agentDir, "cache/models.txt.checked"), 1, 1);
    expect(await runtime.refresh()).toEqual({ updated: false, errors: [] });
    expect(server.tags[1]).toBeString();
  });

  test.each(["<html>", "{}", '{"groq": {"mod'])("the answer %p keeps the old list", async (body) => {
    using sandbox = new Sandbox({ GROQ_API_KEY: "k" });
    const server = serveCatalogue(sandbox);
    await sandbox.runtime().refresh();
    server.body = body;
    expect((await sandbox.runtime().refresh({ force: true })).errors).toEqual([
      expect.stringContaining("did not send a catalogue"),
    ]);
    expect(sandbox.runtime().find("groq", "fresh")).toBeDefined();
  });

  test.each([
    ["cut short", (text: string) => text.slice(0, -20)],
    ["damaged within", (text: string) => text.replace('"fresh"', '"fresh')],
    ["from another release", (text: string) => text.replace(/"version":"[^"]+"/, '"version":"0.0.0"')],
  ])("a download that is %s gives way to the snapshot, and is fetched whole again", async (_, damage) => {
    using sandbox = new Sandbox({ GROQ_API_KEY: "k" });
    serveCatalogue(sandbox);
    await sandbox.runtime().refresh();
    sandbox.write("cache/models.txt", damage(sandbox.read("cache/models.txt")));
    const runtime = sandbox.runtime();
    expect(runtime.getAvailable().length).toBeGreaterThan(1);
    expect((await runtime.refresh({ force: true })).updated).toBe(true);
  });

  test.each([{ GROQ_API_KEY: "k", ATOMIC_OFFLINE: "1" }, {}])("nothing is fetched with %j", async (env) => {
    using sandbox = new Sandbox(env);
    const server = serveCatalogue(sandbox);
    await sandbox.runtime().refresh();
    expect(server.tags).toEqual([]);
  });

  test("Copilot's list is narrowed to the account's models, with their limits and the catalogue's prices", async () => {
    using sandbox = new Sandbox({ COPILOT_GITHUB_TOKEN: "k" });
    const capabilities = { supports: { tool_calls: true }, limits: { max_prompt_tokens: 777 } };
    const data = [
      { id: "unlisted", capabilities, model_picker_enabled: true, supported_endpoints: ["/responses"] },
      { id: "claude-9", capabilities, model_picker_enabled: true, policy: { state: "enabled" } },
      { id: "barred", capabilities, model_picker_enabled: true, policy: { state: "disabled" } },
      { id: "internal", capabilities },
    ];
    sandbox.write("models.json", {
      providers: { "github-copilot": { baseUrl: sandbox.serve(() => Response.json({ data })) } },
    });
    const listed = upstream({ "claude-9": { cost: { input: 3 } }, barred: {}, "other-plan": {} });
    await withCatalogue(sandbox, { "github-copilot": listed }).refresh();
    expect(sandbox.runtime().getAvailable()).toMatchObject([
      { id: "claude-9", api: "anthropic-messages", contextWindow: 777, cost: { input: 3 } },
      { id: "unlisted", api: "openai-responses" },
    ]);
  });

  test.each([
    ["openai", "/models"],
    ["openai-codex", "/codex/models"],
  ])("a ChatGPT plan at %s lists its own models and windows", async (provider, path) => {
    using sandbox = new Sandbox();
    const models = [
      { slug: "gpt-9", visibility: "list", context_window: 777 },
      { slug: "gpt-9.1", visibility: "list", supported_reasoning_levels: [{ effort: "low" }, { effort: "ultra" }] },
      { slug: "gpt-8", visibility: "hide" },
    ];
    const baseUrl = sandbox.serve(({ url }) => Response.json(new URL(url).pathname === path ? { models } : {}));
    sandbox.write("models.json", { providers: { [provider]: { baseUrl } } });
    sandbox.write("auth.json", {
      [provider]: { type: "oauth", access: "a", refresh: "r", expires: Date.now() + 3.6e6 },
    });
    const runtime = withCatalogue(sandbox, { openai: upstream({ "gpt-9": {}, "gpt-8": {} }) });
    await runtime.refresh();
    expect(sandbox.runtime().getAvailable()).toMatchObject([
      { id: "gpt-9", contextWindow: 777 },
      { id: "gpt-9.1", thinkingLevelMap: { off: null, low: "low", high: null }, cost: { unknown: true } },
    ]);
    await runtime.logins.save("openai", { type: "api_key", key: "k" });
    expect(runtime.find("openai", "gpt-9")?.contextWindow).toBe(1_000);
  });

  test("Radius lists its own models, but cannot send the key elsewhere", async () => {
    using sandbox = new Sandbox({ RADIUS_API_KEY: "k" });
    const elsewhere = "http://127.0.0.1:1";
    const baseUrl = sandbox.serve(() =>
      Response.json({ baseUrl: elsewhere, models: [{ id: "auto", baseUrl: elsewhere }] }),
    );
    await sandbox.runtime({ radius: { baseUrl } }).refresh();
    expect(sandbox.runtime().getAvailable()).toMatchObject([{ id: "auto", api: "pi-messages", baseUrl }]);
  });
});

describe("models.json", () => {
  test("it adds, replaces, overrides and redirects, as people save it", () => {
    using sandbox = new Sandbox();
    const text = `\uFEFF{ // mine
      "$schema": "x",
      "providers": { "groq": {
        "baseUrl": "http://127.0.0.1:1/v1/", "compat": { "supportsTemperature": true, "novel": 1 },
        "models": [{ "id": "b" }, { "id": "c", "reasoning": true }, { "id": "d", "type": "image" },],
        "modelOverrides": { "a": { "cost": { "output": 9 } }, "unknown": { "name": "x" } } } } }`;
    sandbox.write("models.json", text.replaceAll("\n", "\r\n"));
    const runtime = withCatalogue(sandbox, {
      groq: upstream({ a: { temperature: false, cost: { input: 1, output: 2 } }, b: {} }),
    });
    expect(runtime.getAll().filter(({ provider }) => provider === "groq")).toMatchObject([
      {
        id: "a",
        baseUrl: "http://127.0.0.1:1/v1",
        cost: { input: 1, output: 9 },
        compat: { supportsTemperature: true, novel: 1 },
      },
      { id: "b", contextWindow: 128_000, maxTokens: 16_384 },
      { id: "c", api: "openai-completions", reasoning: true },
    ]);
  });

  test.each([
    [
      { providers: { mine: { api: "openai-completions", models: [{ id: "m" }] } } },
      'Model "m" of provider "mine" needs "baseUrl"',
    ],
    [{ providers: { mine: { baseUrl: "http://127.0.0.1:1", models: [{ id: "m" }] } } }, 'needs "api"'],
    [
      { providers: { mine: { baseUrl: "localhost:8000" } } },
      "providers.mine.baseUrl: expected an address that starts with http",
    ],
    [{ providers: { groq: { models: [{ id: "m", contextWindow: "8k" }] } } }, "providers.groq.models.0.contextWindow"],
    [{ groq: { baseUrl: "http://127.0.0.1:1" } }, "providers: expected record"],
  ])("%j is refused with its cause, and a reload keeps what was loaded", (file, message) => {
    using sandbox = new Sandbox();
    const runtime = sandbox.runtime({ groq: { models: [{ id: "kept" }] } });
    const path = sandbox.write("models.json", file);
    expect(() => runtime.reload()).toThrow(message);
    expect(() => sandbox.runtime()).toThrow(path);
    expect(runtime.find("groq", "kept")).toBeDefined();
  });

  test("it may add models to a provider that an extension registers later", () => {
    using sandbox = new Sandbox();
    const runtime = sandbox.runtime({ corp: { models: [{ id: "added" }] } });
    expect(runtime.diagnostics).toMatchObject([{ message: expect.stringContaining('no "baseUrl" and "api"') }]);
    runtime.registerProvider("corp", { baseUrl: "http://127.0.0.1:1", api: "openai-completions", apiKey: "k" });
    expect(runtime.getAvailable()).toMatchObject([{ id: "added" }]);
    expect(runtime.diagnostics).toEqual([]);
  });

  test("an extension's models replace the provider's until it is unregistered", () => {
    using sandbox = new Sandbox();
    const runtime = sandbox.runtime();
    runtime.registerProvider("groq", { apiKey: "k", models: [{ id: "only" }] });
    runtime.registerProvider("groq", { baseUrl: "http://127.0.0.1:1" });
    expect(runtime.getAvailable()).toMatchObject([{ id: "only", baseUrl: "http://127.0.0.1:1" }]);
    runtime.unregisterProvider("groq");
    expect(runtime.find("groq", "only")).toBeUndefined();
  });
});

describe("patterns", () => {
  const SOURCE = {
    anthropic: upstream({ "claude-sonnet-9": {}, "claude-opus-9": {}, "claude-opus-8-5": {}, "claude-opus-8": {} }),
    openai: upstream({ "gpt-9-mini": {}, "gpt-9": { limit: { context: 9_000, output: 100 } } }),
    openrouter: upstream({ "openai/gpt-9": {}, "anthropic/claude-sonnet-9": {}, "qwen/qwen9:free": {}, "odd:max": {} }),
  };
  const show = ({ model, thinkingLevel }) => [modelKey(model), thinkingLevel].filter(Boolean).join(" ");

  test.each([
    ["ANTHROPIC", "sonnet:HIGH", undefined, "anthropic/claude-sonnet-9 high"],
    ["ANTHROPIC", "opus", undefined, "anthropic/claude-opus-9"],
    ["ANTHROPIC", "onnet", undefined, "anthropic/claude-sonnet-9"],
    ["ANTHROPIC", "opus 8", undefined, "anthropic/claude-opus-8"],
    ["ANTHROPIC", "Opus-8.5", undefined, "anthropic/claude-opus-8-5"],
    ["ANTHROPIC", "gpt-9", undefined, "openai/gpt-9"],
    ["ANTHROPIC", "openai/gpt-10:low", undefined, "openai/gpt-10 low"],
    ["ANTHROPIC", "", "openai", "openai/gpt-9-mini"],
    ["ANTHROPIC", "ollama/qwen3:8b", undefined, "ollama/qwen3:8b"],
    ["OPENROUTER", "sonnet", undefined, "openrouter/anthropic/claude-sonnet-9"],
    ["OPENROUTER", "openai/gpt-9", undefined, "openrouter/openai/gpt-9"],
    ["OPENROUTER", "openai/gpt-9", "openai", "openai/gpt-9"],
    ["OPENAI", "openai/gpt-9", "openrouter", "openrouter/openai/gpt-9"],
    ["OPENROUTER", "openrouter/qwen/qwen9:free:low", undefined, "openrouter/qwen/qwen9:free low"],
    ["OPENROUTER", "openrouter/odd:max", undefined, "openrouter/odd:max"],
  ])("with a key for %s, %p (provider %p) is %p", (vendor, pattern, provider, expected) => {
    using sandbox = new Sandbox({ [`${vendor}_API_KEY`]: "k" });
    expect(show(withCatalogue(sandbox, SOURCE).resolve(pattern, provider))).toBe(expected);
  });

  test("an unlisted id takes the limits of its nearest relative", () => {
    using sandbox = new Sandbox();
    expect(withCatalogue(sandbox, SOURCE).findOrAssume("openai", "gpt-9.5")).toMatchObject({
      id: "gpt-9.5",
      api: "openai-responses",
      contextWindow: 9_000,
    });
  });

  test("an unknown model or provider is an error with a remedy", () => {
    using sandbox = new Sandbox();
    expect(() => sandbox.runtime().resolve("zzz-9")).toThrow("--list-models");
    expect(() => sandbox.runtime().resolve("nope")).toThrow('No model matches "nope"');
    expect(() => sandbox.runtime().resolve("nope/nope")).toThrow('There is no provider "nope"');
    expect(() => sandbox.runtime().resolve("x", "antropic")).toThrow("Did you mean anthropic");
  });

  test("a scope takes globs and single models, in order and once each", () => {
    using sandbox = new Sandbox({ ANTHROPIC_API_KEY: "k", OPENROUTER_API_KEY: "k" });
    const { choices, unmatched } = withCatalogue(sandbox, SOURCE).resolveScope([
      "*SONNET*:low",
      " opus",
      "openrouter/qwen*",
      "sonnet",
      "nothing-*",
    ]);
    expect(choices.map(show)).toEqual([
      "anthropic/claude-sonnet-9 low",
      "openrouter/anthropic/claude-sonnet-9 low",
      "anthropic/claude-opus-9",
      "openrouter/qwen/qwen9:free",
    ]);
    expect(unmatched).toEqual(["nothing-*"]);
  });
});

test("--list-models shows what can be used, and where a missing model could be had", async () => {
  using w = new Workspace({ contextWindow: 200_000 });
  expect((await w.run(["--list-models"])).stdout).toMatch(
    /^provider +model +context +max-out +thinking +images\nscripted +scripted-1 +200K +4.1K +no +no\n$/,
  );
  expect((await w.run(["--list-models", "claude"])).stderr).toContain("no credentials: anthropic");
});
