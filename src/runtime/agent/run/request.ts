// One request to the model, from making room for it to storing its answer.

import { abortable } from "../../../platform/concurrency.ts";
import { messageOf } from "../../../platform/errors.ts";
import { type AssistantMessage, emptyUsage } from "../../../providers/messages.ts";
import type { Model } from "../../../providers/model.ts";
import type { AssistantMessageEvent, Completion, ModelContext, StreamOptions } from "../../../providers/stream.ts";
import type { Compactor } from "../../compaction/compactor.ts";
import type { ModelSelection } from "../model-selection.ts";
import type { PromptBuilder } from "../prompt/prompt-builder.ts";
import type { SessionScope } from "../scope.ts";
import { finalAnswerIn, streamOf } from "./final-answer.ts";
import type { ModelResponse } from "./loop.ts";
import type { Recorder } from "./recorder.ts";

export interface RequestParts {
  selection: ModelSelection;
  promptBuilder: PromptBuilder;
  compactor: Compactor;
  recorder: Recorder;
}

/** Whatever goes wrong is an answer with a stop reason, so that every front end reports it in one way. */
export async function requestResponse(
  scope: SessionScope,
  parts: RequestParts,
  signal: AbortSignal,
): Promise<ModelResponse> {
  const { selection, promptBuilder, compactor, recorder } = parts;
  const model = selection.requireModel();
  let context: ModelContext;
  try {
    await compactor.prepareRequest(signal);
    signal.throwIfAborted();
    scope.log.flush();
    context = await abortable(promptBuilder.modelContext(), signal);
  } catch (error) {
    return recorder.record(unsentAnswer(model, signal.aborted ? "aborted" : "error", messageOf(error)));
  }
  const options = { ...streamOptions(scope, model), reasoning: selection.thinkingLevel, signal };
  const startedAt = performance.now();
  const { message, failure } = await relay(scope, recorder, scope.models.stream(model, context, options));
  Object.assign(message, { thinkingLevel: options.reasoning, durationMs: Math.round(performance.now() - startedAt) });
  return { ...(await recorder.finishResponse(message)), failure };
}

/** The answer that the model sent ahead with its last check, if that can stand. It takes no request. */
export async function answerSentAhead(
  scope: SessionScope,
  { recorder }: RequestParts,
): Promise<ModelResponse | undefined> {
  const final = finalAnswerIn(scope.log.context.messages);
  if (final?.kind === "sent")
    return recorder.finishResponse((await relay(scope, recorder, streamOf(final.message))).message);
  if (final) await recorder.record(final.notice);
  return undefined;
}

export function refuseRequest({ selection, recorder }: RequestParts, reason: string): Promise<ModelResponse> {
  return recorder.record(unsentAnswer(selection.requireModel(), "error", reason));
}

async function relay(
  scope: SessionScope,
  recorder: Recorder,
  events: AsyncIterable<AssistantMessageEvent>,
): Promise<Completion> {
  // A stream starts before its request is sent, but an answer has not begun until something has come back.
  let unannounced: AssistantMessage | undefined;
  for await (const event of events) {
    if (event.type === "start") {
      unannounced = structuredClone(event.partial);
      continue;
    }
    if (unannounced) await recorder.beginResponse(unannounced);
    unannounced = undefined;
    if (event.type === "done") return { message: event.message };
    if (event.type === "error") return { message: event.error, failure: event.failure };

    await scope.publish({ type: "message_update", message: event.partial, assistantMessageEvent: event });
    const behind = scope.pace?.();
    if (behind) await behind;
  }
  throw new Error("A model stream ended without a result.");
}

function streamOptions({ settings, log, host }: SessionScope, { provider, api, id }: Model): StreamOptions {
  const { thinkingBudgets, transport, httpIdleTimeoutMs, websocketConnectTimeoutMs } = settings.values;
  const options: StreamOptions = {
    sessionId: log.getSessionId(),
    idleTimeoutMs: httpIdleTimeoutMs,
    thinkingBudgets,
    transport,
    websocketConnectTimeoutMs,
    onHeaders: async (headers) => void (await host.emit({ type: "before_provider_headers", headers })),
    onPayload: (payload) => host.emit({ type: "before_provider_request", payload }),
    onResponse: async (response) => void (await host.emit({ type: "after_provider_response", ...response })),
  };
  // This one would cost something for every chunk.
  if (host.has("provider_stream_event")) {
    options.onProviderEvent = async (data) =>
      void (await host.emit({ type: "provider_stream_event", provider, api, model: id, data }));
  }
  return options;
}

function unsentAnswer(
  { api, provider, id }: Model,
  stopReason: "error" | "aborted",
  errorMessage: string,
): AssistantMessage {
  const timestamp = Date.now();
  return {
    role: "assistant",
    content: [],
    api,
    provider,
    model: id,
    usage: emptyUsage(),
    stopReason,
    errorMessage,
    timestamp,
  };
}
