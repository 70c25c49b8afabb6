import { type Diagnostic, UserError } from "../../../platform/errors.ts";
import type { Contributions } from "../api/contributions.ts";
import { Contexts } from "../contexts.ts";
import { Extension, type ExtensionSource } from "../extension.ts";
import { claimProvider, releaseProviders } from "../models/provider-claims.ts";
import { createApi, type HostParts } from "../pi-object/create-api.ts";
import type { Member } from "../registry.ts";
import { clashes } from "./conflicts.ts";
import { describeLoadFailure } from "./describe-failure.ts";
import { importExtension, withinLimit } from "./load-extension.ts";
import { forgetModules } from "./user-modules.ts";

interface Attempt extends Member {
  failure?: Diagnostic;
  /** Whether its factory has been run. */
  started?: true;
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

  /** Runs no factory. An extension that cannot be imported contributes nothing, and `load` reports it. */
  async contributionsOf(sources: readonly ExtensionSource[]): Promise<Contributions[]> {
    const found: Contributions[] = [];
    for (const source of sources) found.push((await this.#import(source)).extension.module?.contributes ?? {});
    return found;
  }

  /** Makes `sources` the active extensions. One that an earlier call loaded keeps its state. */
  async load(sources: readonly ExtensionSource[]): Promise<void> {
    const { registry } = this.#parts;
    registry.members = [];
    this.diagnostics = [];
    for (const source of sources) {
      const attempt = await this.#import(source);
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
      if (attempt.started && !registry.members.includes(attempt)) this.#retire(attempt.extension);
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

  async #import(source: ExtensionSource): Promise<Attempt> {
    const known = this.#attempts.get(source.sourceInfo.path);
    if (known) return known;
    const extension = new Extension(source);
    const attempt: Attempt = {
      extension,
      contexts: new Contexts(extension, this.#parts.connection, this.#parts.options),
    };
    this.#attempts.set(extension.path, attempt);
    const began = performance.now();
    try {
      extension.module = await importExtension(source, this.#parts.options.provideModules);
    } catch (error) {
      this.#fail(attempt, error);
    }
    extension.loadMs = performance.now() - began;
    return attempt;
  }

  async #start(attempt: Attempt): Promise<void> {
    const { extension } = attempt;
    attempt.started = true;
    const began = performance.now();
    const running = extension.module?.default(createApi(attempt, this.#parts));
    await (extension.source.kind === "file" ? withinLimit(running) : running);
    extension.loadMs += performance.now() - began;
  }

  /** Adds an extension to the active ones, unless it gives way to one of them. Throws if it cannot join them. */
  #admit(member: Member): void {
    const { extension } = member;
    const { registry, options } = this.#parts;
    const earlier = registry.members.map((each) => each.extension);
    const mayGiveWay = extension.bundled && !extension.module?.contributes?.guard;
    const givesWay = mayGiveWay && clashes(extension, earlier, ["tools", "commands", "flags"]).length > 0;
    if (givesWay || extension.state === "retired") return;
    const [fatal] = clashes(extension, earlier, ["tools", "flags"]);
    if (fatal && !extension.bundled) throw new UserError(`${fatal} Remove one of the two, or rename it.`);

    for (const [name, config] of extension.providers) claimProvider(options.models, extension, name, config);
    extension.state = "active";
    registry.members = [...registry.members, member];

    const takenKeys = extension.bundled ? [] : clashes(extension, earlier, ["shortcuts"]);
    const warnings = [
      ...extension.warnings,
      ...takenKeys.map((clash) => `${clash} The one in ${extension.path} is used.`),
    ];
    this.diagnostics.push(...warnings.map((message): Diagnostic => ({ type: "warning", message })));
  }

  #fail(attempt: Attempt, error: unknown): void {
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
