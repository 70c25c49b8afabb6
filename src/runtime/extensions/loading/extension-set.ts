import { type Diagnostic, UserError } from "../../../platform/errors.ts";
import type { Bindings } from "../bindings.ts";
import { Extension } from "../extension.ts";
import { claimProvider, releaseProviders } from "../models/provider-claims.ts";
import { createApi } from "../pi-object/create-api.ts";
import type { Registry } from "../registry.ts";
import type { ExtensionSource } from "../source.ts";
import { describeLoadFailure } from "./describe-failure.ts";
import { importExtension, withinLimit } from "./load-extension.ts";

const LABELS = { tools: "the tool ", flags: "the flag --", commands: "the command /", shortcuts: "the shortcut " };

/** Loads a host's extensions, and decides which of them are active. */
export class ExtensionSet {
  diagnostics: Diagnostic[] = [];
  /** Every one that has been tried, by path. */
  readonly all = new Map<string, Extension>();

  constructor(
    private readonly bindings: Bindings,
    private readonly registry: Registry,
  ) {}

  /** Makes `sources` the active extensions. One that an earlier call loaded keeps its state. */
  async load(sources: readonly ExtensionSource[]): Promise<void> {
    this.registry.active = [];
    this.diagnostics = [];
    for (const source of sources) {
      const extension = await this.import(source, sources);
      if (extension.state === "new") await this.step(extension, () => this.start(extension));
      if (extension.state !== "retired") await this.step(extension, () => this.admit(extension));
      if (extension.failure) this.diagnostics.push(extension.failure);
    }
    // Those that gave way, and those that only an earlier list had, such as a package that the project turns off.
    for (const extension of this.all.values()) {
      if (extension.state !== "new" && !this.registry.active.includes(extension)) this.retire(extension);
    }
  }

  /** Runs no factory. If the file cannot be imported, `load` reports it. */
  async import(source: ExtensionSource, others: readonly ExtensionSource[]): Promise<Extension> {
    const known = this.all.get(source.sourceInfo.path);
    if (known) return known;
    const extension = new Extension(source, this.bindings);
    this.all.set(extension.path, extension);
    await this.step(extension, async () => {
      extension.module = await importExtension(source, others, this.bindings.options);
    });
    return extension;
  }

  retire(extension: Extension): void {
    releaseProviders(this.bindings.options.models, extension);
    extension.state = "retired";
  }

  /** A part of loading. It is timed, and an extension for which it throws is left out. */
  private async step(extension: Extension, work: () => unknown): Promise<void> {
    const began = performance.now();
    try {
      await work();
    } catch (error) {
      const { path } = extension;
      const message = `Extension ${path} failed to load: ${describeLoadFailure(error, path)}`;
      extension.failure = { type: "error", path, message };
      this.retire(extension);
    }
    extension.loadMs += performance.now() - began;
  }

  private start(extension: Extension): unknown {
    extension.state = "loading";
    const running = extension.run(() => extension.module?.default(createApi(extension, this.registry)));
    return extension.source.kind === "file" ? withinLimit(running) : running;
  }

  /** Adds an extension to the active ones, unless it gives way to one of them. Throws if it cannot join them. */
  private admit(extension: Extension): void {
    const { bundled, module, providers, warnings, path } = extension;
    const earlier = this.registry.active;
    const clashes = (...kinds: (keyof typeof LABELS)[]): string[] =>
      kinds.flatMap((kind) =>
        [...extension[kind].keys()].flatMap((name) =>
          earlier.flatMap((rival) =>
            rival[kind].has(name) ? `${rival.path} also registers ${LABELS[kind]}${name}.` : [],
          ),
        ),
      );
    if (bundled && !module?.contributes?.guard && clashes("tools", "commands", "flags").length > 0) return;
    const [fatal] = bundled ? [] : clashes("tools", "flags");
    if (fatal) throw new UserError(`${fatal} Remove one of the two, or rename it.`);

    for (const [name, config] of providers) claimProvider(this.bindings.options.models, extension, name, config);
    extension.state = "active";
    this.registry.active = [...earlier, extension];

    const takenKeys = bundled ? [] : clashes("shortcuts").map((clash) => `${clash} The one in ${path} is used.`);
    for (const message of [...warnings, ...takenKeys]) this.diagnostics.push({ type: "warning", message });
  }
}
