import { abortable } from "../../platform/concurrency.ts";
import { UserError } from "../../platform/errors.ts";
import type { Secrets } from "../auth/secrets.ts";
import type { ModelCatalog } from "../catalog/model-catalog.ts";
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
  /** Models that failed to keep to a strict schema, whose next request goes without. */
  readonly #strictFailed = new Set<string>();
  /** When each model last refused its own earlier thinking, as it may after a change of account. */
  readonly #thinkingRefusedAt = new Map<string, number>();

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
    const spec = {
      provider,
      model,
      context,
      options,
      signal,
      avoidStrict: this.#strictFailed.delete(modelKey(model)),
      thinkingValidFrom: this.#thinkingRefusedAt.get(modelKey(model)),
    };
    let request: WireRequest | undefined;
    let last: LastEvent;
    try {
      let wire: Wire;
      [wire, request] = await abortable(this.#prepare(spec), signal);
      const decoder = wire.decoder(builder, request);
      for await (const event of await abortable(wire.open(request), signal)) {
        if (options.onProviderEvent) await options.onProviderEvent(event);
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
        reason: stopReasonOf(builder, model, provider.builtIn?.truncatesSilently),
        message: builder.message,
      };
    } catch (error) {
      last = this.#fail(builder.message, this.#explain(error, spec, request), model);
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
    return [wire, prepareRequest(spec, wire, endpoint)];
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
      mask,
    });
  }

  #fail(message: AssistantMessage, { failure, message: errorMessage }: RequestError, model: Model): LastEvent {
    message.errorMessage = errorMessage;
    if (message.rawStopReason === "schema_enforcement_failed") this.#strictFailed.add(modelKey(model));
    if (failure.kind === "transient" && failure.staleThinking) this.#thinkingRefusedAt.set(modelKey(model), Date.now());
    const servedWindow = failure.kind === "overflow" ? failure.servedWindow : undefined;
    if (servedWindow && servedWindow < model.contextWindow) this.#parts.catalog.setServedWindow(model, servedWindow);
    return { type: "error", reason: failure.kind === "aborted" ? "aborted" : "error", error: message, failure };
  }
}
