import { abortable } from "../../platform/concurrency.ts";
import { UserError } from "../../platform/errors.ts";
import type { Secrets } from "../auth/secrets.ts";
import type { ModelCatalog } from "../catalog/model-catalog.ts";
import { hasImage, ImageGate } from "../gate/images.ts";
import type { LocalServers } from "../local/local-servers.ts";
import type { AssistantMessage } from "../messages.ts";
import { type Model, modelKey } from "../model.ts";
import type { AssistantMessageEvent, ModelContext, StreamOptions } from "../stream.ts";
import type { Wire, WireRequest } from "../wires/wire.ts";
import { Wires } from "../wires/wires.ts";
import type { Endpoints } from "./endpoint.ts";
import { RequestError } from "./errors.ts";
import { explain } from "./explain.ts";
import { IdleTimeout } from "./idle-timeout.ts";
import { MessageBuilder } from "./message-builder.ts";
import { prepareRequest, type RequestSpec } from "./prepare.ts";
import { stopReasonOf } from "./stop-reason.ts";

const DEFAULT_IDLE_MS = 300_000;

type LastEvent = Extract<AssistantMessageEvent, { type: "done" | "error" }>;

/** What a model's earlier failures have changed about its requests. */
interface Workarounds {
  /** It failed to keep to a strict schema, so its next request goes without. */
  avoidStrict: boolean;
  /** When it last refused its own earlier thinking, as it may after a change of account. */
  thinkingValidFrom: number | undefined;
  images: ImageGate;
}

interface Parts {
  catalog: ModelCatalog;
  endpoints: Endpoints;
  secrets: Secrets;
  localServers: LocalServers;
}

/** Runs a request from start to end: credential, gate, wire, idle timeout and stop reason. It never retries. */
export class Requests {
  readonly #parts: Parts;
  readonly #wires = new Wires();
  /** By model. */
  readonly #workarounds = new Map<string, Workarounds>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async *stream(
    model: Model,
    context: ModelContext,
    options: StreamOptions = {},
  ): AsyncGenerator<AssistantMessageEvent> {
    const builder = new MessageBuilder(model);
    yield { type: "start", partial: builder.message };

    const idle = new IdleTimeout(options.idleTimeoutMs ?? DEFAULT_IDLE_MS);
    const abandoned = new AbortController();
    const signal = AbortSignal.any([idle.signal, abandoned.signal, ...(options.signal ? [options.signal] : [])]);
    const provider = this.#parts.catalog.entryOf(model);
    const workarounds = this.#workaroundsFor(model);
    const spec = { provider, model, context, options, signal, onData: idle.heard, ...workarounds };
    workarounds.avoidStrict = false;
    let request: WireRequest | undefined;
    let last: LastEvent;
    try {
      let wire: Wire;
      [wire, request] = await abortable(this.#prepare(spec), signal);
      const decoder = wire.decoder(builder, request);
      for await (const event of await abortable(wire.open(request), signal)) {
        if (options.onProviderEvent) await options.onProviderEvent(event);
        idle.heard();
        decoder.accept(event);
        if (!builder.hasEvents) continue;
        idle.pause();
        for (const update of builder.takeEvents()) yield update;
        idle.restart();
        signal.throwIfAborted();
      }
      // An SDK may end its stream quietly when it is aborted.
      if (!builder.finish) signal.throwIfAborted();
      decoder.finish?.();
      last = {
        type: "done",
        reason: stopReasonOf(builder, request, provider.builtIn?.truncatesSilently),
        message: builder.message,
      };
    } catch (error) {
      last = this.#fail(builder.message, this.#explain(error, spec, request), model, request);
    } finally {
      idle.stop();
      // Only an unfinished stream is cut, since cutting costs the connection that the next request would reuse.
      if (!builder.finish) abandoned.abort();
    }
    builder.close();
    builder.message.stopReason = last.reason;
    yield* builder.takeEvents();
    yield last;
  }

  /** Closes the connections that outlive a request. */
  close(): void {
    this.#wires.close();
  }

  async #prepare(spec: RequestSpec): Promise<[Wire, WireRequest]> {
    const { provider, model, options, signal } = spec;
    const locating = this.#parts.endpoints.ofModel(provider, model, options.apiKey).catch((error: unknown) => {
      throw error instanceof UserError ? new RequestError({ kind: "auth" }, error.message) : error;
    });
    const [wire, endpoint] = await Promise.all([this.#wires.for(provider, model), locating]);
    await this.#parts.localServers.prepare(model, signal);
    return [wire, await prepareRequest(spec, wire, endpoint)];
  }

  #explain(
    error: unknown,
    { provider, model, options, signal }: RequestSpec,
    request: WireRequest | undefined,
  ): RequestError {
    if (options.signal?.aborted) return new RequestError({ kind: "aborted" }, "The request was aborted.");
    const cause = signal.aborted ? signal.reason : error;
    const mask = (text: string): string => this.#parts.secrets.mask(text);
    return explain(cause, {
      provider,
      model,
      baseUrl: request?.baseUrl,
      credentialSource: request?.access.source,
      hasImages: request?.messages.some(hasImage) ?? false,
      mask,
    });
  }

  #workaroundsFor(model: Model): Workarounds {
    const none = { avoidStrict: false, thinkingValidFrom: undefined, images: new ImageGate() };
    return this.#workarounds.getOrInsert(modelKey(model), none);
  }

  #fail(message: AssistantMessage, error: RequestError, model: Model, request: WireRequest | undefined): LastEvent {
    const { failure } = error;
    message.errorMessage = error.message;
    if (failure.kind === "refusal") message.refusal = true;
    const workarounds = this.#workaroundsFor(model);
    const refused = "refused" in failure ? failure.refused : undefined;
    if (message.rawStopReason === "schema_enforcement_failed") workarounds.avoidStrict = true;
    if (refused === "thinking") workarounds.thinkingValidFrom = Date.now();
    if (refused === "image")
      workarounds.images.refuse(request?.messages ?? [], failure.kind === "overflow" ? "older" : "newest");
    const servedWindow = failure.kind === "overflow" ? failure.servedWindow : undefined;
    if (servedWindow && servedWindow < model.contextWindow) this.#parts.catalog.setServedWindow(model, servedWindow);
    return { type: "error", reason: failure.kind === "aborted" ? "aborted" : "error", error: message, failure };
  }
}
