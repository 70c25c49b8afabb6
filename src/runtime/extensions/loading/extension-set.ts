import { type Diagnostic, UserError } from "../../../platform/errors.ts";
import type { Contributions } from "../api/contributions.ts";
import { Contexts } from "../contexts.ts";
import { Extension, type ExtensionSource } from "../extension.ts";
import { claimProvider, releaseProviders } from "../models/provider-claims.ts";
import { createApi } from "../pi-object/create-api.ts";
import type { HostParts } from "../pi-object/host-parts.ts";
import type { ActiveExtension } from "../registry.ts";
import { findConflicts } from "./conflicts.ts";
import { describeLoadFailure } from "./describe-failure.ts";
import { importExtension, withinLimit } from "./load-extension.ts";
import { forgetModules } from "./user-modules.ts";

interface LoadAttempt extends ActiveExtension {
  failure?: Diagnostic;
  /** Whether its factory has been run. */
  started?: true;
}

/** Every extension that a host has tried to load, and which of them are active. */
export class ExtensionSet {
  diagnostics: Diagnostic[] = [];
  readonly #attempts = new Map<string, LoadAttempt>();
  readonly #parts: HostParts;

  constructor(parts: HostParts) {
    this.#parts = parts;
  }

  get all(): Extension[] {
    return [...this.#attempts.values()].map(({ extension }) => extension);
  }

  /** Runs no factory. An extension that cannot be imported contributes nothing, and `load` reports it. */
  async contributionsOf(sources: readonly ExtensionSource[]): Promise<Contributions[]> {
    const found: Contributions[] = [];
    for (const source of sources) found.push((await this.#import(source, sources)).extension.module?.contributes ?? {});
    return found;
  }

  /** Makes `sources` the active extensions. One that an earlier call loaded keeps its state. */
  async load(sources: readonly ExtensionSource[]): Promise<void> {
    const { registry } = this.#parts;
    registry.active = [];
    this.diagnostics = [];
    for (const source of sources) {
      const attempt = await this.#import(source, sources);
      try {
        if (!attempt.started) await this.#start(attempt);
        if (!attempt.failure) this.#admit(attempt);
      } catch (error) {
        this.#fail(attempt, error);
      }
      if (attempt.failure) this.diagnostics.push(attempt.failure);
    }
    // Those that gave way, and those that only an earlier list had, such as a package that the project turns off.
    for (const attempt of this.#attempts.values()) {
      if (attempt.started && !registry.active.includes(attempt)) this.#retire(attempt.extension);
    }
  }

  retireAll(): void {
    for (const { extension } of this.#attempts.values()) this.#retire(extension);
    this.#parts.registry.active = [];
  }

  forgetFiles(): void {
    for (const { extension } of this.#attempts.values()) {
      if (extension.source.kind === "file") forgetModules(extension.path);
    }
  }

  async #import(source: ExtensionSource, all: readonly ExtensionSource[]): Promise<LoadAttempt> {
    const known = this.#attempts.get(source.sourceInfo.path);
    if (known) return known;
    const extension = new Extension(source);
    const attempt: LoadAttempt = {
      extension,
      contexts: new Contexts(extension, this.#parts.bindings, this.#parts.options),
    };
    this.#attempts.set(extension.path, attempt);
    const began = performance.now();
    try {
      extension.module = await importExtension(source, all, this.#parts.options);
    } catch (error) {
      this.#fail(attempt, error);
    }
    extension.loadMs = performance.now() - began;
    return attempt;
  }

  async #start(attempt: LoadAttempt): Promise<void> {
    const { extension } = attempt;
    attempt.started = true;
    const began = performance.now();
    const running = extension.module?.default(createApi(attempt, this.#parts));
    await (extension.source.kind === "file" ? withinLimit(running) : running);
    extension.loadMs += performance.now() - began;
  }

  /** Adds an extension to the active ones, unless it gives way to one of them. Throws if it cannot join them. */
  #admit(active: ActiveExtension): void {
    const { extension } = active;
    const { registry, options } = this.#parts;
    const earlier = registry.active.map((each) => each.extension);
    const mayGiveWay = extension.bundled && !extension.module?.contributes?.guard;
    const givesWay = mayGiveWay && findConflicts(extension, earlier, ["tools", "commands", "flags"]).length > 0;
    if (givesWay || extension.state === "retired") return;
    const [fatal] = findConflicts(extension, earlier, ["tools", "flags"]);
    if (fatal && !extension.bundled) throw new UserError(`${fatal} Remove one of the two, or rename it.`);

    for (const [name, config] of extension.providers) claimProvider(options.models, extension, name, config);
    extension.state = "active";
    registry.active = [...registry.active, active];

    const takenKeys = extension.bundled ? [] : findConflicts(extension, earlier, ["shortcuts"]);
    const warnings = [
      ...extension.warnings,
      ...takenKeys.map((clash) => `${clash} The one in ${extension.path} is used.`),
    ];
    this.diagnostics.push(...warnings.map((message): Diagnostic => ({ type: "warning", message })));
  }

  #fail(attempt: LoadAttempt, error: unknown): void {
    const { path } = attempt.extension;
    const message = `Extension ${path} failed to load: ${describeLoadFailure(error, path)}`;
    attempt.failure = { type: "error", path, message };
    this.#retire(attempt.extension);
  }

  #retire(extension: Extension): void {
    releaseProviders(this.#parts.options.models, extension);
    extension.state = "retired";
  }
}
