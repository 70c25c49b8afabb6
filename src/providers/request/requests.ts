import { abortable } from "../../platform/concurrency.ts";
import { UserError } from "../../platform/errors.ts";
import type { ModelCatalog } from "../catalog/model-catalog.ts";
import { ImageGate } from "../gate/images.ts";
import type { LocalServers } from "../local/local-servers.ts";
import { type Model, modelKey } from "../model.ts";
import type { AssistantMessageEvent, Failure, ModelContext, StreamOptions } from "../stream.ts";
import { Wires } from "../wires/wires.ts";
import type { Endpoints } from "./endpoint.ts";
import { RequestError } from "./errors.ts";
import { explain } from "./explain.ts";
import { IdleTimeout } from "./idle-timeout.ts";
import { MessageBuilder } from "./message-builder.ts";
import { prepareRequest, type WireRequest, type Workarounds } from "./prepare.ts";
import { stopReasonOf } from "./stop-reason.ts";

/** Runs a request from start to end: credential, gate, wire, idle timeout and stop reason. It never retries. */
export class Requests {
  readonly wires = new Wires();
  /** By model. */
  private readonly workarounds = new Map<string, Workarounds>();

  constructor(
    private readonly catalog: ModelCatalog,
    private readonly endpoints: Endpoints,
    private readonly localServers: LocalServers,
  ) {}

  async *stream(
    model: Model,
    context: ModelContext,
    options: StreamOptions = {},
  ): AsyncGenerator<AssistantMessageEvent> {
    const builder = new MessageBuilder(model);
    const { message, events } = builder;
    yield { type: "start", partial: message };

    const cutOff = new AbortController();
    const idle = new IdleTimeout(cutOff, options.idleTimeoutMs);
    const signal = options.signal ? AbortSignal.any([cutOff.signal, options.signal]) : cutOff.signal;
    const provider = this.catalog.entryOf(model);
    const workarounds = this.workarounds.getOrInsertComputed(modelKey(model), () => ({ images: new ImageGate() }));
    const spec = { provider, model, options, idle, signal, ...workarounds };
    workarounds.avoidStrict = false;
    let request: WireRequest | undefined;
    let last: Extract<AssistantMessageEvent, { type: "done" | "error" }>;
    try {
      const locating = this.endpoints.ofModel(provider, model, options.apiKey).catch(rethrowAsAuthFailure);
      const [wire, endpoint] = await abortable(Promise.all([this.wires.for(provider, model), locating]), signal);
      await abortable(this.localServers.prepare(model, signal), signal);
      request = await abortable(prepareRequest(spec, context, endpoint, wire.toolIdPattern), signal);
      const decoder = wire.decoder(builder, request);
      for await (const event of await abortable(wire.open(request), signal)) {
        if (options.onProviderEvent) await options.onProviderEvent(event);
        idle.heard();
        decoder.accept(event);
        if (events.length === 0) continue;
        idle.pause();
        for (const update of events.splice(0)) yield update;
        idle.restart();
        signal.throwIfAborted();
      }
      // An SDK may end its stream quietly when it is aborted.
      if (!builder.finish) signal.throwIfAborted();
      decoder.finish?.();
      last = { type: "done", reason: stopReasonOf(builder, request), message };
    } catch (error) {
      const { failure, message: text } = explain(error, request ?? spec, this.endpoints.secrets);
      message.errorMessage = text;
      if (failure.kind === "refusal") message.refusal = true;
      if (message.rawStopReason === "schema_enforcement_failed") workarounds.avoidStrict = true;
      if (request) this.learnFrom(failure, request, workarounds);
      last = { type: "error", reason: failure.kind === "aborted" ? "aborted" : "error", error: message, failure };
    } finally {
      idle.stop();
      // Only an unfinished stream is cut, since cutting costs the connection that the next request would reuse.
      if (!builder.finish) cutOff.abort();
    }
    builder.close();
    message.stopReason = last.reason;
    for (const update of events) yield update;
    yield last;
  }

  private learnFrom(failure: Failure, { model, messages }: WireRequest, workarounds: Workarounds): void {
    const refused = "refused" in failure && failure.refused;
    if (refused === "thinking") workarounds.thinkingValidFrom = Date.now();
    if (refused === "image") workarounds.images.refuse(messages, failure.kind === "overflow" ? "older" : "newest");
    const servedWindow = failure.kind === "overflow" && failure.servedWindow;
    if (servedWindow && servedWindow < model.contextWindow) this.catalog.setServedWindow(model, servedWindow);
  }
}

function rethrowAsAuthFailure(error: unknown): never {
  throw error instanceof UserError ? new RequestError({ kind: "auth" }, error.message) : error;
}
