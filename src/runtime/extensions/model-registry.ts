import type { AssistantMessage } from "../../providers/messages.ts";
import type { Model } from "../../providers/model.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import type { ModelContext, StreamOptions } from "../../providers/stream.ts";

/** `ctx.modelRegistry`: the session's models, and a way to ask them with the user's credentials. */
export class ModelRegistry {
  readonly #runtime: ModelRuntime;

  constructor(runtime: ModelRuntime) {
    this.#runtime = runtime;
  }

  find(provider: string, id: string): Model | undefined {
    return this.#runtime.find(provider, id);
  }

  getAll(): readonly Model[] {
    return this.#runtime.getAll();
  }

  /** Those that there are credentials for. */
  getAvailable(): readonly Model[] {
    return this.#runtime.getAvailable();
  }

  hasConfiguredAuth(model: Model): boolean {
    return this.#runtime.hasConfiguredAuth(model);
  }

  /** A failure is a message whose stop reason is `error` or `aborted`. */
  async complete(model: Model, context: ModelContext, options?: StreamOptions): Promise<AssistantMessage> {
    return (await this.#runtime.complete(model, context, options)).message;
  }
}
