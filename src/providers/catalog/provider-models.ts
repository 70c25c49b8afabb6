// Lays what extensions and models.json say about a provider over what is built in.

import { UserError } from "../../platform/errors.ts";
import type { Compat } from "../compat.ts";
import { claudeVersion, geminiVersion } from "../generations.ts";
import type { Model } from "../model.ts";
import { applyOverride, FREE, type ModelDefinition, plainModel, UNPRICED } from "./definition.ts";
import type { ProviderEntry } from "./provider.ts";
import { PROVIDERS } from "./providers.ts";

/** Ids that share this many letters, such as "gpt-", are of one family. */
const FAMILY_PREFIX = 4;

/** `listed` comes from the catalogue or the provider's server; a configured model replaces one with its id. */
export function buildModels(entry: ProviderEntry, listed: ModelDefinition[]): Model[] {
  const { builtIn, config } = entry;
  const models = new Map<string, Model>();
  for (const definition of listed) {
    if (builtIn?.route && !builtIn.route(definition)) continue;
    models.set(definition.id, listedModel(entry, definition));
  }
  for (const definition of awaitsExtension(entry) ? [] : (config.models ?? [])) {
    const served = builtIn?.discovery ? models.get(definition.id)?.contextWindow : undefined;
    models.set(definition.id, configuredModel(entry, { contextWindow: served, ...definition }));
  }
  return [...models.values()].map((model) => {
    const override = config.modelOverrides?.[model.id];
    return override ? applyOverride(model, override) : model;
  });
}

/** Models with neither a wire nor an address may be meant for a provider that an extension has yet to register. */
export function awaitsExtension({ builtIn, config }: ProviderEntry): boolean {
  const { models = [] } = config;
  return !builtIn && models.length > 0 && [config, ...models].every(({ api, baseUrl }) => !api && !baseUrl);
}

/** A model that nothing lists. It is taken to be like the listed one whose id begins most like its own, but unpriced. */
export function assumedModel(entry: ProviderEntry, id: string, listed: Model[]): Model | undefined {
  const { builtIn, config } = entry;
  const shared = (model: Model): number => commonPrefixLength(id, model.id);
  // Among equals, a code name is like the newest, which is listed first; any other id is like the plainest.
  const lengthOf = (model: Model): number => (/\d/.test(id) ? model.id.length : 0);
  const [nearest] = listed.toSorted((a, b) => shared(b) - shared(a) || lengthOf(a) - lengthOf(b));
  const canStandAlone = builtIn !== undefined || (config.api !== undefined && config.baseUrl !== undefined);
  const isRelative = nearest && (!canStandAlone || (shared(nearest) >= FAMILY_PREFIX && !builtIn?.discovery));
  if (!isRelative) return canStandAlone ? configuredModel(entry, { id }) : undefined;
  // Its own version says more about how it thinks than a relative does.
  const hasVersion = (claudeVersion(id) ?? geminiVersion(id)) !== undefined;
  const compat = hasVersion ? { ...nearest.compat, thinkingConfig: config.compat?.thinkingConfig } : nearest.compat;
  return { ...nearest, id, name: id, cost: UNPRICED, compat };
}

function commonPrefixLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function configuredModel(entry: ProviderEntry, definition: ModelDefinition): Model {
  return applyOverride(placeModel(entry, definition), definition);
}

/** The user's flags for the provider outrank the catalogue's for the model. */
function listedModel(entry: ProviderEntry, definition: ModelDefinition): Model {
  return applyOverride(configuredModel(entry, definition), { compat: entry.config.compat });
}

function placeModel(
  { id: provider, baseUrl: root, builtIn, config }: ProviderEntry,
  definition: ModelDefinition,
): Model {
  const route = builtIn?.route?.(definition);
  const api = definition.api ?? config.api ?? route?.api ?? builtIn?.api;
  const baseUrl = definition.baseUrl ?? (root && root.replace(/\/+$/, "") + (route?.path ?? ""));
  if (!api || (!baseUrl && !config.streamSimple)) {
    const missing = api ? '"baseUrl", such as "http://localhost:8000/v1"' : '"api", such as "openai-completions"';
    throw new UserError(`Model "${definition.id}" of provider "${provider}" needs ${missing}.`);
  }
  const compat = { ...(builtIn?.compat ?? compatOfHost(baseUrl)), ...route?.compat, ...config.compat };
  const model = plainModel({ id: definition.id, provider, api, baseUrl, compat });
  return builtIn?.discovery === "local" ? { ...model, cost: FREE } : model;
}

/** A provider of the user's own that points at a service we know, as for a second account, has its quirks. */
function compatOfHost(baseUrl: string): Compat | undefined {
  return PROVIDERS.find((provider) => !provider.discovery && baseUrl.startsWith(provider.baseUrl))?.compat;
}
