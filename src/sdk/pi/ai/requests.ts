// pi's free functions for asking a model. They know the user's files and environment, and the session's secrets.

import { getAgentDir } from "../../../platform/paths.ts";
import type { AssistantMessage } from "../../../providers/messages.ts";
import type { Model } from "../../../providers/model.ts";
import { ModelRuntime } from "../../../providers/model-runtime.ts";
import type { StreamOptions } from "../../../providers/stream.ts";
import { currentSession } from "../../../runtime/extensions/current-session.ts";
import { AssistantMessageEventStream } from "../../../runtime/extensions/models/event-stream.ts";
import { contextOf, maskedContext, type Transcript } from "../../../runtime/extensions/models/model-registry.ts";
import { insideProvider } from "../../../runtime/extensions/models/provider-claims.ts";
import { collapseSystemMessages } from "./transcript.ts";

type Stream = (model: Model, transcript: Transcript, options?: StreamOptions) => AssistantMessageEventStream;

type Wire = { api: string; stream: Stream; streamSimple: Stream };

/** They serve these free functions, and no session. */
const registeredWires = new Map<string, Wire>();

export const stream: Stream = (model, transcript, options) =>
  (registeredWires.get(model.api)?.streamSimple ?? send)(model, masked(transcript), options);

/** A request as it may leave the machine, with one system message. */
export function masked(transcript: Transcript): Transcript {
  const secrets = currentSession()?.environment.secrets;
  return collapseSystemMessages(maskedContext(transcript, new ModelRuntime(getAgentDir()), secrets));
}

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

/** Speaks one wire, whatever the model says of itself. A provider passes on what the user typed unchanged. */
export function streamOver(api: string): Stream {
  return (model, transcript, options) =>
    send({ ...model, api }, insideProvider.getStore() ? transcript : masked(transcript), options);
}

function send(model: Model, transcript: Transcript, options?: StreamOptions): AssistantMessageEventStream {
  const runtime = new ModelRuntime(getAgentDir());
  const events = AssistantMessageEventStream.from(runtime.stream(model, contextOf(transcript), options));
  const close = (): void => runtime.close();
  events.result().then(close, close);
  return events;
}
