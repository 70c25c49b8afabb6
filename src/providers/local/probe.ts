import type * as z from "zod";
import type { ModelDefinition } from "../catalog/definition.ts";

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
export interface ServerClient {
  signal: AbortSignal | undefined;
  /** A POST if it has a body, else a GET. */
  call<T>(path: string, schema: z.ZodType<T>, body?: object): Promise<T>;
}
