import { join } from "node:path";
import { Emitter } from "../../platform/emitter.ts";
import { type Diagnostic, messageOf, UserError } from "../../platform/errors.ts";
import { adviceOnPiFile } from "../../platform/pi-files.ts";
import type { Model } from "../model.ts";
import type { ModelDefinition } from "./definition.ts";
import { readDiscovered, saveDiscovered } from "./discovered.ts";
import { Listing } from "./listing.ts";
import type { ProviderEntry } from "./provider.ts";
import {
  type ProviderConfig,
  type ProviderRegistration,
  parseRegistration,
  readModelsFile,
} from "./provider-config.ts";
import { assumedModel, awaitsExtension, buildModels } from "./provider-models.ts";
import { builtInProvider, canonicalProviderId, PROVIDERS } from "./providers.ts";

/** Every provider and model that we know of, whether or not there is a credential for it. */
export class ModelCatalog {
  readonly changes = new Emitter<void>();
  readonly agentDir: string;
  #listing: Listing;
  #configured = new Map<string, ProviderConfig>();
  #discovered: Record<string, ModelDefinition[]> = {};
  /** Why the discovered models could not be read or saved. */
  #discoveryProblem: string | undefined;
  readonly #registered = new Map<string, ProviderRegistration>();
  #entries = new Map<string, ProviderEntry>();
  /** By provider, then by model. */
  readonly #servedWindows = new Map<string, Map<string, number>>();
  /** Built on first use, a provider at a time. */
  readonly #models = new Map<string, Model[]>();
  readonly #isLoggedIn: (entry: ProviderEntry) => boolean;

  constructor(agentDir: string, isLoggedIn: (entry: ProviderEntry) => boolean) {
    this.#isLoggedIn = isLoggedIn;
    this.agentDir = agentDir;
    this.#listing = new Listing(agentDir);
    this.reload();
  }

  get diagnostics(): Diagnostic[] {
    const unplaced = this.providers()
      .filter(awaitsExtension)
      .map(({ id }) => {
        const place = this.#configured.has(id) ? this.modelsFile : "the extension that registers it";
        return `Provider "${id}" has models but no "baseUrl" and "api". Add them in ${place}.`;
      });
    const messages = [this.piAdvice ?? [], this.#discoveryProblem ?? [], unplaced].flat();
    return messages.map((message) => ({ type: "warning", message }));
  }

  /** Given at every start until it is heeded: pi's file may send a provider's requests to another address. */
  get piAdvice(): string | undefined {
    return adviceOnPiFile(this.agentDir, "models.json");
  }

  get modelsFile(): string {
    return join(this.agentDir, "models.json");
  }

  /**
   * Reads the files again. A broken models.json throws and changes nothing: it may redirect a provider, and going on
   * without it would send the user's code to the address that they meant to avoid.
   */
  reload(): void {
    const configs = Object.entries(readModelsFile(this.modelsFile));
    const configured = new Map(configs.map(([name, config]) => [canonicalProviderId(name), config]));
    try {
      for (const [id, config] of configured) buildModels(entryFor(id, this.#registered.get(id), config), []);
    } catch (error) {
      throw new UserError(`${this.modelsFile}: ${messageOf(error)}`);
    }
    this.#configured = configured;
    this.#discoveryProblem = undefined;
    try {
      this.#discovered = readDiscovered(this.agentDir);
    } catch (error) {
      this.#discoveryProblem = messageOf(error);
    }
    this.relist();
  }

  /** The user's own providers come first. */
  providers(): ProviderEntry[] {
    return [...this.#entries.values()];
  }

  /** By id or alias, in any letter case. */
  provider(name: string): ProviderEntry | undefined {
    const lower = canonicalProviderId(name.toLowerCase());
    return this.#entries.get(name) ?? this.providers().find(({ id }) => id.toLowerCase() === lower);
  }

  /** The SDK may be handed a model whose provider is registered nowhere. */
  entryOf({ provider }: Pick<Model, "provider">): ProviderEntry {
    return this.#entries.get(provider) ?? this.provider(provider) ?? entryFor(provider);
  }

  modelsOf(entry: ProviderEntry): Model[] {
    return this.#models.getOrInsertComputed(entry.id, () =>
      buildModels(entry, this.#listed(entry)).map((model) => {
        const contextWindow = this.#servedWindows.get(entry.id)?.get(model.id);
        return contextWindow ? { ...model, contextWindow } : model;
      }),
    );
  }

  defaultModelOf(entry: ProviderEntry): Model | undefined {
    const models = this.modelsOf(entry);
    return models.find(({ id }) => id === entry.builtIn?.defaultModel) ?? models[0];
  }

  assume(entry: ProviderEntry, id: string): Model | undefined {
    return assumedModel(entry, id, this.modelsOf(entry));
  }

  /**
   * Believes a server about its window, though never beyond a size that the user has set.
   * The model changes in place, so that all who hold it see the change.
   */
  setServedWindow(model: Model, servedWindow: number): void {
    const entry = this.entryOf(model);
    const { models, modelOverrides } = entry.config;
    const chosen =
      modelOverrides?.[model.id]?.contextWindow ?? models?.findLast(({ id }) => id === model.id)?.contextWindow;
    const listed = this.modelsOf(entry).filter(({ id }) => id === model.id);
    const contextWindow = Math.min(servedWindow, chosen ?? servedWindow);
    this.#servedWindows.getOrInsert(entry.id, new Map()).set(model.id, contextWindow);
    for (const copy of [model, ...listed]) copy.contextWindow = contextWindow;
  }

  /** Takes in a new download of the catalogue, or a new credential. */
  relist(): void {
    this.#listing = new Listing(this.agentDir);
    this.#rebuild();
  }

  /** A second registration adds to the first. */
  register(name: string, registration: ProviderRegistration): void {
    const id = canonicalProviderId(name);
    const merged = { ...this.#registered.get(id), ...parseRegistration(name, registration) };
    buildModels(entryFor(id, merged, this.#configured.get(id)), []);
    this.#registered.set(id, merged);
    this.#rebuild();
  }

  unregister(name: string): void {
    if (this.#registered.delete(canonicalProviderId(name))) this.#rebuild();
  }

  /** Whether the list that the provider gives an account applies to the credential in use. */
  usesAccountList(entry: ProviderEntry): boolean {
    return !entry.builtIn?.login?.hasOwnModels || this.#isLoggedIn(entry);
  }

  discoveredModels(provider: string): ModelDefinition[] {
    return this.#discovered[provider] ?? [];
  }

  /** Resolves to whether the list is new. */
  async remember(provider: string, models: ModelDefinition[]): Promise<boolean> {
    if (Bun.deepEquals(this.discoveredModels(provider), models)) return false;
    this.#discovered = { ...this.#discovered, [provider]: models };
    this.#servedWindows.delete(provider);
    this.#rebuild();
    await saveDiscovered(this.agentDir, provider, models).catch((error: unknown) => {
      this.#discoveryProblem = `The models of ${provider} could not be saved: ${messageOf(error)}`;
    });
    return true;
  }

  #listed(entry: ProviderEntry): ModelDefinition[] {
    const { id, builtIn } = entry;
    if (!builtIn || this.#registered.get(id)?.models) return [];
    const discovered = this.discoveredModels(id);
    if (builtIn.discovery) return discovered;
    const listed = builtIn.models ?? this.#listing.modelsOf(builtIn.listedAs ?? id);
    return discovered.length > 0 && this.usesAccountList(entry) ? narrowedTo(discovered, listed) : listed;
  }

  #rebuild(): void {
    const own = [...this.#configured.keys(), ...this.#registered.keys()].filter((id) => !builtInProvider(id));
    const ids = [...own, ...PROVIDERS.map(({ id }) => id)];
    this.#entries = new Map(ids.map((id) => [id, entryFor(id, this.#registered.get(id), this.#configured.get(id))]));
    this.#models.clear();
    this.changes.emit();
  }
}

/** The models that an account says it has, with what the catalogue adds about them. Those that it lists come first. */
function narrowedTo(offered: ModelDefinition[], listed: ModelDefinition[]): ModelDefinition[] {
  const byId = new Map(offered.map((model) => [model.id, model]));
  const known = listed.filter(({ id }) => byId.has(id)).map((model) => ({ ...model, ...byId.get(model.id) }));
  return [...known, ...offered.filter(({ id }) => !known.some((model) => model.id === id))];
}

function entryFor(id: string, registered: ProviderRegistration = {}, configured: ProviderConfig = {}): ProviderEntry {
  const builtIn = builtInProvider(id);
  const config = {
    ...registered,
    ...configured,
    headers: { ...registered.headers, ...configured.headers },
    compat: { ...registered.compat, ...configured.compat },
    models: [...(registered.models ?? []), ...(configured.models ?? [])],
  };
  return {
    id,
    name: config.name ?? builtIn?.name ?? id,
    baseUrl: config.baseUrl ?? builtIn?.baseUrl ?? "",
    builtIn,
    config,
    keyOrigin: configured.apiKey ? "models.json" : "its extension",
  };
}
