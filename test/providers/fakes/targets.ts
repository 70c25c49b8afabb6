// Each wire, as a built-in provider that is redirected to its fake.

import type { Sandbox } from "../sandbox.ts";
import { anthropic, foundry } from "./anthropic.ts";
import { bedrock } from "./bedrock.ts";
import { deepSeek, mistral } from "./chat.ts";
import { gemini, vertex } from "./google.ts";
import { radius } from "./radius.ts";
import { azure, chatGptPlan, codex, openAi } from "./responses.ts";
import { type Dialect, FakeVendor, KEY } from "./vendor.ts";

export interface Target {
  name: string;
  provider: string;
  id: string;
  dialect: Dialect;
  transport?: "sse" | "auto";
  /** Its credential is a login. */
  isLogin?: boolean;
}

export const TARGETS: Target[] = [
  { name: "Anthropic Messages", provider: "anthropic", id: "claude-opus-5", dialect: anthropic },
  { name: "Chat Completions", provider: "deepseek", id: "deepseek-v4", dialect: deepSeek },
  { name: "Responses", provider: "openai", id: "gpt-6", dialect: openAi },
  { name: "Azure", provider: "azure-openai-responses", id: "gpt-6", dialect: azure },
  { name: "Claude on Azure", provider: "azure-openai-responses", id: "claude-fable-5-1", dialect: foundry },
  { name: "ChatGPT plan", provider: "openai", id: "gpt-6.1", dialect: chatGptPlan, isLogin: true },
  { name: "Codex", provider: "openai-codex", id: "gpt-6", dialect: codex, transport: "sse", isLogin: true },
  {
    name: "Codex over WebSocket",
    provider: "openai-codex",
    id: "gpt-6.1",
    dialect: codex,
    transport: "auto",
    isLogin: true,
  },
  { name: "Gemini", provider: "google", id: "gemini-3-pro", dialect: gemini },
  { name: "Vertex", provider: "google-vertex", id: "gemini-3-pro", dialect: vertex },
  { name: "Bedrock", provider: "amazon-bedrock", id: "us.anthropic.claude-opus-5-v1:0", dialect: bedrock },
  { name: "Mistral", provider: "mistral", id: "magistral", dialect: mistral },
  { name: "Radius", provider: "radius", id: "auto", dialect: radius },
];

export function targetNamed(name: string): Target {
  return TARGETS.find((target) => target.name === name)!;
}

/** A runtime whose model answers from `baseUrl`, with the target's usual kind of credential. */
export function connectTo(
  sandbox: Sandbox,
  { provider, id, transport, isLogin }: Omit<Target, "dialect">,
  baseUrl: string,
  key: string | null = KEY,
) {
  const tokens = {
    type: "oauth",
    access: key,
    refresh: "refresh",
    expires: Date.now() + 3_600_000,
    accountId: "account-1",
  };
  sandbox.write("auth.json", key === null ? {} : { [provider]: isLogin ? tokens : { type: "api_key", key } });
  const cost = { input: 2, output: 10, cacheRead: 0.5 };
  const runtime = sandbox.runtime({
    [provider]: { baseUrl, models: [{ id, reasoning: true, input: ["text", "image"], cost }] },
  });
  const model = runtime.find(provider, id)!;
  const defaults = { reasoning: "high", sessionId: "session-1", transport } as const;
  return {
    runtime,
    model,
    stream: (context, options = {}) => runtime.stream(model, context, { ...defaults, ...options }),
    complete: (context, options = {}) => runtime.complete(model, context, { ...defaults, ...options }),
  };
}

export function connect(sandbox: Sandbox, target: Target, key?: string | null) {
  const vendor = new FakeVendor(target.dialect);
  sandbox.onDispose(() => vendor.stop());
  return { vendor, ...connectTo(sandbox, target, vendor.url, key) };
}
