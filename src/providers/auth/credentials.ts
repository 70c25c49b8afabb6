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

export interface Access {
  authType: AuthType;
  /** Such as "GROQ_API_KEY" or "models.json". */
  source: string;
  /** Absent if the wire's SDK finds cloud credentials, or a local server wants none. */
  key?: string;
  tokens?: OAuthCredential;
  env: Environment;
}

/** An access before its tokens are renewed, or its key is worked out from what is `written` in a file. */
type Found = Access & { written?: string; runsOnce?: true };

export interface AccessOptions {
  /** False takes a login's token as it is. */
  refresh?: boolean;
  minValidityMs?: number;
}

/** Picks each provider's credential: `--api-key`, then auth.json, then models.json, then the environment. */
export class Credentials {
  readonly #runtimeKeys = new Map<string, string>();
  /** The output of auth.json's commands, which often ask for a fingerprint and so run once. */
  readonly #commandOutputs = new Map<string, Promise<string>>();

  constructor(readonly store: CredentialStore) {}

  runtimeKeys(): Iterable<string> {
    return this.#runtimeKeys.values();
  }

  setRuntimeKey(provider: string, key: string | undefined): void {
    if (key === undefined) this.#runtimeKeys.delete(provider);
    else this.#runtimeKeys.set(provider, key);
  }

  /** What would be used, found without running a command or using the network; undefined if nothing would. */
  status(entry: ProviderEntry): (Pick<Access, "authType" | "source"> & { isKeyless: boolean }) | undefined {
    const found = this.#find(entry);
    if (!found || missingVariables(found.written ?? "", found.env).length > 0) return undefined;
    return { authType: found.authType, source: found.source, isKeyless: found.source === NO_KEY };
  }

  /** Whether a credential is named anywhere, even if it cannot be had. */
  isConfigured(entry: ProviderEntry): boolean {
    return this.#find(entry) !== undefined;
  }

  /** A credential that fails is an error, and never a reason to try the next one. */
  async resolve(entry: ProviderEntry, options: AccessOptions = {}): Promise<Access> {
    this.store.sync();
    const found = this.#find(entry);
    if (!found) throw new UserError(describeMissing(entry));
    const { written, runsOnce, ...access } = found;
    if (access.tokens) {
      const tokens = await this.#freshTokens(entry, access.tokens, options);
      return { ...access, tokens, key: entry.config.oauth?.getApiKey(tokens) ?? tokens.access };
    }
    if (written === undefined) return access;
    const what = `The key for ${entry.id} in ${access.source}`;
    const resolve = (): Promise<string> => resolveConfigValue(written, what, access.env);
    if (!runsOnce || !isCommandValue(written)) return { ...access, key: await resolve() };
    const cacheKey = `${what}\n${written}`;
    const output = this.#commandOutputs.getOrInsertComputed(cacheKey, resolve);
    output.catch(() => this.#commandOutputs.delete(cacheKey));
    return { ...access, key: await output };
  }

  #find({ id, builtIn, config, keyOrigin }: ProviderEntry): Found | undefined {
    const { credential, path = "" } = this.store.get(id) ?? {};
    const env = credential?.type === "api_key" && credential.env ? { ...process.env, ...credential.env } : process.env;
    const byKey = { authType: "api_key", env } as const;
    const runtimeKey = this.#runtimeKeys.get(id);
    if (runtimeKey) return { ...byKey, source: "--api-key", key: runtimeKey };
    if (credential?.type === "api_key" && credential.key) {
      return { ...byKey, source: abbreviateHome(path), written: credential.key, runsOnce: true };
    }
    // A token that another client got from a vendor who forbids that is not ours to use.
    if (credential?.type === "oauth" && (config.oauth || !builtIn?.login?.forbidden)) {
      return { authType: "oauth", env, source: abbreviateHome(path), tokens: credential };
    }
    if (config.apiKey) return { ...byKey, source: keyOrigin, written: config.apiKey };
    const variable = builtIn?.keyVariables.find((name) => env[name]?.trim());
    if (variable) return { ...byKey, source: variable, key: env[variable]?.trim() };
    const source = builtIn?.discovery === "local" ? NO_KEY : builtIn?.ambientCredentials?.(env);
    return source === undefined ? undefined : { ...byKey, source };
  }

  async #freshTokens(entry: ProviderEntry, tokens: OAuthCredential, options: AccessOptions): Promise<OAuthCredential> {
    const { refresh = true, minValidityMs = RENEWAL_MARGIN_MS } = options;
    const gateway = URL.parse(entry.baseUrl)?.origin;
    if (tokens.gateway !== undefined && tokens.gateway !== gateway) {
      const problem = `The login to ${entry.name} belongs to ${tokens.gateway}, not to ${gateway}.`;
      throw new UserError(`${problem} Run /login in atomic.`);
    }
    if (!refresh || tokens.expires - Date.now() > minValidityMs) return tokens;
    const { renewTokens } = await import("./oauth/flows.ts");
    return renewTokens(this.store, entry, tokens);
  }
}

export function describeMissing({ id, name, builtIn }: ProviderEntry): string {
  const variable = builtIn?.keyVariables.at(-1);
  if (variable) return `There is no credential for ${name}. Set ${variable}, or run /login in atomic.`;
  if (builtIn) return `You are not logged in to ${name}. Run /login in atomic.`;
  return `Provider "${id}" has no key. Run /login, or give it an "apiKey" in models.json; any value works if the server needs no key.`;
}
