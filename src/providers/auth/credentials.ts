import type { Environment } from "../../platform/environment.ts";
import { UserError } from "../../platform/errors.ts";
import { abbreviateHome } from "../../platform/paths.ts";
import type { ProviderEntry } from "../catalog/provider.ts";
import { isCommandValue, missingVariables, resolveConfigValue } from "../config-value.ts";
import type { AuthType } from "../login.ts";
import type { OAuthCredential } from "./credential.ts";
import type { CredentialStore } from "./credential-store.ts";

/** A token this close to its end is renewed before it is used. */
const RENEWAL_MARGIN_MS = 5 * 60_000;
const NO_KEY = "nowhere (none is set)";

/** Where a provider's credential comes from. `label` says so to the user. */
type Source = { label: string } & (
  | { kind: "literal"; key: string }
  | { kind: "stored" | "configured"; value: string }
  | { kind: "oauth"; tokens: OAuthCredential }
  /** The wire's SDK finds cloud credentials, or a local server wants none. */
  | { kind: "keyless" }
);

export interface Access {
  authType: AuthType;
  /** Such as "GROQ_API_KEY" or "models.json". */
  source: string;
  key?: string;
  tokens?: OAuthCredential;
  env: Environment;
}

export interface AccessOptions {
  /** False takes a login's token as it is. */
  refresh?: boolean;
  minValidityMs?: number;
}

/** Picks each provider's credential: `--api-key`, then auth.json, then models.json, then the environment. */
export class Credentials {
  readonly store: CredentialStore;
  readonly #runtimeKeys = new Map<string, string>();
  /** The output of auth.json's commands, which often ask for a fingerprint and so run once. */
  readonly #commandOutputs = new Map<string, Promise<string>>();

  constructor(store: CredentialStore) {
    this.store = store;
  }

  runtimeKeys(): Iterable<string> {
    return this.#runtimeKeys.values();
  }

  setRuntimeKey(provider: string, key: string | undefined): void {
    if (key === undefined) this.#runtimeKeys.delete(provider);
    else this.#runtimeKeys.set(provider, key);
  }

  /** What would be used, found without running a command or using the network; undefined if nothing would. */
  status(entry: ProviderEntry): (Pick<Access, "authType" | "source"> & { isKeyless: boolean }) | undefined {
    const source = this.#sourceOf(entry);
    if (!source) return undefined;
    if ("value" in source && missingVariables(source.value, this.#environmentOf(entry)).length > 0) return undefined;
    return {
      authType: source.kind === "oauth" ? "oauth" : "api_key",
      source: source.label,
      isKeyless: source.label === NO_KEY,
    };
  }

  /** Whether a credential is named anywhere, even if it cannot be had. */
  isConfigured(entry: ProviderEntry): boolean {
    return this.#sourceOf(entry) !== undefined;
  }

  /** A credential that fails is an error, and never a reason to try the next one. */
  async resolve(entry: ProviderEntry, options: AccessOptions = {}): Promise<Access> {
    this.store.sync();
    const source = this.#sourceOf(entry);
    if (!source) throw new UserError(describeMissing(entry));
    const env = this.#environmentOf(entry);
    const access = { authType: "api_key", source: source.label, env } as const;
    const what = `The key for ${entry.id} in ${source.label}`;
    switch (source.kind) {
      case "keyless":
        return access;
      case "literal":
        return { ...access, key: source.key };
      case "configured":
        return { ...access, key: await resolveConfigValue(source.value, what, env) };
      case "stored":
        return { ...access, key: await this.#resolveOnce(source.value, what, env) };
      case "oauth": {
        const tokens = await this.#freshTokens(entry, source.tokens, options);
        return { ...access, authType: "oauth", tokens, key: entry.config.oauth?.getApiKey(tokens) ?? tokens.access };
      }
    }
  }

  #environmentOf({ id }: ProviderEntry): Environment {
    const credential = this.store.get(id)?.credential;
    return credential?.type === "api_key" && credential.env ? { ...process.env, ...credential.env } : process.env;
  }

  #sourceOf(entry: ProviderEntry): Source | undefined {
    const { id, builtIn, config } = entry;
    const runtimeKey = this.#runtimeKeys.get(id);
    if (runtimeKey) return { kind: "literal", key: runtimeKey, label: "--api-key" };
    const stored = this.store.get(id);
    if (stored) {
      const { credential } = stored;
      const label = abbreviateHome(stored.path);
      if (credential.type === "api_key" && credential.key) return { kind: "stored", value: credential.key, label };
      // A token that another client got from a vendor who forbids that is not ours to use.
      const usable = config.oauth !== undefined || !builtIn?.login?.forbidden;
      if (credential.type === "oauth" && usable) return { kind: "oauth", tokens: credential, label };
    }
    if (config.apiKey) return { kind: "configured", value: config.apiKey, label: entry.keyOrigin };
    const env = this.#environmentOf(entry);
    for (const name of builtIn?.keyVariables ?? []) {
      const key = env[name]?.trim();
      if (key) return { kind: "literal", key, label: name };
    }
    const label = builtIn?.discovery === "local" ? NO_KEY : builtIn?.ambientCredentials?.(env);
    return label === undefined ? undefined : { kind: "keyless", label };
  }

  #resolveOnce(value: string, what: string, env: Environment): Promise<string> {
    if (!isCommandValue(value)) return resolveConfigValue(value, what, env);
    const cacheKey = `${what}\n${value}`;
    const output = this.#commandOutputs.get(cacheKey) ?? resolveConfigValue(value, what, env);
    this.#commandOutputs.set(cacheKey, output);
    output.catch(() => this.#commandOutputs.delete(cacheKey));
    return output;
  }

  async #freshTokens(entry: ProviderEntry, tokens: OAuthCredential, options: AccessOptions): Promise<OAuthCredential> {
    const { refresh = true, minValidityMs = RENEWAL_MARGIN_MS } = options;
    const gateway = URL.parse(entry.config.baseUrl ?? entry.builtIn?.baseUrl ?? "")?.origin;
    if (tokens.gateway !== undefined && tokens.gateway !== gateway) {
      throw new UserError(
        `The login to ${entry.name} belongs to ${tokens.gateway}, not to ${gateway}. Run /login in atomic.`,
      );
    }
    if (!refresh || tokens.expires - Date.now() > minValidityMs) return tokens;
    const { renewTokens } = await import("./renewal.ts");
    return renewTokens(this.store, entry, tokens);
  }
}

export function describeMissing({ id, name, builtIn }: ProviderEntry): string {
  const variable = builtIn?.keyVariables.at(-1);
  if (variable) return `There is no credential for ${name}. Set ${variable}, or run /login in atomic.`;
  if (builtIn) return `You are not logged in to ${name}. Run /login in atomic.`;
  return `Provider "${id}" has no key. Run /login, or give it an "apiKey" in models.json; any value works if the server needs no key.`;
}
