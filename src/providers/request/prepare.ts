// Settles everything about a request that does not depend on the wire's format.

import type { JsonObject } from "../../platform/json-file.ts";
import type { ProviderEntry } from "../catalog/provider.ts";
import type { Compat } from "../compat.ts";
import type { EncodedHistory } from "../gate/encoded-history.ts";
import type { ImageGate } from "../gate/images.ts";
import { HistoryGate } from "../gate/repair-history.ts";
import { repairTool } from "../gate/repair-tools.ts";
import type { Model } from "../model.ts";
import type { ModelContext, StreamOptions } from "../stream.ts";
import { estimatePromptTokens } from "../tokens.ts";
import type { Endpoint } from "./endpoint.ts";
import { RequestError } from "./errors.ts";
import type { IdleTimeout } from "./idle-timeout.ts";
import { type Limits, limitsFor } from "./limits.ts";

/** What a model's earlier failures have changed about its requests. */
export interface Workarounds {
  /** It failed to keep to a strict schema, so its next request goes without those that are only preferred. */
  avoidStrict?: boolean;
  /** When it last refused its own earlier thinking, as it may after a change of account. */
  thinkingValidFrom?: number;
  images: ImageGate;
}

/** What is known of a request from its start. */
export interface RequestSpec extends Workarounds {
  provider: ProviderEntry;
  model: Model;
  options: StreamOptions;
  idle: IdleTimeout;
  /** Fires on the caller's abort and on the idle timeout. */
  signal: AbortSignal;
}

/** Its history and tools are already through the gate: a wire translates them and repairs nothing. */
export interface WireRequest
  extends RequestSpec,
    Limits,
    Required<Omit<ModelContext, "gate">>,
    Omit<Endpoint, "headers"> {
  encoded: EncodedHistory;
  compat: Compat;
  /** The name by which the server knows the model. */
  modelId: string;
  /** Null removes one. */
  headers: Record<string, string | null>;
  temperature: number | undefined;
  /** A gateway's routing settings, as fields of the body. */
  routing: JsonObject;
  /** The model's own fields for an OpenAI-style body, which outrank ours. */
  samplingParams: JsonObject;
  cacheRetention: "none" | "short" | "long";
  /** What routes a session's requests to one prompt cache. */
  cacheKey: string | undefined;
}

export async function prepareRequest(
  spec: RequestSpec,
  context: ModelContext,
  endpoint: Endpoint,
  toolIdPattern: RegExp | undefined,
): Promise<WireRequest> {
  const { model, options, thinkingValidFrom } = spec;
  const { builtIn } = spec.provider;
  const { compat = {} } = model;
  const { sessionId } = options;
  const { gate = new HistoryGate() } = context;

  const repaired = gate.repair(context.messages, { model, toolIdPattern, thinkingValidFrom });
  const messages = repaired.hasImages ? await spec.images.fit(repaired.messages, model) : repaired.messages;
  const systemPrompt = context.systemPrompt?.toWellFormed() ?? "";
  const tools = context.tools?.map(repairTool) ?? [];
  const inputTokens = estimatePromptTokens(systemPrompt, tools) + repaired.tokens;
  if (builtIn?.truncatesSilently && inputTokens > model.contextWindow) {
    const problem = `The conversation is too long for ${model.id}, whose server has a context window of ${model.contextWindow} tokens.`;
    throw new RequestError({ kind: "overflow" }, `${problem} Run /compact, or raise that limit.`);
  }

  // It sends a session's requests to the replica that holds its cache.
  const affinityHeader = compat.sessionAffinityFormat === "openrouter" ? "x-session-id" : "x-session-affinity";
  const headers = {
    ...(sessionId && compat.sendSessionAffinityHeaders && { [affinityHeader]: sessionId }),
    ...builtIn?.headers?.(messages, sessionId),
    ...endpoint.headers,
    ...model.headers,
    ...options.headers,
  };
  await options.onHeaders?.(headers);

  const limits = limitsFor(model, inputTokens, options);
  const samplingParams = {
    ...model.samplingParams,
    ...model.samplingParamsByThinkingLevel?.[limits.thinking?.level ?? "off"],
  };
  const gateway = compat.vercelGatewayRouting;
  const { provider = compat.openRouterRouting, providerOptions = gateway && { gateway } } = samplingParams;
  const { env } = endpoint.access;
  const retention = options.cacheRetention ?? (env.PI_CACHE_RETENTION?.toLowerCase() === "long" ? "long" : "short");
  return {
    ...spec,
    ...endpoint,
    ...limits,
    systemPrompt,
    messages,
    tools,
    encoded: gate.encoded,
    compat,
    modelId: builtIn?.deployment?.(model.id, env) ?? model.id,
    headers,
    temperature: compat.supportsTemperature === false ? undefined : options.temperature,
    routing: { provider, providerOptions },
    samplingParams,
    cacheRetention: retention === "long" && compat.supportsLongCacheRetention === false ? "short" : retention,
    cacheKey: retention === "none" || compat.promptCacheKeyMode === "disabled" ? undefined : sessionId?.slice(0, 64),
  };
}
