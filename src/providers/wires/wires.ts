import { UserError } from "../../platform/errors.ts";
import type { ProviderEntry } from "../catalog/provider-models.ts";
import type { Model } from "../model.ts";
import type { Wire } from "./wire.ts";

/** Each wire brings a vendor's SDK with it, so none is loaded until a model needs it. */
const LOADERS: Record<string, () => Promise<Wire>> = {
  "anthropic-messages": async () => (await import("./anthropic/wire.ts")).anthropicWire,
  "openai-completions": async () => (await import("./chat-completions/wire.ts")).chatCompletionsWire,
};

/** The wires that one runtime has used. */
export class Wires {
  readonly #loaded = new Map<string, Wire>();

  async for(_provider: ProviderEntry, { api, id }: Model): Promise<Wire> {
    const load = Object.hasOwn(LOADERS, api) ? LOADERS[api] : undefined;
    if (!load)
      throw new UserError(`Model "${id}" has the unknown api "${api}". Use one of ${Object.keys(LOADERS).join(", ")}.`);
    const wire = this.#loaded.get(api) ?? (await load());
    return this.#loaded.getOrInsert(api, wire);
  }

  close(): void {
    for (const wire of this.#loaded.values()) wire.close?.();
  }
}
