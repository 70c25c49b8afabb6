// Every built-in provider. Addresses, wires and quirks come from here alone, never from downloaded data.
// Where several have credentials and the user has chosen none, the first one gives the default model.

import type { Compat } from "../compat.ts";
import { gptVersion, isClaude } from "../generations.ts";
import { hasImage, type Message } from "../messages.ts";
import {
  AZURE_URL,
  awsCredentials,
  azureAddress,
  azureDeployment,
  BEDROCK_URL,
  COPILOT_URL,
  copilotAddress,
  googleCredentials,
  localAddress,
  pairedAddress,
  VERTEX_URL,
} from "./addresses.ts";
import type { ModelDefinition } from "./definition.ts";
import type { Api, Provider, Route } from "./provider.ts";

const MESSAGES = "anthropic-messages";
const CHAT = "openai-completions";
const RESPONSES = "openai-responses";
const GEMINI = "google-generative-ai";

/** Chat Completions as it was before OpenAI added `store` and renamed `max_tokens`. */
const OLDER_CHAT: Compat = { maxTokensField: "max_tokens", supportsStore: false };
const NO_EFFORT: Compat = { supportsReasoningEffort: false };
const REPLAYS_REASONING: Compat = { requiresReasoningContentOnAssistantMessages: true };
const AFFINITY: Compat = { sendSessionAffinityHeaders: true };
const ANTHROPIC_KEYS = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"];

type Details = Partial<Provider>;

function row(id: string, name: string, api: Api, baseUrl: string, key: string, details: Details = {}): Provider {
  return { id, name, api, baseUrl, keyVariables: [key], ...details };
}

function openAiRoute({ id, structuredOutput }: ModelDefinition): Route {
  const version = gptVersion(id) ?? 0;
  return {
    compat: {
      supportsStrictMode: structuredOutput,
      supportsOpenAIGrammarTools: version >= 5,
      supportsExplicitPromptCacheMode: version >= 5.6,
    },
  };
}

function copilotRoute({ id, vendorApi }: ModelDefinition): Route {
  if (isClaude(id)) return { api: MESSAGES };
  return vendorApi === "openai" || (gptVersion(id) ?? 0) >= 5 ? { api: RESPONSES } : {};
}

function copilotHeaders(messages: readonly Message[]): Record<string, string> {
  return {
    "x-initiator": messages.at(-1)?.role === "user" ? "user" : "agent",
    ...(messages.some(hasImage) && { "copilot-vision-request": "true" }),
  };
}

/** Google also lists models that take only its live, research or computer-use API, or that draw. */
function geminiRoute({ id }: ModelDefinition): Route | undefined {
  return /-live|deep-research|computer-use|-image/.test(id) ? undefined : {};
}

function ling(id: string, contextWindow: number, input: ModelDefinition["input"] = ["text"]): ModelDefinition {
  const thinkingLevelMap = { minimal: null, low: null, medium: null };
  return { id, contextWindow, input, maxTokens: 32_768, reasoning: true, thinkingLevelMap };
}

const OPENCODE_ROUTES: Record<string, Route> = {
  anthropic: { api: MESSAGES, path: "/anthropic" },
  openai: { api: RESPONSES, path: "/openai/v1" },
  google: { api: GEMINI, path: "/google/v1beta" },
};

const opencode: Details = {
  compat: OLDER_CHAT,
  route: ({ id, vendorApi = "" }) =>
    OPENCODE_ROUTES[vendorApi] ?? {
      path: "/openai/v1",
      compat: /deepseek|kimi|mimo/.test(id) ? REPLAYS_REASONING : {},
    },
  headers: (_, sessionId) => ({ "x-opencode-session": sessionId ?? crypto.randomUUID() }),
};
const zai: Details = {
  compat: { ...OLDER_CHAT, thinkingFormat: "zai", zaiToolStream: true },
  truncatesSilently: true,
  defaultModel: "glm-5.3",
};
const moonshot: Details = {
  compat: { ...OLDER_CHAT, ...REPLAYS_REASONING },
  defaultModel: "kimi-k3.1-pro",
  route: ({ id }) => ({ compat: /k2/.test(id) ? { ...NO_EFFORT, thinkingFormat: "deepseek" } : {} }),
};
/** It takes no budget, even for a model whose thinking is only on or off. */
const minimax: Details = { compat: { thinkingConfig: "level" } };
const qwen: Details = {
  compat: { supportsStore: false, thinkingFormat: "qwen" },
  listedAs: "alibaba-token-plan",
  defaultModel: "qwen3.8-max",
};
const QWEN_URL = "https://token-plan.maas.qwencloudapi.com/compatible-mode/v1";
const xiaomi: Details = { compat: { ...NO_EFFORT, ...REPLAYS_REASONING, thinkingFormat: "deepseek" } };

function xiaomiPlan(region: string, place: string): Provider {
  const key = `XIAOMI_TOKEN_PLAN_${region.toUpperCase()}_API_KEY`;
  const address = `https://token-plan-${region}.xiaomimimo.com/v1`;
  return row(`xiaomi-token-plan-${region}`, `Xiaomi MiMo Token Plan (${place})`, CHAT, address, key, xiaomi);
}

function localServer(id: string, name: string, port: number, variable: string, key: string): Provider {
  const baseUrl = `http://127.0.0.1:${port}/v1`;
  const address = localAddress(baseUrl, variable);
  return { id, name, api: CHAT, baseUrl, address, keyVariables: [key], compat: OLDER_CHAT, discovery: "local" };
}

export const PROVIDERS: readonly Provider[] = [
  row("anthropic", "Anthropic", MESSAGES, "https://api.anthropic.com", "ANTHROPIC_API_KEY", {
    keyVariables: ANTHROPIC_KEYS,
    address: pairedAddress("https://api.anthropic.com", "ANTHROPIC_BASE_URL", ANTHROPIC_KEYS),
    defaultModel: "claude-opus-5-5",
    login: { name: "Claude Pro/Max", forbidden: "Anthropic allows this login only in its own products." },
    route: ({ structuredOutput }) => ({ compat: { supportsStrictTools: structuredOutput } }),
  }),
  row("openai", "OpenAI", RESPONSES, "https://api.openai.com/v1", "OPENAI_API_KEY", {
    defaultModel: "gpt-6.1-sol",
    address: pairedAddress("https://api.openai.com/v1", "OPENAI_BASE_URL", ["OPENAI_API_KEY"]),
    login: { name: "ChatGPT plan", hasOwnModels: true },
    route: openAiRoute,
  }),
  {
    id: "openai-codex",
    name: "OpenAI Codex",
    api: "openai-codex-responses",
    baseUrl: "https://chatgpt.com/backend-api",
    keyVariables: [],
    listedAs: "openai",
    defaultModel: "gpt-6.1-sol",
    login: { name: "ChatGPT plan (Codex endpoint)", needsClientId: true },
    route: (model) =>
      (gptVersion(model.id) ?? 0) >= 5.3 && !/-(pro|nano)/.test(model.id) ? openAiRoute(model) : undefined,
  },
  row("google", "Google Gemini", GEMINI, "https://generativelanguage.googleapis.com/v1beta", "GEMINI_API_KEY", {
    defaultModel: "gemini-4-argon",
    login: { name: "Gemini CLI or Antigravity", forbidden: "Google allows these logins only in its own products." },
    route: geminiRoute,
  }),
  row("openrouter", "OpenRouter", CHAT, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", {
    compat: { ...AFFINITY, sessionAffinityFormat: "openrouter", thinkingFormat: "openrouter" },
    defaultModel: "anthropic/claude-opus-5.5",
    keyHeader: () => "authorization",
    login: { name: "OpenRouter" },
    route: ({ id }) => (isClaude(id) ? { api: MESSAGES } : {}),
  }),
  row("github-copilot", "GitHub Copilot", CHAT, COPILOT_URL, "COPILOT_GITHUB_TOKEN", {
    compat: { supportsStore: false, supportsEagerToolInputStreaming: false },
    defaultModel: "claude-sonnet-5.5",
    keyHeader: () => "authorization",
    login: { name: "GitHub Copilot", needsClientId: true },
    address: copilotAddress,
    route: copilotRoute,
    headers: copilotHeaders,
  }),
  row("azure-openai-responses", "Azure OpenAI", "azure-openai-responses", AZURE_URL, "AZURE_OPENAI_API_KEY", {
    aliases: ["azure"],
    listedAs: "azure",
    defaultModel: "gpt-6.1-sol",
    keyHeader: (api) => (api === MESSAGES ? "x-api-key" : "api-key"),
    settings: ["AZURE_OPENAI_BASE_URL"],
    address: azureAddress,
    deployment: azureDeployment,
    route: (model) => {
      if (isClaude(model.id)) return { api: MESSAGES };
      return /^(gpt-\d|o\d|codex)/.test(model.id) ? openAiRoute(model) : { api: CHAT, compat: OLDER_CHAT };
    },
  }),
  row("google-vertex", "Google Vertex AI", "google-vertex", VERTEX_URL, "GOOGLE_CLOUD_API_KEY", {
    defaultModel: "gemini-4-argon",
    ambientCredentials: googleCredentials,
    route: (model) => (model.id.startsWith("gemini") ? geminiRoute(model) : undefined),
  }),
  row("deepseek", "DeepSeek", CHAT, "https://api.deepseek.com", "DEEPSEEK_API_KEY", {
    compat: { ...OLDER_CHAT, ...REPLAYS_REASONING, thinkingFormat: "deepseek" },
  }),
  row("xai", "xAI", RESPONSES, "https://api.x.ai/v1", "XAI_API_KEY", {
    compat: { supportsLongCacheRetention: false },
    login: { name: "Grok or X subscription", needsClientId: true },
  }),
  row("mistral", "Mistral", "mistral-conversations", "https://api.mistral.ai", "MISTRAL_API_KEY"),
  row("groq", "Groq", CHAT, "https://api.groq.com/openai/v1", "GROQ_API_KEY", { defaultModel: "openai/gpt-oss-120b" }),
  row("cerebras", "Cerebras", CHAT, "https://api.cerebras.ai/v1", "CEREBRAS_API_KEY", {
    compat: { supportsStore: false },
  }),
  row("nvidia", "NVIDIA NIM", CHAT, "https://integrate.api.nvidia.com/v1", "NVIDIA_API_KEY", {
    compat: { ...OLDER_CHAT, ...NO_EFFORT },
    headers: () => ({ "nvcf-poll-seconds": "3600" }),
  }),
  row("ant-ling", "Ant Ling", CHAT, "https://api.ant-ling.com/v1", "ANT_LING_API_KEY", {
    compat: { ...OLDER_CHAT, ...NO_EFFORT, thinkingFormat: "deepseek" },
    models: [
      ling("Ling-3.2-flash", 1_000_000, ["text", "image"]),
      ling("Ling-3.1-flash", 1_000_000),
      ling("Ling-3.0-flash", 262_144),
      ling("Ling-3.0-flash-VL", 262_144, ["text", "image"]),
      ling("Ling-3.0-tiny", 131_072),
    ],
  }),
  row("vercel-ai-gateway", "Vercel AI Gateway", MESSAGES, "https://ai-gateway.vercel.sh", "AI_GATEWAY_API_KEY", {
    compat: { allowEmptySignature: true },
    listedAs: "vercel",
    defaultModel: "anthropic/claude-opus-5.5",
  }),
  {
    id: "cloudflare-ai-gateway",
    name: "Cloudflare AI Gateway",
    api: CHAT,
    baseUrl: "https://gateway.ai.cloudflare.com/v1/{CLOUDFLARE_ACCOUNT_ID}/{CLOUDFLARE_GATEWAY_ID}",
    keyVariables: ["CLOUDFLARE_API_KEY"],
    compat: AFFINITY,
    defaultModel: "anthropic/claude-opus-5.5",
    keyHeader: () => "cf-aig-authorization",
    settings: ["CLOUDFLARE_ACCOUNT_ID", "CLOUDFLARE_GATEWAY_ID"],
    // A vendor's own path takes the vendor's own id, and Anthropic's have no dots.
    deployment: (id) => (isClaude(id) ? id.replaceAll(".", "-") : id).replace(/^(anthropic|openai)\//, ""),
    // The catalogue puts the vendor before an id, and pi's settings do not.
    route: ({ id }) => {
      if (/^(anthropic\/|claude-)/.test(id)) return { api: MESSAGES, path: "/anthropic" };
      if (/^(openai\/|gpt-|o\d)/.test(id)) return { api: RESPONSES, path: "/openai" };
      return { path: "/compat", compat: { ...OLDER_CHAT, ...NO_EFFORT } };
    },
  },
  {
    id: "cloudflare-workers-ai",
    name: "Cloudflare Workers AI",
    api: CHAT,
    baseUrl: "https://api.cloudflare.com/client/v4/accounts/{CLOUDFLARE_ACCOUNT_ID}/ai/v1",
    keyVariables: ["CLOUDFLARE_API_KEY"],
    compat: { ...AFFINITY, supportsStore: false },
    settings: ["CLOUDFLARE_ACCOUNT_ID"],
  },
  row("zai", "ZAI", CHAT, "https://api.z.ai/api/coding/paas/v4", "ZAI_API_KEY", {
    ...zai,
    listedAs: "zai-coding-plan",
  }),
  {
    id: "zai-coding-cn",
    name: "ZAI Coding Plan (China)",
    api: CHAT,
    baseUrl: "https://open.bigmodel.cn/api/coding/paas/v4",
    keyVariables: ["ZAI_CODING_CN_API_KEY"],
    ...zai,
    listedAs: "zhipuai-coding-plan",
  },
  row("opencode", "OpenCode Zen", CHAT, "https://opencode.ai/inference", "OPENCODE_API_KEY", {
    ...opencode,
    defaultModel: "claude-opus-5-5",
  }),
  row("opencode-go", "OpenCode Go", CHAT, "https://opencode.ai/inference/go", "OPENCODE_API_KEY", {
    ...opencode,
    defaultModel: "kimi-k3.1-pro",
  }),
  row("radius", "Radius (experimental)", "pi-messages", "https://radius.pi.dev/v1", "RADIUS_API_KEY", {
    discovery: "remote",
    login: { name: "Radius (experimental)", needsClientId: true },
  }),
  row("fireworks", "Fireworks", MESSAGES, "https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY", {
    compat: {
      ...AFFINITY,
      supportsStore: false,
      allowEmptySignature: true,
      // It takes an effort, but not the thinking type "adaptive".
      thinkingConfig: "level",
      forceAdaptiveThinking: false,
      supportsEagerToolInputStreaming: false,
      supportsCacheControlOnTools: false,
    },
    listedAs: "fireworks-ai",
  }),
  row("together", "Together AI", CHAT, "https://api.together.ai/v1", "TOGETHER_API_KEY", {
    compat: { ...OLDER_CHAT, ...NO_EFFORT, thinkingFormat: "together" },
    listedAs: "togetherai",
  }),
  row("baseten", "Baseten", CHAT, "https://inference.baseten.co/v1", "BASETEN_API_KEY", {
    compat: { ...OLDER_CHAT, ...AFFINITY },
  }),
  row("kimi-coding", "Kimi For Coding", CHAT, "https://api.kimi.com/coding/v1", "KIMI_API_KEY", {
    compat: { ...OLDER_CHAT, ...REPLAYS_REASONING },
    listedAs: "kimi-code-plan-cn",
    defaultModel: "kimi-for-coding",
    login: { name: "Kimi Code", needsClientId: true },
  }),
  row("meta", "Meta", RESPONSES, "https://api.meta.ai/v1", "META_API_KEY", {
    login: { name: "Meta", needsClientId: true },
  }),
  row("minimax", "MiniMax", MESSAGES, "https://api.minimax.io/anthropic", "MINIMAX_API_KEY", minimax),
  row("minimax-cn", "MiniMax (China)", MESSAGES, "https://api.minimaxi.com/anthropic", "MINIMAX_CN_API_KEY", minimax),
  row("moonshotai", "Moonshot AI", CHAT, "https://api.moonshot.ai/v1", "MOONSHOT_API_KEY", moonshot),
  row("moonshotai-cn", "Moonshot AI (China)", CHAT, "https://api.moonshot.cn/v1", "MOONSHOT_API_KEY", moonshot),
  row("qwen-token-plan", "Qwen Token Plan", CHAT, QWEN_URL, "QWEN_TOKEN_PLAN_API_KEY", qwen),
  row("qwen-token-plan-individual", "Qwen Token Plan (Individual)", CHAT, QWEN_URL, "QWEN_TOKEN_PLAN_API_KEY", qwen),
  {
    id: "qwen-token-plan-cn",
    name: "Qwen Token Plan (China)",
    api: CHAT,
    baseUrl: "https://token-plan.maas.qianwenaiapi.com/compatible-mode/v1",
    keyVariables: ["QWEN_TOKEN_PLAN_CN_API_KEY"],
    ...qwen,
    listedAs: "alibaba-token-plan-cn",
  },
  row("xiaomi", "Xiaomi MiMo", CHAT, "https://api.xiaomimimo.com/v1", "XIAOMI_API_KEY", xiaomi),
  xiaomiPlan("cn", "China"),
  xiaomiPlan("ams", "Amsterdam"),
  xiaomiPlan("sgp", "Singapore"),
  localServer("llama.cpp", "llama.cpp", 8080, "LLAMA_BASE_URL", "LLAMA_API_KEY"),
  { ...localServer("ollama", "Ollama", 11434, "OLLAMA_HOST", "OLLAMA_API_KEY"), truncatesSilently: true },
  localServer("lmstudio", "LM Studio", 1234, "LMSTUDIO_BASE_URL", "LMSTUDIO_API_KEY"),
  // These two come last, since their variables are often set for other reasons.
  row("huggingface", "Hugging Face", CHAT, "https://router.huggingface.co/v1", "HF_TOKEN"),
  row("amazon-bedrock", "Amazon Bedrock", "bedrock-converse-stream", BEDROCK_URL, "AWS_BEARER_TOKEN_BEDROCK", {
    defaultModel: "global.anthropic.claude-opus-5-5",
    ambientCredentials: awsCredentials,
    route({ id, vendorApi }) {
      // Those with OpenAI's API are served from another host, and not through Converse.
      if (vendorApi === "openai") return undefined;
      return { compat: id.includes("kimi-k3") ? { supportsReasoningReplay: false } : {} };
    },
  }),
];

const BY_NAME = new Map(
  PROVIDERS.flatMap((provider) => [provider.id, ...(provider.aliases ?? [])].map((name) => [name, provider] as const)),
);

/** By id or alias. */
export function builtInProvider(name: string): Provider | undefined {
  return BY_NAME.get(name);
}

export function canonicalProviderId(name: string): string {
  return BY_NAME.get(name)?.id ?? name;
}
