// Keeps the credentials that we know out of tool output, and so out of sessions and requests.

import { isJsonObject } from "../../platform/json-file.ts";

/** Anything shorter, such as a local server's dummy key, would match ordinary words. */
const SHORTEST_SECRET = 16;

export class CredentialMask {
  readonly #registered = new Set<string>();
  readonly #known: () => Iterable<string>;
  readonly #mask: string;

  constructor(mask: string, known: () => Iterable<string>) {
    this.#mask = mask;
    this.#known = known;
  }

  register(secret: string): void {
    this.#registered.add(secret);
  }

  /** Longest first, so that a secret that contains another is masked whole. */
  secrets(): string[] {
    return [...new Set([...this.#known(), ...this.#registered])]
      .filter((secret) => secret.length >= SHORTEST_SECRET)
      .sort((a, b) => b.length - a.length);
  }

  /** A copy of `value` with every secret in every string masked; `value` itself if there is none to look for. */
  apply<T>(value: T): T {
    const secrets = this.secrets();
    if (secrets.length === 0) return value;
    const visit = (item: unknown): unknown => {
      if (typeof item === "string") return secrets.reduce((text, secret) => text.replaceAll(secret, this.#mask), item);
      if (Array.isArray(item)) return item.map(visit);
      if (!isJsonObject(item) || "toJSON" in item) return item;
      return Object.fromEntries(Object.entries(item).map(([key, child]) => [key, visit(child)]));
    };
    return visit(value) as T;
  }
}
