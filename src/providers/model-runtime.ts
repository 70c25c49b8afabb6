import { isOffline } from "../platform/environment.ts";
import { type Diagnostic, messageOf } from "../platform/errors.ts";
import { getAgentDir } from "../platform/paths.ts";
import { CredentialStore } from "./auth/credential-store.ts";
import { Credentials } from "./auth/credentials.ts";
import { Logins } from "./auth/logins.ts";
import { Secrets } from "./auth/secrets.ts";
import { ModelCatalog } from "./catalog/model-catalog.ts";
import { type ModelScope, resolvePattern, resolveScope } from "./catalog/patterns.ts";
import type { ProviderEntry } from "./catalog/provider.ts";
import type { ProviderRegistration } from "./catalog/provider-config.ts";
import { canonicalProviderId } from "./catalog/providers.ts";
import type { RefreshOptions, RefreshOutcome } from "./catalog/refresh.ts";
import { LocalServers } from "./local/local-servers.ts";
import type { Model, ModelChoice } from "./model.ts";
import { Endpoints } from "./request/endpoint.ts";
import { Requests } from "./request/requests.ts";
import type { Completion, ModelContext, StreamFunction, StreamOptions } from "./stream.ts";

/** How long a start waits for the catalogue to tell of an unknown id. */
const LOOKUP_LIMIT_MS = 10_000;

export interface ModelRuntimeOptions {
  /** Where auth.json and models.json are; by default the user's agent directory. */
  agentDir?: string;
}

/** The way in to models: which there are, which can be used, and requests to them. It only joins its parts. */
export class ModelRuntime {
  readonly catalog: ModelCatalog;
  readonly credentials: Credentials;
  readonly logins: Logins;
  readonly localServers: LocalServers;
  readonly #secrets: Secrets;
  readonly #endpoints: Endpoints;
  readonly #requests: Requests;

  /** Rejects with a UserError if auth.json or models.json is broken. */
  static async create({ agentDir = getAgentDir() }: ModelRuntimeOptions = {}): Promise<ModelRuntime> {
    return new ModelRuntime(agentDir);
  }

  constructor(agentDir: string) {
    this.catalog = new ModelCatalog(agentDir, (entry) => this.credentials.status(entry)?.authType === "oauth");
    this.credentials = new Credentials(new CredentialStore(agentDir));
    this.#secrets = new Secrets(this.catalog, this.credentials);
    this.logins = new Logins(this.catalog, this.credentials);
    this.#endpoints = new Endpoints(this.credentials, this.#secrets);
    this.localServers = new LocalServers(this.catalog, this.#endpoints);
    this.#requests = new Requests(this.catalog, this.#endpoints, this.localServers);
  }

  get diagnostics(): Diagnostic[] {
    return [...this.catalog.diagnostics, ...this.credentials.store.diagnostics, ...this.#misspeltCredentials()];
  }

  /** This parses the whole catalogue, which start-up should not. */
  getAll(): Model[] {
    return this.catalog.providers().flatMap((entry) => this.catalog.modelsOf(entry));
  }

  /** The models whose provider has a credential. */
  getAvailable(): Model[] {
    return this.#usableProviders().flatMap((entry) => this.catalog.modelsOf(entry));
  }

  find(provider: string, id: string): Model | undefined {
    return this.catalog.modelsOf(this.catalog.entryOf({ provider })).find((model) => model.id === id);
  }

  /** For a saved choice: an id that nothing lists still works, as long as its provider is known. */
  findOrAssume(provider: string, id: string): Model | undefined {
    return this.catalog.findOrAssume(provider, id);
  }

  /** Reads `--model` and `--provider`; an empty pattern gives the provider's default. Throws a UserError. */
  resolve(pattern: string, provider?: string): ModelChoice {
    return resolvePattern(this.catalog, (entry) => this.#isUsable(entry), pattern, provider);
  }

  /** Reads `--models`. */
  resolveScope(patterns: readonly string[]): ModelScope {
    return patterns.length === 0 ? { choices: [], unmatched: [] } : resolveScope(this.getAvailable(), patterns);
  }

  /** The model to start with when the user has chosen none: of this provider, or of the first that can be used. */
  defaultModel(provider?: string): Model | undefined {
    for (const entry of provider === undefined ? this.#usableProviders() : [this.catalog.entryOf({ provider })]) {
      const model = this.catalog.defaultModelOf(entry);
      if (model) return model;
    }
    return undefined;
  }

  hasConfiguredAuth(model: Pick<Model, "provider">): boolean {
    return this.#isUsable(this.catalog.entryOf(model));
  }

  /** For this process only; undefined takes it away again. */
  setRuntimeApiKey(provider: string, key: string | undefined): void {
    this.credentials.setRuntimeKey(this.catalog.provider(provider)?.id ?? canonicalProviderId(provider), key);
  }

  /** For an extension that sends its own requests. Rejects with a UserError if there is no credential. */
  async getApiKeyAndHeaders(model: Model): Promise<{ apiKey?: string; headers: Record<string, string> }> {
    const { access, configuredHeaders } = await this.#endpoints.ofModel(this.catalog.entryOf(model), model);
    return { apiKey: access.key, headers: configuredHeaders };
  }

  /** The credentials known without running a command, and those that commands have given so far. */
  secrets(): string[] {
    return this.#secrets.all();
  }

  registerProvider(name: string, registration: ProviderRegistration): void {
    this.catalog.register(name, registration);
  }

  unregisterProvider(name: string): void {
    this.catalog.unregister(name);
  }

  /** Reads models.json and auth.json again. A broken one throws a UserError and leaves what was loaded. */
  reload(): void {
    this.credentials.store.sync();
    this.catalog.reload();
  }

  /** Reads the files again, and updates the model lists from the network. It never rejects. */
  async refresh(options: RefreshOptions = {}): Promise<RefreshOutcome> {
    try {
      this.reload();
    } catch (error) {
      return { updated: false, errors: [messageOf(error)] };
    }
    if (!(options.allowNetwork ?? !isOffline())) return { updated: false, errors: [] };
    const { refreshModels } = await import("./catalog/refresh.ts");
    return refreshModels(this.catalog, this.#endpoints, this.#usableProviders(), options);
  }

  /** An id that nothing lists may be newer than our lists, so they are updated first, unless offline. */
  async refreshIfUnlisted(pattern: string | undefined, provider?: string): Promise<void> {
    if (!pattern || isOffline()) return;
    const providers = this.#providersToAsk(pattern, provider).filter(({ builtIn }) => builtIn);
    if (providers.length === 0) return;
    const { refreshModels } = await import("./catalog/refresh.ts");
    await refreshModels(this.catalog, this.#endpoints, providers, { signal: AbortSignal.timeout(LOOKUP_LIMIT_MS) });
  }

  readonly stream: StreamFunction = (model, context, options) => this.#requests.stream(model, context, options);

  async complete(model: Model, context: ModelContext, options?: StreamOptions): Promise<Completion> {
    for await (const event of this.stream(model, context, options)) {
      if (event.type === "done") return { message: event.message };
      if (event.type === "error") return { message: event.error, failure: event.failure };
    }
    throw new Error("A stream ended without its last event");
  }

  /** Closes any connection that is kept between requests. */
  close(): void {
    this.#requests.wires.close();
  }

  #providersToAsk(pattern: string, provider: string | undefined): ProviderEntry[] {
    try {
      const { model } = this.resolve(pattern, provider);
      return this.find(model.provider, model.id) ? [] : [this.catalog.entryOf(model)];
    } catch {
      // The caller resolves the pattern again, and reports what is wrong with it.
      return provider === undefined ? this.#usableProviders() : [];
    }
  }

  #misspeltCredentials(): Diagnostic[] {
    return [...this.credentials.store.all()].flatMap(([written, { path }]) => {
      const id = this.catalog.provider(written)?.id ?? written;
      return id === written ? [] : { type: "warning", path, message: `"${written}" is not a provider. Write "${id}".` };
    });
  }

  #isUsable(entry: ProviderEntry): boolean {
    return this.credentials.status(entry) !== undefined;
  }

  #usableProviders(): ProviderEntry[] {
    return this.catalog.providers().filter((entry) => this.#isUsable(entry));
  }
}
