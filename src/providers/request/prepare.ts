import type { ProviderEntry } from "../catalog/provider-models.ts";
import type { ImageGate } from "../gate/images.ts";
import { HistoryGate } from "../gate/repair-history.ts";
import { repairTool } from "../gate/repair-tools.ts";
import type { Model } from "../model.ts";
import type { ModelContext, StreamOptions } from "../stream.ts";
import { estimatePromptTokens } from "../tokens.ts";
import type { Wire, WireRequest } from "../wires/wire.ts";
import type { Endpoint } from "./endpoint.ts";
import { RequestError } from "./errors.ts";
import type { HeaderMap } from "./http.ts";
import { limitsFor } from "./limits.ts";
import { RequestSender } from "./sender.ts";

/** What a caller asked for. */
export interface RequestSpec {
  provider: ProviderEntry;
  model: Model;
  context: ModelContext;
  options: StreamOptions;
  /** Fires on the caller's abort and on the idle timeout. */
  signal: AbortSignal;
  avoidStrict: boolean;
  /** The model's answers from before this time go without their thinking. */
  thinkingValidFrom: number | undefined;
  images: ImageGate;
  /** Tells the idle timeout that the server has sent something. */
  onData(): void;
}

/** Settles everything about a request that does not depend on the wire's format. */
export async function prepareRequest(spec: RequestSpec, wire: Wire, endpoint: Endpoint): Promise<WireRequest> {
  const { model, options, signal, avoidStrict, thinkingValidFrom } = spec;
  const { gate = new HistoryGate() } = spec.context;
  const { builtIn } = spec.provider;
  const { baseUrl, access } = endpoint;
  const { compat = {} } = model;
  const repaired = gate.repair(spec.context.messages, { model, toolIdPattern: wire.toolIdPattern, thinkingValidFrom });
  const context = {
    systemPrompt: spec.context.systemPrompt?.toWellFormed() ?? "",
    messages: repaired.hasImages ? await spec.images.fit(repaired.messages, model) : repaired.messages,
    tools: spec.context.tools?.map(repairTool) ?? [],
  };
  const inputTokens = estimatePromptTokens(context.systemPrompt, context.tools) + repaired.tokens;
  if (builtIn?.truncatesSilently && inputTokens > model.contextWindow) {
    const problem = `The conversation is too long for ${model.id}, whose server has a context window of ${model.contextWindow} tokens.`;
    throw new RequestError({ kind: "overflow" }, `${problem} Run /compact, or raise that limit.`);
  }
  const headers = {
    ...affinityHeaders(spec),
    ...builtIn?.headers,
    ...builtIn?.requestHeaders?.({ context, sessionId: options.sessionId }),
    ...endpoint.keyHeaders,
    ...endpoint.configuredHeaders,
    ...model.headers,
    ...options.headers,
  };
  const limits = limitsFor(model, inputTokens, options);
  return {
    ...context,
    ...limits,
    hasImages: repaired.hasImages,
    model,
    compat,
    modelId: builtIn?.deployment?.(model.id, access.env) ?? model.id,
    baseUrl,
    access,
    options,
    avoidStrict,
    temperature: compat.supportsTemperature === false ? undefined : options.temperature,
    samplingParams: {
      ...model.samplingParams,
      ...model.samplingParamsByThinkingLevel?.[limits.thinking?.level ?? "off"],
    },
    cacheRetention: cacheRetentionOf(spec, endpoint),
    sender: new RequestSender(endpoint.http, headers, { ...options, onData: spec.onData }, signal),
  };
}

function cacheRetentionOf({ model, options }: RequestSpec, { access }: Endpoint): WireRequest["cacheRetention"] {
  const wanted = options.cacheRetention ?? (access.env.PI_CACHE_RETENTION?.toLowerCase() === "long" ? "long" : "short");
  return wanted === "long" && model.compat?.supportsLongCacheRetention === false ? "short" : wanted;
}

/** Sends a session's requests to the replica that holds its cache. */
function affinityHeaders({ model: { compat }, options: { sessionId } }: RequestSpec): HeaderMap {
  if (!sessionId || !compat?.sendSessionAffinityHeaders) return {};
  return { [compat.sessionAffinityFormat === "openrouter" ? "x-session-id" : "x-session-affinity"]: sessionId };
}
