// What `@earendil-works/pi-ai` and its subpaths give an extension.

import { getAgentDir } from "../../platform/paths.ts";
import { inputTokensOf } from "../../providers/cost.ts";
import type { AssistantMessage } from "../../providers/messages.ts";
import { type Model, modelKey } from "../../providers/model.ts";
import { ModelRuntime } from "../../providers/model-runtime.ts";
import { classify } from "../../providers/request/classify.ts";
import { ProviderError } from "../../providers/request/errors.ts";
import { AssistantMessageEventStream } from "../../runtime/extensions/models/event-stream.ts";
import { complete, stream, streamOver } from "./ai/requests.ts";

export { Type } from "typebox";
export { textOf as contentText } from "../../providers/messages.ts";
export { clampThinkingLevel, supportedThinkingLevels as getSupportedThinkingLevels } from "../../providers/model.ts";
export { EventStream } from "../../runtime/extensions/models/event-stream.ts";
export { getApiProvider, registerApiProvider } from "./ai/requests.ts";
export * from "./ai/session-resources.ts";
export * from "./ai/transcript.ts";
export { collapseSystemMessages as normalizeContext } from "./ai/transcript.ts";
export { StringEnum } from "./string-enum.ts";
export {
  AssistantMessageEventStream,
  complete,
  complete as completeSimple,
  getModel as getBuiltinModel,
  getModels as getBuiltinModels,
  getProviders as getBuiltinProviders,
  stream,
  stream as streamSimple,
};

export const streamSimpleAnthropic = streamOver("anthropic-messages");
export const streamSimpleOpenAICompletions = streamOver("openai-completions");
export const streamSimpleOpenAIResponses = streamOver("openai-responses");
export const streamSimpleGoogle = streamOver("google-generative-ai");

export {
  streamSimpleAnthropic as streamAnthropic,
  streamSimpleGoogle as streamGoogle,
  streamSimpleOpenAICompletions as streamOpenAICompletions,
  streamSimpleOpenAIResponses as streamOpenAIResponses,
};

const apiOf = (wire: typeof stream) => () => ({ stream: wire, streamSimple: wire });
export const anthropicMessagesApi = apiOf(streamSimpleAnthropic);
export const openAICompletionsApi = apiOf(streamSimpleOpenAICompletions);
export const openAIResponsesApi = apiOf(streamSimpleOpenAIResponses);
export const googleGenerativeAIApi = apiOf(streamSimpleGoogle);

export function getModel(provider: string, id: string): Model | undefined {
  return new ModelRuntime(getAgentDir()).find(provider, id);
}

export function getModels(provider: string): Model[] {
  return new ModelRuntime(getAgentDir()).getAll().filter((model) => model.provider === provider);
}

export function getProviders(): string[] {
  return new ModelRuntime(getAgentDir()).catalog.providers().map(({ id }) => id);
}

export function createAssistantMessageEventStream(): AssistantMessageEventStream {
  return new AssistantMessageEventStream();
}

export function modelsAreEqual(a: Model | undefined, b: Model | undefined): boolean {
  return !!a && !!b && modelKey(a) === modelKey(b);
}

function failureOf({ stopReason, errorMessage = "" }: AssistantMessage): string | undefined {
  const status = Number(/\b[45]\d\d\b/.exec(errorMessage)?.[0]) || undefined;
  return stopReason === "error" ? classify(new ProviderError(errorMessage, status)).kind : undefined;
}

export const isRetryableAssistantError = (message: AssistantMessage): boolean => failureOf(message) === "transient";

export function isContextOverflow(message: AssistantMessage, window = Number.POSITIVE_INFINITY): boolean {
  return failureOf(message) === "overflow" || inputTokensOf(message.usage) > window;
}

export function getEnvApiKey(provider: string, env = process.env): string | undefined {
  const names = new ModelRuntime(getAgentDir()).catalog.provider(provider)?.builtIn?.keyVariables ?? [];
  return names.map((name) => env[name]).find(Boolean);
}

export function uuidv7(): string {
  return Bun.randomUUIDv7();
}
