import type { Diagnostic } from "../../../platform/errors.ts";
import { Contexts } from "../contexts.ts";
import { Extension, type ExtensionSource } from "../extension.ts";
import type { HostParts } from "../pi-object/create-api.ts";
import { claimProvider, releaseProviders } from "../provider-claims.ts";
import type { Member } from "../registry.ts";
import { judgeNewcomer } from "./conflicts.ts";
import { describeLoadFailure } from "./describe-failure.ts";
import { loadExtension } from "./load-extension.ts";
import { forgetModules } from "./user-modules.ts";

interface Attempt extends Member {
  failure?: Diagnostic;
}

/** Every extension that a host has tried to load, and which of them are active. */
export class ExtensionSet {
  diagnostics: Diagnostic[] = [];
  readonly #attempts = new Map<string, Attempt>();
  readonly #parts: HostParts;

  constructor(parts: HostParts) {
    this.#parts = parts;
  }

  get all(): Extension[] {
    return [...this.#attempts.values()].map(({ extension }) => extension);
  }

  /** Makes `sources` the active extensions. One that an earlier call loaded keeps its state. */
  async load(sources: readonly ExtensionSource[]): Promise<void> {
    const { registry } = this.#parts;
    registry.members = [];
    this.diagnostics = [];
    for (const source of sources) {
      const attempt = this.#attempts.get(source.sourceInfo.path) ?? (await this.#attempt(source));
      if (this.#admit(attempt)) registry.members = [...registry.members, attempt];
      else this.#retire(attempt.extension);
    }
    // What an earlier list had and this one lacks, such as a user's package that the project turns off.
    for (const attempt of this.#attempts.values()) {
      if (!registry.members.includes(attempt)) this.#retire(attempt.extension);
    }
  }

  retireAll(): void {
    for (const { extension } of this.#attempts.values()) this.#retire(extension);
    this.#parts.registry.members = [];
  }

  forgetFiles(): void {
    for (const { extension } of this.#attempts.values()) {
      if (extension.source.kind === "file") forgetModules(extension.path);
    }
  }

  async #attempt(source: ExtensionSource): Promise<Attempt> {
    const extension = new Extension(source);
    const attempt: Attempt = {
      extension,
      contexts: new Contexts(extension, this.#parts.connection, this.#parts.options),
    };
    this.#attempts.set(extension.path, attempt);
    const began = performance.now();
    try {
      await loadExtension(attempt, this.#parts);
    } catch (error) {
      attempt.failure = failureOf(extension, error);
    }
    extension.loadMs = performance.now() - began;
    return attempt;
  }

  #admit(attempt: Attempt): boolean {
    const { extension } = attempt;
    if (!attempt.failure) {
      const earlier = this.#parts.registry.members.map((member) => member.extension);
      const { admitted, diagnostics } = judgeNewcomer(extension, earlier);
      this.diagnostics.push(...diagnostics);
      if (!admitted) return false;
      this.diagnostics.push(...extension.warnings.map((message): Diagnostic => ({ type: "warning", message })));
      attempt.failure = this.#activate(extension);
    }
    if (attempt.failure) this.diagnostics.push(attempt.failure);
    return extension.state === "active" && !attempt.failure;
  }

  #activate(extension: Extension): Diagnostic | undefined {
    if (extension.state !== "loading") return undefined;
    extension.state = "active";
    try {
      for (const [name, config] of extension.providers)
        claimProvider(this.#parts.options.models, extension, name, config);
      return undefined;
    } catch (error) {
      return failureOf(extension, error);
    }
  }

  #retire(extension: Extension): void {
    releaseProviders(this.#parts.options.models, extension);
    extension.state = "retired";
  }
}

function failureOf({ path }: Extension, error: unknown): Diagnostic {
  return { type: "error", path, message: `Extension ${path} failed to load: ${describeLoadFailure(error, path)}` };
}
