import { Memo } from "../../platform/memo.ts";
import type { ModelCatalog } from "../catalog/model-catalog.ts";
import type { ProviderEntry } from "../catalog/provider.ts";
import { expandConfigValue } from "../config-value.ts";
import type { StoredCredential } from "./credential-store.ts";
import type { Credentials } from "./credentials.ts";

const SECRET_NAME = /auth|key|token|secret|cookie|password/i;
const CLOUD_SECRETS = ["AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
/** A command may give a new token for each request; older ones have expired by the time they are forgotten. */
const MOST_REMEMBERED = 64;
/** A local server's dummy key, which would match ordinary words. */
const DUMMY_KEY = /^(.{0,7}|[a-z]{8,15})$/i;

/** The credentials that must not be shown: those that are written down, and those that commands have given so far. */
export class Secrets {
  readonly #catalog: ModelCatalog;
  readonly #credentials: Credentials;
  readonly #resolved = new Set<string>();
  /** Asked for on every tool result, so kept until the providers or the stored credentials change. */
  readonly #written = new Memo<string[]>();

  constructor(catalog: ModelCatalog, credentials: Credentials) {
    this.#catalog = catalog;
    this.#credentials = credentials;
  }

  all(): string[] {
    const providers = this.#catalog.providers();
    const stored = this.#credentials.store.all();
    const written = this.#written.get([providers, stored], () => {
      const cloud = CLOUD_SECRETS.map((name) => process.env[name]);
      return [...providers.flatMap(writtenFor), ...stored.values().flatMap(secretsIn), ...cloud].flatMap(
        (text) => text || [],
      );
    });
    return [...new Set([...written, ...this.#credentials.runtimeKeys(), ...this.#resolved])];
  }

  remember(key: string | undefined, headers: Record<string, string>): void {
    for (const secret of [key ?? [], secretValues(headers)].flat().filter(Boolean)) {
      this.#resolved.delete(secret);
      this.#resolved.add(secret);
    }
    for (const oldest of [...this.#resolved].slice(0, -MOST_REMEMBERED)) this.#resolved.delete(oldest);
  }

  mask(text: string): string {
    return this.all()
      .filter((secret) => !DUMMY_KEY.test(secret))
      .sort((a, b) => b.length - a.length)
      .reduce((masked, secret) => masked.replaceAll(secret, "[hidden]"), text);
  }
}

function writtenFor({ builtIn, config }: ProviderEntry): (string | undefined)[] {
  const places = [config, ...(config.models ?? []), ...Object.values(config.modelOverrides ?? {})];
  const templates = [config.apiKey ?? [], ...places.map(({ headers }) => secretValues(headers))].flat();
  return [
    ...templates.map((template) => expandConfigValue(template)),
    ...(builtIn?.keyVariables.map((name) => process.env[name]?.trim()) ?? []),
  ];
}

function secretsIn({ credential }: StoredCredential): (string | undefined)[] {
  if (credential.type === "oauth") return [credential.access, credential.refresh];
  const { key = "", env } = credential;
  return [expandConfigValue(key, { ...process.env, ...env }), ...secretValues(env)];
}

/** The values of the headers or variables whose names say that they are secret. */
function secretValues(record: Record<string, string> = {}): string[] {
  return Object.entries(record)
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic) /i, ""));
}
