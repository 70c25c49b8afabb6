import { abortable } from "../../platform/concurrency.ts";
import { envSetting } from "../../platform/environment.ts";
import { UserError } from "../../platform/errors.ts";
import type { Credentials } from "../auth/credentials.ts";
import type { Secrets } from "../auth/secrets.ts";
import type { ModelCatalog } from "../catalog/model-catalog.ts";
import type { ProviderEntry } from "../catalog/provider-models.ts";
import { repairHistory } from "../gate/repair-history.ts";
import { type Model, modelKey } from "../model.ts";
import type { AssistantMessageEvent, ModelContext, StreamOptions } from "../stream.ts";
import type { Wire, WireRequest } from "../wires/wire.ts";
import { Wires } from "../wires/wires.ts";
import { Answer } from "./answer.ts";
import { type Endpoint, endpointFor } from "./endpoint.ts";
import { RequestError } from "./errors.ts";
import { explain } from "./explain.ts";
import { IdleLimit } from "./idle-limit.ts";
import { limitsFor } from "./limits.ts";
import { Link } from "./link.ts";
import { verdictOn } from "./verdict.ts";

const DEFAULT_IDLE_MS = 300_000;

/** Runs a request from start to end: credential, gate, wire, idle limit and verdict. */
export class Requests {
  readonly #catalog: ModelCatalog;
  readonly #credentials: Credentials;
  readonly #secrets: Secrets;
  readonly #wires = new Wires();
  /** Models that failed to keep to a strict schema, whose next request goes without. */
  readonly #strictFailed = new Set<string>();

  constructor(catalog: ModelCatalog, credentials: Credentials, secrets: Secrets) {
    this.#catalog = catalog;
    this.#credentials = credentials;
    this.#secrets = secrets;
  }

  async endpoint(entry: ProviderEntry, model: Pick<Model, "id" | "api" | "baseUrl">): Promise<Endpoint> {
    const endpoint = await endpointFor(entry, model, await this.#credentials.resolve(entry));
    this.#secrets.remember(endpoint);
    return endpoint;
  }

  async *stream(
    model: Model,
    context: ModelContext,
    options: StreamOptions = {},
  ): AsyncGenerator<AssistantMessageEvent> {
    const answer = new Answer(model);
    const { message } = answer;
    yield { type: "start", partial: message };

    const provider = this.#catalog.entryOf(model);
    const idle = new IdleLimit(options.idleTimeoutMs ?? DEFAULT_IDLE_MS);
    const abandoned = new AbortController();
    const signal = AbortSignal.any([idle.signal, abandoned.signal, ...(options.signal ? [options.signal] : [])]);
    let request: WireRequest | undefined;
    let last: AssistantMessageEvent;
    try {
      const [wire, endpoint] = await abortable(this.#connect(provider, model), signal);
      request = this.#prepare(provider, model, context, options, { wire, endpoint, signal });
      const decoder = wire.decoder(answer, request);
      for await (const event of await abortable(wire.open(request), signal)) {
        if (options.onProviderEvent) await options.onProviderEvent(event);
        decoder.accept(event);
        if (!answer.hasEvents) continue;
        idle.pause();
        for (const update of answer.takeEvents()) yield update;
        idle.restart();
        signal.throwIfAborted();
      }
      // An SDK may end its stream quietly when it is aborted.
      if (!answer.ending) signal.throwIfAborted();
      decoder.finish?.();
      last = { type: "done", reason: verdictOn(answer, model, provider.builtIn?.truncatesSilently), message };
    } catch (error) {
      const cause = signal.aborted ? signal.reason : (request?.link.failure ?? error);
      last = this.#fail(
        answer,
        options.signal?.aborted ? aborted() : this.#explain(cause, provider, model, request),
        model,
      );
    } finally {
      idle.stop();
      // Only an unfinished stream is cut, since cutting costs the connection that the next request would reuse.
      if (!answer.ending) abandoned.abort();
    }
    answer.close();
    message.stopReason = last.type === "done" || last.type === "error" ? last.reason : "error";
    yield* answer.takeEvents();
    yield last;
  }

  /** Closes the connections that outlive a request. */
  close(): void {
    this.#wires.close();
  }

  #connect(provider: ProviderEntry, model: Model): Promise<[Wire, Endpoint]> {
    const endpoint = this.endpoint(provider, model).catch((error: unknown) => {
      throw error instanceof UserError ? new RequestError({ kind: "auth" }, error.message) : error;
    });
    return Promise.all([this.#wires.for(provider, model), endpoint]);
  }

  #prepare(
    { builtIn }: ProviderEntry,
    model: Model,
    stored: ModelContext,
    options: StreamOptions,
    { wire, endpoint, signal }: { wire: Wire; endpoint: Endpoint; signal: AbortSignal },
  ): WireRequest {
    const context = {
      systemPrompt: stored.systemPrompt?.toWellFormed() ?? "",
      messages: repairHistory(stored.messages, model, wire.toolIdPattern),
      tools: stored.tools ?? [],
    };
    const { baseUrl, access } = endpoint;
    const cacheRetention = options.cacheRetention ?? (envSetting("CACHE_RETENTION") === "long" ? "long" : "short");
    const headers = {
      ...affinityHeaders(model, options.sessionId),
      ...builtIn?.headers,
      ...builtIn?.requestHeaders?.({ context, sessionId: options.sessionId }),
      ...endpoint.keyHeaders,
      ...endpoint.configuredHeaders,
    };
    return {
      ...context,
      ...limitsFor(model, context, options),
      model,
      compat: model.compat ?? {},
      modelId: builtIn?.deployment?.(model.id, access.env) ?? model.id,
      baseUrl,
      access,
      options,
      temperature: model.compat?.supportsTemperature === false ? undefined : options.temperature,
      cacheRetention:
        cacheRetention === "long" && model.compat?.supportsLongCacheRetention === false ? "short" : cacheRetention,
      avoidStrict: this.#strictFailed.delete(modelKey(model)),
      link: new Link(headers, options, signal),
    };
  }

  #explain(cause: unknown, provider: ProviderEntry, model: Model, request: WireRequest | undefined): RequestError {
    const mask = (text: string): string => this.#secrets.mask(text);
    return explain(cause, {
      provider,
      model,
      baseUrl: request?.baseUrl,
      credentialSource: request?.access.source,
      mask,
    });
  }

  #fail({ message }: Answer, { failure, message: errorMessage }: RequestError, model: Model): AssistantMessageEvent {
    message.errorMessage = errorMessage;
    if (message.rawStopReason === "schema_enforcement_failed") this.#strictFailed.add(modelKey(model));
    if (failure.kind === "overflow" && failure.servedWindow) this.#catalog.narrowWindow(model, failure.servedWindow);
    return { type: "error", reason: failure.kind === "aborted" ? "aborted" : "error", error: message, failure };
  }
}

function aborted(): RequestError {
  return new RequestError({ kind: "aborted" }, "The request was aborted.");
}

/** Sends a session's requests to the replica that holds its cache. */
function affinityHeaders({ compat }: Model, sessionId: string | undefined): Record<string, string> {
  if (!sessionId || !compat?.sendSessionAffinityHeaders) return {};
  return { [compat.sessionAffinityFormat === "openrouter" ? "x-session-id" : "x-session-affinity"]: sessionId };
}
