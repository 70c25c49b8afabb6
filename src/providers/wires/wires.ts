import { UserError } from "../../platform/errors.ts";
import type { Api } from "../catalog/provider.ts";
import type { ProviderEntry } from "../catalog/provider-models.ts";
import type { Model } from "../model.ts";
import type { Wire } from "./wire.ts";

const responses = async (): Promise<Wire> => new (await import("./responses/wire.ts")).ResponsesWire();
const google = async (): Promise<Wire> => new (await import("./google/wire.ts")).GoogleWire();

/** Most wires bring a vendor's SDK with them, so none is loaded until a model needs it. */
const LOADERS = new Map<string, () => Promise<Wire>>(
  Object.entries({
    "openai-completions": async () => (await import("./chat-completions/wire.ts")).chatCompletionsWire,
    "anthropic-messages": async () => (await import("./anthropic/wire.ts")).anthropicWire,
    "openai-responses": responses,
    "azure-openai-responses": responses,
    "openai-codex-responses": responses,
    "google-generative-ai": google,
    "google-vertex": google,
    "bedrock-converse-stream": async () => new (await import("./bedrock/wire.ts")).BedrockWire(),
    "mistral-conversations": async () => (await import("./mistral/wire.ts")).mistralWire,
    "pi-messages": async () => (await import("./pi-events/radius-wire.ts")).radiusWire,
  } satisfies Record<Api, () => Promise<Wire>>),
);

/** The wires that one runtime has used. */
export class Wires {
  readonly #loaded = new Map<string, Wire>();

  async for({ config }: ProviderEntry, { api, id }: Model): Promise<Wire> {
    if (config.streamSimple && (config.api === undefined || config.api === api || !LOADERS.has(api))) {
      return (await import("./pi-events/extension-wire.ts")).extensionWire(config.streamSimple);
    }
    const load = LOADERS.get(api);
    if (!load)
      throw new UserError(`Model "${id}" has the unknown api "${api}". Use one of ${[...LOADERS.keys()].join(", ")}.`);
    return this.#loaded.get(api) ?? this.#loaded.getOrInsert(api, await load());
  }

  close(): void {
    for (const wire of this.#loaded.values()) wire.close?.();
  }
}
