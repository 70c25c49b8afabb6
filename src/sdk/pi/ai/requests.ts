// pi's free functions for asking a model. They know the user's files and environment, but no session.

import { getAgentDir } from "../../../platform/paths.ts";
import type { AssistantMessage } from "../../../providers/messages.ts";
import type { Model } from "../../../providers/model.ts";
import { ModelRuntime } from "../../../providers/model-runtime.ts";
import type { AssistantMessageEvent, StreamOptions } from "../../../providers/stream.ts";
import { AssistantMessageEventStream } from "../../../runtime/extensions/models/event-stream.ts";
import { contextOf, maskedContext, type Transcript } from "../../../runtime/extensions/models/model-registry.ts";
import { collapseSystemMessages } from "./transcript.ts";

type Stream = (model: Model, transcript: Transcript, options?: StreamOptions) => AssistantMessageEventStream;

type Wire = { api: string; stream: Stream; streamSimple: Stream };

/** They serve these free functions, and no session. */
const registeredWires = new Map<string, Wire>();

export const stream: Stream = (model, transcript, options) =>
  registeredWires.get(model.api)?.streamSimple(model, collapseSystemMessages(transcript), options) ??
  AssistantMessageEventStream.from(request(maskedContext, model, transcript, options));

export function registerApiProvider(wire: Wire): void {
  registeredWires.set(wire.api, wire);
}

/** A wire that is registered over one of ours gets ours from here first, and passes requests on to it. */
export function getApiProvider(api: string): Wire {
  const ours = streamOver(api);
  return registeredWires.get(api) ?? { api, stream: ours, streamSimple: ours };
}

export async function complete(...args: Parameters<Stream>): Promise<AssistantMessage> {
  return stream(...args).result();
}

/** Speaks one wire, whatever the model says of itself. Providers pass a session's requests to it, masked already. */
export function streamOver(api: string): Stream {
  return (model, ...rest) => AssistantMessageEventStream.from(request(contextOf, { ...model, api }, ...rest));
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
  prepare: typeof maskedContext,
  model: Model,
  transcript: Transcript,
  options?: StreamOptions,
): AsyncGenerator<AssistantMessageEvent> {
  const runtime = new ModelRuntime(getAgentDir());
  try {
    yield* runtime.stream(model, prepare(transcript, runtime), options);
  } finally {
    runtime.close();
  }
}
