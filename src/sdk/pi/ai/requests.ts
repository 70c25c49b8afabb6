// pi's free functions for asking a model. They know the user's files and environment, but no session.

import { getAgentDir } from "../../../platform/paths.ts";
import type { AssistantMessage } from "../../../providers/messages.ts";
import type { Model } from "../../../providers/model.ts";
import { ModelRuntime } from "../../../providers/model-runtime.ts";
import type { AssistantMessageEvent, StreamOptions } from "../../../providers/stream.ts";
import { AssistantMessageEventStream } from "../../../runtime/extensions/event-stream.ts";
import { contextOf, type Transcript } from "../../../runtime/extensions/model-registry.ts";

interface RequestOptions extends StreamOptions {
  apiKey?: string;
  headers?: Record<string, string | null>;
}

type Stream = (model: Model, transcript: Transcript, options?: RequestOptions) => AssistantMessageEventStream;

export const stream: Stream = (model, transcript, options = {}) =>
  AssistantMessageEventStream.from(request(new ModelRuntime(getAgentDir()), model, transcript, options));

export async function complete(...args: Parameters<Stream>): Promise<AssistantMessage> {
  return stream(...args).result();
}

/** Speaks one wire, whatever the model says of itself. */
export function streamOver(api: string): Stream {
  return (model, ...rest) => stream({ ...model, api }, ...rest);
}

export function getModel(provider: string, id: string): Model | undefined {
  return new ModelRuntime(getAgentDir()).find(provider, id);
}

export function getModels(provider: string): Model[] {
  return new ModelRuntime(getAgentDir()).getAll().filter((model) => model.provider === provider);
}

export function getProviders(): string[] {
  return new ModelRuntime(getAgentDir()).catalog.providers().map(({ id }) => id);
}

async function* request(
  runtime: ModelRuntime,
  model: Model,
  transcript: Transcript,
  { apiKey, headers: extra = {}, ...options }: RequestOptions,
): AsyncGenerator<AssistantMessageEvent> {
  if (apiKey) runtime.setRuntimeApiKey(model.provider, apiKey);
  const onHeaders = async (headers: Record<string, string | null>): Promise<void> => {
    for (const [name, value] of Object.entries(extra)) headers[name.toLowerCase()] = value;
    await options.onHeaders?.(headers);
  };
  try {
    yield* runtime.stream(model, contextOf(transcript), { ...options, onHeaders });
  } finally {
    runtime.close();
  }
}
