// Three wires and local discovery against llama.cpp's real server, with a model of random weights.

import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toolCallsOf } from "../../src/providers/messages.ts";
import { result, Sandbox, stored, user } from "../providers/sandbox.ts";
import { jsonLines, Workspace } from "../support/workspace.ts";
import { tinyGguf } from "./tiny-gguf.ts";

const KEY = "llama-test-key-0123456789";
const WINDOW = 4_096;
const PICK = {
  name: "pick",
  description: "Picks a colour",
  parameters: { type: "object", properties: { colour: { enum: ["red", "blue"] } }, required: ["colour"] },
};

const modelsDir = mkdtempSync(join(tmpdir(), "atomic-llama-"));
const processes: Bun.Subprocess[] = [];
let single: string;

async function startServer(...args: string[]): Promise<string> {
  const placeholder = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const { origin, port } = placeholder.url;
  await placeholder.stop(true);
  const options = `--host 127.0.0.1 --port ${port} --jinja -c ${WINDOW} -np 1 -t 1 --seed 1 --api-key ${KEY}`;
  const env = { PATH: process.env.PATH, HOME: modelsDir };
  const server = Bun.spawn(["llama-server", ...args, ...options.split(" ")], {
    env,
    stdio: ["ignore", "ignore", "ignore"],
  });
  processes.push(server);
  while (!(await fetch(`${origin}/health`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`llama-server exited with ${server.exitCode}`);
    await Bun.sleep(50);
  }
  return origin;
}

beforeAll(async () => {
  writeFileSync(join(modelsDir, "tiny.gguf"), tinyGguf());
  // Tokens 3 and 2 open a call and end the turn. With both favoured, a forced call comes at once and alone.
  const bias = ["--logit-bias", "3+20", "--logit-bias", "2+40"];
  single = await startServer("-m", join(modelsDir, "tiny.gguf"), "--alias", "tiny", ...bias);
});

afterAll(async () => {
  for (const server of processes) server.kill();
  await Promise.all(processes.map(({ exited }) => exited));
  rmSync(modelsDir, { recursive: true });
});

describe.each([
  ["openai-completions", { tool_choice: "required" }],
  ["anthropic-messages", { tool_choice: { type: "any" } }],
  ["openai-responses", { tool_choice: "required" }],
])("%s", (api, forceCall) => {
  const providers = (apiKey = KEY) => ({
    local: { baseUrl: `${single}/v1`, api, apiKey, models: [{ id: "tiny", maxTokens: 400 }] },
  });
  const ask = (sandbox: Sandbox, messages, options = {}, apiKey = KEY) => {
    const runtime = sandbox.runtime(providers(apiKey));
    return runtime.complete(
      runtime.find("local", "tiny")!,
      { systemPrompt: "Be brief.", messages, tools: [PICK] },
      options,
    );
  };
  const onPayload = (body) => ({ ...body, ...forceCall });

  test("makes a tool round trip, and the second request hits the cache", async () => {
    using sandbox = new Sandbox();
    const { message } = await ask(sandbox, [user("pick one")], { onPayload });
    const calls = toolCallsOf(message);
    expect(message).toMatchObject({ stopReason: "toolUse" });
    expect(calls[0]).toMatchObject({ name: "pick", arguments: { colour: expect.stringMatching(/^(red|blue)$/) } });

    const history = [user("pick one"), stored(message), ...calls.map((call) => result(call, "picked"))];
    const next = await ask(sandbox, history, { onPayload });
    expect(next.message.errorMessage).toBeUndefined();
    expect(next.message.usage.cacheRead).toBeGreaterThan(100);
    expect(next.message.usage.output).toBeGreaterThan(0);
  });

  test("replays an answer that has text", async () => {
    using sandbox = new Sandbox();
    const { message } = await ask(sandbox, [user("pick one")], { onPayload });
    const spoken = { ...message, content: [{ type: "text", text: "Red." }], stopReason: "stop" };
    const next = await ask(sandbox, [user("pick one"), spoken, user("again")], { onPayload });
    expect(next.message.errorMessage).toBeUndefined();
  });

  test("reports overflow with the window that is served", async () => {
    using sandbox = new Sandbox();
    const { failure } = await ask(sandbox, [user("long ".repeat(WINDOW))]);
    expect(failure).toEqual({ kind: "overflow", servedWindow: WINDOW });
  });

  test("refuses a wrong key", async () => {
    using sandbox = new Sandbox();
    expect((await ask(sandbox, [user("hi")], {}, "wrong")).failure).toEqual({ kind: "auth" });
  });

  test("the binary runs the model's call and sends back its result", async () => {
    using w = new Workspace({
      settings: { defaultProvider: "local", defaultModel: "tiny", compaction: { enabled: false } },
    });
    w.config("models.json", { providers: providers() });
    const extension = w.write(
      "pick.ts",
      `export default function (pi) {
        let turns = 0;
        const execute = async (_, { colour }) => ({ content: [{ type: "text", text: colour }], terminate: turns > 1 });
        pi.registerTool({ ...${JSON.stringify(PICK)}, label: "pick", execute });
        pi.on("before_provider_request", ({ payload }) => (turns++, { ...payload, ...${JSON.stringify(forceCall)} }));
      }`,
    );
    const { code, stdout, stderr } = await w.run([
      "--mode",
      "json",
      "-e",
      extension,
      "--tools",
      "pick",
      "--system-prompt",
      "Pick.",
      "-p",
      "go",
    ]);
    const ends = jsonLines(stdout).filter(({ type }) => type === "turn_end");
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(ends.map(({ toolResults }) => toolResults[0].content[0].text).join()).toMatch(/^(red|blue),(red|blue)$/);
  });
});

test("discovery finds the server, with the window that it serves and not the one the model was trained for", async () => {
  using sandbox = new Sandbox({ LLAMA_BASE_URL: single, LLAMA_API_KEY: KEY });
  const servers = await sandbox.runtime().localServers.discover();
  expect(servers).toMatchObject([
    { provider: "llama.cpp", models: [{ id: "tiny", contextWindow: WINDOW, loaded: true, canLoad: false }] },
  ]);
  expect(sandbox.runtime().defaultModel()).toMatchObject({ provider: "llama.cpp", id: "tiny", contextWindow: WINDOW });
});

test("the router loads and unloads, and a request loads the model that it needs", async () => {
  const router = await startServer("--models-dir", modelsDir, "--no-models-autoload");
  using sandbox = new Sandbox({ LLAMA_BASE_URL: router, LLAMA_API_KEY: KEY });
  const runtime = sandbox.runtime();
  const listed = async () => (await runtime.localServers.discover())[0].models;
  expect(await listed()).toMatchObject([{ id: "tiny", contextWindow: WINDOW, loaded: false, canLoad: true }]);

  const model = runtime.find("llama.cpp", "tiny")!;
  await runtime.localServers.load(model);
  expect(await listed()).toMatchObject([{ loaded: true }]);
  await runtime.localServers.unload(model);
  expect(await listed()).toMatchObject([{ loaded: false }]);

  const { message } = await runtime.complete(model, { messages: [user("hello")] }, { maxTokens: 8 });
  expect(message).toMatchObject({ rawStopReason: expect.stringMatching(/stop|length/) });
  await runtime.localServers.unload(model);
});
