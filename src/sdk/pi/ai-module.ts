// What `@earendil-works/pi-ai` and its subpaths give an extension.

import { type Model, modelKey } from "../../providers/model.ts";
import { AssistantMessageEventStream } from "../../runtime/extensions/models/event-stream.ts";
import { complete, getModel, getModels, getProviders, stream, streamOver } from "./ai/requests.ts";

export { Type } from "typebox";
export { textOf as contentText } from "../../providers/messages.ts";
export { clampThinkingLevel, supportedThinkingLevels as getSupportedThinkingLevels } from "../../providers/model.ts";
export * from "./ai/session-resources.ts";
export * from "./ai/transcript.ts";
export { StringEnum } from "./string-enum.ts";
export {
  AssistantMessageEventStream,
  complete,
  complete as completeSimple,
  getModel,
  getModel as getBuiltinModel,
  getModels,
  getModels as getBuiltinModels,
  getProviders,
  getProviders as getBuiltinProviders,
  stream,
  stream as streamSimple,
};

export const streamSimpleAnthropic = streamOver("anthropic-messages");
export const streamSimpleOpenAICompletions = streamOver("openai-completions");
export const streamSimpleOpenAIResponses = streamOver("openai-responses");
export const streamSimpleGoogle = streamOver("google-generative-ai");

const apiOf = (wire: typeof stream) => () => ({ stream: wire, streamSimple: wire });
export const anthropicMessagesApi = apiOf(streamSimpleAnthropic);
export const openAICompletionsApi = apiOf(streamSimpleOpenAICompletions);
export const openAIResponsesApi = apiOf(streamSimpleOpenAIResponses);
export const googleGenerativeAIApi = apiOf(streamSimpleGoogle);

export function createAssistantMessageEventStream(): AssistantMessageEventStream {
  return new AssistantMessageEventStream();
}

export function modelsAreEqual(a: Model | undefined, b: Model | undefined): boolean {
  return !!a && !!b && modelKey(a) === modelKey(b);
}

export function uuidv7(): string {
  return Bun.randomUUIDv7();
}
