import { type Diagnostic, UserError } from "../../../platform/errors.ts";
import { Contexts } from "../contexts.ts";
import { Extension, type ExtensionSource } from "../extension.ts";
import { claimProvider, releaseProviders } from "../models/provider-claims.ts";
import type { HostParts } from "../pi-object/create-api.ts";
import type { Member } from "../registry.ts";
import { clashes } from "./conflicts.ts";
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
      try {
        if (!attempt.failure) this.#admit(attempt);
      } catch (error) {
        this.#fail(attempt, error);
      }
      if (attempt.failure) this.diagnostics.push(attempt.failure);
    }
    // Those that gave way, and those that only an earlier list had, such as a package that the project turns off.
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
      this.#fail(attempt, error);
    }
    extension.loadMs = performance.now() - began;
    return attempt;
  }

  /** Adds an extension to the active ones, unless it gives way to one of them. Throws if it cannot join them. */
  #admit(member: Member): void {
    const { extension } = member;
    const { registry, options } = this.#parts;
    const earlier = registry.members.map((each) => each.extension);
    const givesWay = extension.bundled && clashes(extension, earlier, ["tools", "commands", "flags"]).length > 0;
    if (givesWay || extension.state === "retired") return;
    const [fatal] = clashes(extension, earlier, ["tools", "flags"]);
    if (fatal) throw new UserError(`${fatal} Remove one of the two, or rename it.`);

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
