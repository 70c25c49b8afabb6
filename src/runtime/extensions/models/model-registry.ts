import { describeDiagnostic, messageOf } from "../../../platform/errors.ts";
import { getAgentDir } from "../../../platform/paths.ts";
import { SecretMasker } from "../../../platform/secrets/masker.ts";
import type { ProviderRegistration } from "../../../providers/catalog/provider-config.ts";
import type { AssistantMessage, Message, SystemMessage } from "../../../providers/messages.ts";
import type { Model } from "../../../providers/model.ts";
import type { ModelRuntime } from "../../../providers/model-runtime.ts";
import type { ModelContext, StreamOptions } from "../../../providers/stream.ts";
import { replaySystem, systemPromptOf } from "../../session/system-state.ts";
import { AssistantMessageEventStream } from "./event-stream.ts";
import { claimedProviders, claimProvider } from "./provider-claims.ts";

/** The prompt and the tools may be given as fields, or as system messages. */
export type Transcript = Omit<ModelContext, "messages"> & { messages: readonly (Message | SystemMessage)[] };

export type RequestAuth = { ok: true; apiKey?: string; headers: Record<string, string> } | { ok: false; error: string };

/** What has been registered through any registry of a runtime. */
const owners = new WeakMap<ModelRuntime, { providers: Map<string, ProviderRegistration> }>();

/** `ctx.modelRegistry`: the session's models, and a way to ask them with the user's credentials. */
export class ModelRegistry {
  readonly #secrets: () => SecretMasker | undefined;

  /** `secrets` gives the masker of the session that is asking, if one is. */
  constructor(
    readonly runtime: ModelRuntime,
    secrets: () => SecretMasker | undefined,
  ) {
    this.#secrets = secrets;
  }

  find = (provider: string, id: string): Model | undefined => this.runtime.find(provider, id);
  getAll = (): Model[] => this.runtime.getAll();
  /** Those that there are credentials for. */
  getAvailable = (): Model[] => this.runtime.getAvailable();
  hasConfiguredAuth = (model: Model): boolean => this.runtime.hasConfiguredAuth(model);
  /** Reads models.json and auth.json again. */
  refresh = async (): Promise<void> => this.runtime.reload();

  // pi also has models for images and for classifying. All of ours are for chat.
  findOfType = (type: string, provider: string, id: string): Model | undefined =>
    type === "chat" ? this.find(provider, id) : undefined;
  getModelOfType = this.findOfType;
  getModelsOfType = (type: string, provider?: string): Model[] =>
    type === "chat" ? this.getAll().filter((model) => model.provider === (provider ?? model.provider)) : [];
  getAvailableOfType = async (type: string, provider?: string): Promise<Model[]> =>
    this.getModelsOfType(type, provider).filter((model) => this.hasConfiguredAuth(model));

  isUsingOAuth(model: Model): boolean {
    return this.runtime.credentials.status(this.runtime.catalog.entryOf(model))?.authType === "oauth";
  }

  getProviderAuthStatus(provider: string): { configured: boolean; source?: string; label?: string } {
    const entry = this.runtime.catalog.entryOf({ provider });
    const label = this.runtime.credentials.status(entry)?.source;
    if (label === undefined) return { configured: false };
    const sources = { "--api-key": "runtime", [entry.keyOrigin]: "models_json_key" };
    const source = sources[label] ?? (this.runtime.credentials.store.get(entry.id) ? "stored" : "environment");
    return { configured: true, source, label };
  }

  async getProviderAuth(provider: string): Promise<{ auth: object; source?: string } | undefined> {
    const { configured, label } = this.getProviderAuthStatus(provider);
    const model = configured ? this.runtime.defaultModel(provider) : undefined;
    return model && { auth: await this.runtime.getApiKeyAndHeaders(model), source: label };
  }

  getProvider(provider: string): object | undefined {
    const entry = this.runtime.catalog.provider(provider);
    if (!entry) return undefined;
    const getModels = (): Model[] => this.runtime.catalog.modelsOf(entry);
    const { stream } = this;
    return {
      id: entry.id,
      name: entry.name,
      baseUrl: getModels()[0]?.baseUrl,
      getModels,
      stream,
      streamSimple: stream,
    };
  }

  /** Unlike `pi.registerProvider`, it outlasts a reload. */
  registerProvider(name: string, config: ProviderRegistration): void {
    const owner = owners.getOrInsert(this.runtime, { providers: new Map() });
    claimProvider(this.runtime, owner, name, config);
    owner.providers.set(name, config);
  }

  unregisterProvider(name: string): void {
    owners.get(this.runtime)?.providers.delete(name);
    this.runtime.unregisterProvider(name);
  }

  getProviderDisplayName(provider: string): string {
    return this.runtime.catalog.provider(provider)?.name ?? provider;
  }

  /** What is wrong with models.json or auth.json, if anything is. */
  getError(): string | undefined {
    return this.runtime.diagnostics.map(describeDiagnostic).join("\n") || undefined;
  }

  /** Those that extensions have registered, for one that hands them on to a session of its own. */
  getRegisteredProviderIds(): string[] {
    return [...claimedProviders(this.runtime).keys()];
  }

  getRegisteredProviderConfig(provider: string): ProviderRegistration | undefined {
    return claimedProviders(this.runtime).get(provider);
  }

  /** pi's other kind of provider, which we do not take. */
  getRegisteredNativeProvider(): undefined {}

  async getApiKeyAndHeaders(model: Model): Promise<RequestAuth> {
    try {
      return { ok: true, ...(await this.runtime.getApiKeyAndHeaders(model)) };
    } catch (error) {
      return { ok: false, error: messageOf(error) };
    }
  }

  async getApiKey(model: Model): Promise<string | undefined> {
    const auth = await this.getApiKeyAndHeaders(model);
    return auth.ok ? auth.apiKey : undefined;
  }

  async getApiKeyForProvider(provider: string): Promise<string | undefined> {
    const model = this.runtime.defaultModel(provider);
    return model && this.getApiKey(model);
  }

  streamSimple = (model: Model, transcript: Transcript, options?: StreamOptions): AssistantMessageEventStream => {
    const context = maskedContext(transcript, this.runtime, this.#secrets());
    return AssistantMessageEventStream.from(this.runtime.stream(model, context, options));
  };
  stream = this.streamSimple;

  /** A failure is a message whose stop reason is `error` or `aborted`. */
  complete = async (...request: Parameters<typeof this.stream>): Promise<AssistantMessage> =>
    this.stream(...request).result();
}

/** An extension's own request, as it may leave the machine. Answers stay whole, for the sake of their signatures. */
export function maskedContext(
  transcript: Transcript,
  runtime: ModelRuntime,
  secrets = new SecretMasker({ cwd: process.cwd(), agentDir: getAgentDir(), held: () => runtime.secrets() }),
): ModelContext {
  secrets.known.learnProject();
  const mask = secrets.batch();
  const context = contextOf(transcript);
  const messages = context.messages.map((message) => (message.role === "assistant" ? message : mask(message)));
  return { ...context, systemPrompt: mask(context.systemPrompt), messages };
}

export function contextOf(transcript: Transcript): ModelContext {
  const messages = transcript.messages.filter((message) => message.role !== "system");
  if (messages.length === transcript.messages.length) return { ...transcript, messages };
  const system = replaySystem(transcript.messages);
  return { systemPrompt: systemPromptOf(system), tools: system.tools, messages };
}
