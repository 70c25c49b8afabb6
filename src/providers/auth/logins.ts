import { abortable } from "../../platform/concurrency.ts";
import { UserError } from "../../platform/errors.ts";
import { describeIssues } from "../../platform/json-file.ts";
import type { ModelCatalog } from "../catalog/model-catalog.ts";
import { requireProvider } from "../catalog/patterns.ts";
import type { ProviderEntry } from "../catalog/provider.ts";
import { escapeConfigValue } from "../config-value.ts";
import { type AuthType, answerTo, LoginCancelled, type LoginInteraction, type LoginOption } from "../login.ts";
import { whyUnavailable } from "./client-id.ts";
import { type Credential, credentialSchema } from "./credential.ts";
import type { Credentials } from "./credentials.ts";

/** `/login` and `/logout`, for any interface. */
export class Logins {
  constructor(
    private readonly catalog: ModelCatalog,
    private readonly credentials: Credentials,
  ) {}

  options(): LoginOption[] {
    this.credentials.store.sync();
    return this.catalog.providers().flatMap((entry) => {
      const status = this.credentials.status(entry);
      const option = (authType: AuthType, name: string, unavailable?: string): LoginOption => {
        const source = status?.authType === authType && !status.isKeyless ? status.source : undefined;
        return { provider: entry.id, name, authType, source, unavailable };
      };
      const subscription = entry.config.oauth?.name ?? entry.builtIn?.login?.name;
      const takesKey = entry.builtIn?.keyVariables.length !== 0;
      return [
        ...(subscription ? [option("oauth", subscription, whyUnavailable(entry))] : []),
        ...(takesKey ? [option("api_key", entry.name)] : []),
      ];
    });
  }

  /** What `logout` can remove. */
  stored(): LoginOption[] {
    const { store } = this.credentials;
    store.sync();
    return [...store.all()]
      .filter(([, { path }]) => path === store.path)
      .map(([provider, { credential }]) => ({
        provider,
        name: this.catalog.entryOf({ provider }).name,
        authType: credential.type,
      }));
  }

  /** Asks for what the login needs, and saves the result. Rejects with LoginCancelled or a UserError. */
  async login(provider: string, authType: AuthType, interaction: LoginInteraction): Promise<void> {
    const entry = requireProvider(this.catalog, provider);
    const obtaining = authType === "oauth" ? this.authorize(entry, interaction) : this.askForKey(entry, interaction);
    const credential = await abortable(obtaining, interaction.signal).catch((error: unknown) => {
      throw interaction.signal?.aborted ? new LoginCancelled() : error;
    });
    await this.replace(entry.id, credential);
  }

  /** Saves an entry of auth.json that a client already has. */
  async save(provider: string, credential: unknown): Promise<void> {
    const parsed = credentialSchema.safeParse(credential);
    if (!parsed.success) throw new UserError(`That is not a credential: ${describeIssues(parsed.error)}.`);
    await this.replace(requireProvider(this.catalog, provider).id, parsed.data);
  }

  /** Resolves to a sentence for the user, which names any other credential that now applies. */
  async logout(provider: string): Promise<string> {
    const entry = this.catalog.entryOf({ provider });
    const wasStored = this.stored().some((option) => option.provider === entry.id);
    if (wasStored) await this.replace(entry.id, undefined);
    const left = this.credentials.status(entry);
    const outcome = wasStored ? `Logged out of ${entry.name}.` : `No login to ${entry.name} is saved.`;
    return left && !left.isKeyless ? `${outcome} The credential from ${left.source} still applies.` : outcome;
  }

  private async replace(provider: string, credential: Credential | undefined): Promise<void> {
    await this.credentials.store.update(provider, () => credential);
    this.catalog.relist();
  }

  private async authorize(entry: ProviderEntry, interaction: LoginInteraction): Promise<Credential> {
    const { runLogin } = await import("./oauth/flows.ts");
    return runLogin(this.credentials.store, entry, interaction);
  }

  private async askForKey(entry: ProviderEntry, interaction: LoginInteraction): Promise<Credential> {
    if (entry.builtIn?.keyVariables.length === 0)
      throw new UserError(`${entry.name} takes no API key. Log in with its subscription.`);
    const key = await answerTo(interaction.onPrompt({ message: `Your API key for ${entry.name}:`, secret: true }));
    if (!key) throw new LoginCancelled();
    const isReference = /^(!.|\$\{?[A-Z_][A-Z\d_]*\}?$)/.test(key);
    if (!isReference && /[^!-~]/.test(key))
      throw new UserError("That key contains a space or an unusual character. Copy it again.");
    const previous = this.credentials.store.get(entry.id)?.credential;
    const env = { ...(previous?.type === "api_key" && previous.env) };
    for (const name of entry.config.baseUrl ? [] : (entry.builtIn?.settings ?? [])) {
      const placeholder = env[name] ?? process.env[name];
      const value = await answerTo(interaction.onPrompt({ message: `${name}:`, placeholder }));
      if (value) env[name] = value;
    }
    const stored = isReference ? key : escapeConfigValue(key);
    return { type: "api_key", key: stored, ...(Object.keys(env).length > 0 && { env }) };
  }
}
