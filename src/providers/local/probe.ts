import type * as z from "zod";
import type { ModelDefinition } from "../catalog/definition.ts";
import type { Endpoint } from "../request/endpoint.ts";
import { withoutVersion } from "../request/http.ts";

export interface ServedModel extends ModelDefinition {
  /** Undefined where the server will not say before it has loaded the model. */
  contextWindow?: number;
  loaded: boolean;
  /** The server is a router, which loads and unloads on request. */
  canLoad?: boolean;
}

/** What one kind of local server can be asked. */
export interface Probe {
  /** The context size to reckon with for a model that has never been seen loaded. */
  assumedWindow: number;
  /** Rejects if what answers is not this kind of server. */
  list(server: ServerClient): Promise<ServedModel[]>;
  /** Resolves once the model is in memory. */
  load?(server: ServerClient, model: string): Promise<void>;
  unload?(server: ServerClient, model: string): Promise<void>;
}

/** JSON requests to a server's own API, which lies beside its OpenAI-style `/v1`. */
export class ServerClient {
  readonly root: string;
  readonly signal: AbortSignal | undefined;
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint, signal: AbortSignal | undefined) {
    this.root = withoutVersion(endpoint.baseUrl);
    this.#endpoint = endpoint;
    this.signal = signal;
  }

  /** A POST if it has a body, else a GET. */
  async call<T>(path: string, schema: z.ZodType<T>, body?: object): Promise<T> {
    const { http, keyHeaders, configuredHeaders } = this.#endpoint;
    const response = await http.fetch(this.root + path, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: { "content-type": "application/json", ...keyHeaders, ...configuredHeaders },
      signal: this.signal,
    });
    if (!response.ok) throw new Error(`${path} answered ${response.status}`);
    return schema.parse(await response.json());
  }
}
