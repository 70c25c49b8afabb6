import { statSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_FILE_MODE } from "../../platform/atomic-write.ts";
import { type Diagnostic, messageOf, UserError } from "../../platform/errors.ts";
import { describeIssues, type JsonObject, readJsonObject, updateJsonFile } from "../../platform/json-file.ts";
import { agentDirsToRead } from "../../platform/paths.ts";
import { canonicalProviderId } from "../catalog/providers.ts";
import { type Credential, credentialSchema } from "./credential.ts";

export interface StoredCredential {
  credential: Credential;
  path: string;
}

/** auth.json, with the API keys in pi's behind it. pi's tokens are left alone, since a refresh would log pi out. */
export class CredentialStore {
  readonly path: string;
  diagnostics: Diagnostic[] = [];
  readonly #legacyPaths: string[];
  #credentials = new Map<string, StoredCredential>();
  /** The providers that the user has logged in to with pi, and not here. */
  #piLogins: string[] = [];
  #stamp = "";

  /** A broken file throws, since falling back on the environment could bill another account. */
  constructor(agentDir: string) {
    this.path = join(agentDir, "auth.json");
    this.#legacyPaths = agentDirsToRead(agentDir)
      .slice(1)
      .map((directory) => join(directory, "auth.json"));
    this.sync();
  }

  get(provider: string): StoredCredential | undefined {
    return this.#credentials.get(provider);
  }

  all(): ReadonlyMap<string, StoredCredential> {
    return this.#credentials;
  }

  get piAdvice(): string | undefined {
    if (this.#piLogins.length === 0) return undefined;
    return `pi's logins (${this.#piLogins.join(", ")}) are not used, since renewing one would log pi out. Use /login in atomic.`;
  }

  /** Takes in what other processes have saved since we last looked. */
  sync(): void {
    const status = statSync(this.path, { throwIfNoEntry: false });
    const stamp = `${status?.ino} ${status?.mtimeMs} ${status?.size}`;
    if (stamp === this.#stamp) return;
    const own = this.#read(this.path);
    this.diagnostics = [];
    const legacy = this.#legacyPaths.flatMap((path) => this.#readLegacy(path));
    this.#credentials = new Map([...legacy.filter(([, { credential }]) => credential.type === "api_key"), ...own]);
    this.#piLogins = legacy.map(([provider]) => provider).filter((provider) => !this.#credentials.has(provider));
    this.#stamp = stamp;
  }

  /** Runs `change` under the cross-process lock on what the file holds then. Undefined removes the entry. */
  async update(
    provider: string,
    change: (current: Credential | undefined) => Promise<Credential | undefined> | Credential | undefined,
  ): Promise<void> {
    const replaceEntry = async (file: JsonObject): Promise<JsonObject> => {
      const key = Object.keys(file).findLast((name) => canonicalProviderId(name) === provider) ?? provider;
      return { ...file, [key]: await change(credentialSchema.safeParse(file[key]).data) };
    };
    await updateJsonFile(this.path, replaceEntry, PRIVATE_FILE_MODE);
    this.#stamp = "";
    this.sync();
  }

  #read(path: string): [string, StoredCredential][] {
    return Object.entries(readJsonObject(path) ?? {})
      .filter(([name]) => name !== "$schema")
      .map(([name, value]) => {
        const parsed = credentialSchema.safeParse(value);
        if (parsed.success) return [canonicalProviderId(name), { credential: parsed.data, path }];
        const remedy = 'Write it as { "type": "api_key", "key": "..." }.';
        throw new UserError(`${path}: "${name}" is not valid (${describeIssues(parsed.error)}). ${remedy}`);
      });
  }

  #readLegacy(path: string): [string, StoredCredential][] {
    try {
      return this.#read(path);
    } catch (error) {
      this.diagnostics.push({ type: "warning", path, message: messageOf(error) });
      return [];
    }
  }
}
