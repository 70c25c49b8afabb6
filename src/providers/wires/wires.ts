import { UserError } from "../../platform/errors.ts";
import type { Api, ProviderEntry } from "../catalog/provider.ts";
import { ROUTING_FLAGS } from "../compat.ts";
import type { Model } from "../model.ts";
import type { Wire } from "./wire.ts";

/** Most wires bring a vendor's SDK with them, so none is loaded until a model needs it. */
const LOADERS = new Map<string, () => Promise<{ createWire(): Wire }>>(
  Object.entries({
    "openai-completions": () => import("./chat-completions/wire.ts"),
    "anthropic-messages": () => import("./anthropic/wire.ts"),
    "openai-responses": () => import("./responses/wire.ts"),
    "azure-openai-responses": () => import("./responses/wire.ts"),
    "openai-codex-responses": () => import("./responses/wire.ts"),
    "google-generative-ai": () => import("./google/wire.ts"),
    "google-vertex": () => import("./google/wire.ts"),
    "bedrock-converse-stream": () => import("./bedrock/wire.ts"),
    "mistral-conversations": () => import("./mistral/wire.ts"),
    "pi-messages": () => import("./pi-events/wire.ts"),
  } satisfies Record<Api, unknown>),
);
/** The wires that have no place for a gateway's routing settings, which also carry the user's privacy choices. */
const WITHOUT_ROUTING = /^(google|bedrock|pi)-/;

/** The wires that one runtime has used. */
export class Wires {
  readonly #loaded = new Map<string, Wire>();

  async for({ config }: ProviderEntry, { api, id, compat }: Model): Promise<Wire> {
    const load = LOADERS.get(api);
    if (config.streamSimple && (config.api === undefined || config.api === api || !load)) {
      return (await import("./pi-events/wire.ts")).extensionWire(config.streamSimple);
    }
    if (!load) {
      throw new UserError(`Model "${id}" has the unknown api "${api}". Use one of ${[...LOADERS.keys()].join(", ")}.`);
    }
    const routing = ROUTING_FLAGS.find((name) => compat?.[name]);
    if (routing && WITHOUT_ROUTING.test(api)) {
      const remedy = 'In models.json, remove it or set "api" to "openai-completions".';
      throw new UserError(`${routing} cannot be sent with the api "${api}", so nothing was sent to ${id}. ${remedy}`);
    }
    return this.#loaded.get(api) ?? this.#loaded.getOrInsert(api, (await load()).createWire());
  }

  close(): void {
    for (const wire of this.#loaded.values()) wire.close?.();
  }
}
