import { join } from "node:path";
import { type Diagnostic, messageOf, UserError } from "../../platform/errors.ts";
import { adviceOnPiFile } from "../../platform/pi-files.ts";
import { type Model, modelKey } from "../model.ts";
import type { ModelDefinition } from "./definition.ts";
import { readDiscovered, saveDiscovered } from "./discovered.ts";
import { openListing } from "./listing.ts";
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
  readonly agentDir: string;
  #listing: (provider: string) => ModelDefinition[] = () => [];
  #configured = new Map<string, ProviderConfig>();
  #discovered: Record<string, ModelDefinition[]> = {};
  /** Why the discovered models could not be read or saved. */
  #discoveryProblem: string | undefined;
  readonly #registered = new Map<string, ProviderRegistration>();
  #entries: readonly ProviderEntry[] = [];
  /** By provider, then by model. */
  readonly #servedWindows = new Map<string, Map<string, number>>();
  /** Built on first use, a provider at a time. */
  readonly #models = new Map<string, Model[]>();
  /** By model key. A session asks for its model many times a turn. */
  readonly #chosen = new Map<string, Model | undefined>();
  readonly #isLoggedIn: (entry: ProviderEntry) => boolean;

  constructor(agentDir: string, isLoggedIn: (entry: ProviderEntry) => boolean) {
    this.#isLoggedIn = isLoggedIn;
    this.agentDir = agentDir;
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

  /** The user's own providers come first. It is the same array until one of them changes. */
  providers(): readonly ProviderEntry[] {
    return this.#entries;
  }

  /** By id or alias, in any letter case. */
  provider(name: string): ProviderEntry | undefined {
    const lower = canonicalProviderId(name.toLowerCase());
    return this.#entries.find(({ id }) => id === name) ?? this.#entries.find(({ id }) => id.toLowerCase() === lower);
  }

  /** The SDK may be handed a model whose provider is registered nowhere. */
  entryOf({ provider }: Pick<Model, "provider">): ProviderEntry {
    return this.provider(provider) ?? entryFor(provider);
  }

  modelsOf(entry: ProviderEntry): Model[] {
    return this.#models.getOrInsertComputed(entry.id, () =>
      buildModels(entry, this.#listed(entry)).map((model) => this.#asServed(model)),
    );
  }

  defaultModelOf(entry: ProviderEntry): Model | undefined {
    const models = this.modelsOf(entry);
    return models.find(({ id }) => id === entry.builtIn?.defaultModel) ?? models[0];
  }

  /** An id that nothing lists still works, as long as its provider is known. */
  findOrAssume(provider: string, id: string): Model | undefined {
    return this.#chosen.getOrInsertComputed(modelKey({ provider, id }), () => {
      const entry = this.entryOf({ provider });
      const listed = this.modelsOf(entry);
      const model = listed.find((candidate) => candidate.id === id) ?? assumedModel(entry, id, listed);
      return model && this.#asServed(model);
    });
  }

  /**
   * Uses the context window that a server reports, though never more than the user has set.
   * The model changes in place, so that all who hold it see the change.
   */
  setServedWindow(model: Model, servedWindow: number): void {
    const entry = this.entryOf(model);
    const { models, modelOverrides } = entry.config;
    const chosen =
      modelOverrides?.[model.id]?.contextWindow ?? models?.findLast(({ id }) => id === model.id)?.contextWindow;
    const contextWindow = Math.min(servedWindow, chosen ?? servedWindow);
    this.#servedWindows.getOrInsert(entry.id, new Map()).set(model.id, contextWindow);
    for (const copy of [model, this.findOrAssume(entry.id, model.id)]) if (copy) copy.contextWindow = contextWindow;
  }

  /** Takes in a new download of the catalogue, or a new credential. */
  relist(): void {
    this.#listing = openListing(this.agentDir);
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

  #asServed(model: Model): Model {
    model.contextWindow = this.#servedWindows.get(model.provider)?.get(model.id) ?? model.contextWindow;
    return model;
  }

  #listed(entry: ProviderEntry): ModelDefinition[] {
    const { id, builtIn } = entry;
    if (!builtIn || this.#registered.get(id)?.models) return [];
    const discovered = this.discoveredModels(id);
    if (builtIn.discovery) return discovered;
    const listed = builtIn.models ?? this.#listing(builtIn.listedAs ?? id);
    return discovered.length > 0 && this.usesAccountList(entry) ? narrowedTo(discovered, listed) : listed;
  }

  #rebuild(): void {
    const own = [...this.#configured.keys(), ...this.#registered.keys()].filter((id) => !builtInProvider(id));
    const ids = [...own, ...PROVIDERS.map(({ id }) => id)];
    this.#entries = [...new Set(ids)].map((id) => entryFor(id, this.#registered.get(id), this.#configured.get(id)));
    this.#models.clear();
    this.#chosen.clear();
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
  const { name = builtIn?.name ?? id, baseUrl = builtIn?.baseUrl ?? "" } = config;
  return { id, name, baseUrl, builtIn, config, keyOrigin: configured.apiKey ? "models.json" : "its extension" };
}
