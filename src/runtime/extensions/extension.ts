import type { ZodType } from "zod";
import { type Diagnostic, messageOf, UserError } from "../../platform/errors.ts";
import type { ProviderRegistration } from "../../providers/catalog/provider-config.ts";
import type { ShellWrapper } from "../../tools/shell/operations.ts";
import type { SchemeHandler } from "../../tools/targets/scheme-router.ts";
import type { RegisteredMcpServer } from "./api/events/session.ts";
import type { EventHandler, EventType } from "./api/events.ts";
import type { CommandDefinition, FlagDefinition, PendingNamespace, ShortcutDefinition } from "./api/extension-api.ts";
import type * as renderers from "./api/renderers.ts";
import type { Bindings } from "./bindings.ts";
import { callingExtension } from "./current-session.ts";
import type { ExtensionSession } from "./extension-session.ts";
import type { ExtensionModule, ExtensionSource } from "./source.ts";
import type { ExtensionTool } from "./tools/adapt-tool.ts";

export type Handlers<Types extends EventType = EventType> = { [Type in Types]?: readonly EventHandler<Type>[] };

/** One extension of a host: all that it has registered, and the way into its code. */
export class Extension {
  /** Set once its file has been imported. */
  module: ExtensionModule | undefined;
  readonly handlers: Handlers = {};
  readonly tools = new Map<string, ExtensionTool>();
  readonly pendingNamespaces = new Map<string, PendingNamespace>();
  readonly commands = new Map<string, CommandDefinition>();
  readonly shortcuts = new Map<string, ShortcutDefinition>();
  readonly flags = new Map<string, FlagDefinition>();
  readonly settings = new Map<string, ZodType>();
  readonly messageRenderers = new Map<string, renderers.MessageRenderer>();
  readonly entryRenderers = new Map<string, renderers.EntryRenderer>();
  readonly toolRenderers: renderers.ToolRendererResolver[] = [];
  markdown: { transform: renderers.MarkdownTransformer; surfaces: readonly renderers.MarkdownSurface[] } | undefined;
  readonly providers = new Map<string, ProviderRegistration>();
  readonly mcpServers = new Map<string, RegisteredMcpServer>();
  readonly schemes = new Map<string, SchemeHandler>();
  readonly secrets = new Set<string>();
  readonly shellWrappers: ShellWrapper[] = [];
  readonly pathFilters: ((path: string) => boolean)[] = [];
  /** How long its import and its factory took. */
  loadMs = 0;
  /** What its factory warned of. */
  readonly warnings: string[] = [];
  failure: Diagnostic | undefined;
  /** It is `loading` from the call of its factory. What it registers counts only while it is `active`. */
  state: "new" | "loading" | "active" | "retired" = "new";
  /** They lead to the user's credentials, and SDK programs are given this object. */
  readonly #bindings: Bindings;

  constructor(
    readonly source: ExtensionSource,
    bindings: Bindings,
  ) {
    this.#bindings = bindings;
  }

  get bindings(): Bindings {
    return this.#bindings;
  }

  get path(): string {
    return this.source.sourceInfo.path;
  }

  get bundled(): boolean {
    return this.source.kind === "bundled";
  }

  get session(): ExtensionSession {
    this.assertNotRetired();
    if (this.bindings.session) return this.bindings.session;
    throw new UserError("There is no session yet. Move this call into a handler, such as that of session_start.");
  }

  assertNotRetired(): void {
    if (this.state !== "retired") return;
    throw new Error(
      `The pi and ctx of ${this.path} belong to a session that has ended or been reloaded. ` +
        "Stop background work in session_shutdown, and after a change of session use the ctx given to withSession.",
    );
  }

  /** Calls the extension's code. Our own plugins use `ctx` alone, and are spared the cost of `currentSession`. */
  run<Result>(code: () => Result): Result {
    return this.bundled ? code() : callingExtension.run(this, code);
  }

  /** `run`, but what the code throws is reported, and gives undefined. */
  async attempt<Result>(event: string, code: () => Result): Promise<Awaited<Result> | undefined> {
    try {
      return await this.run(code);
    } catch (error) {
      const refusal = this.bundled && error instanceof UserError;
      this.bindings.report({ extensionPath: this.path, event, error: messageOf(error), ...(refusal && { refusal }) });
      return undefined;
    }
  }

  /** Work that it has started and does not wait for. Its failure is reported, and a headless mode waits for it. */
  watch(name: string, work: Promise<unknown>): void {
    this.bindings.background.add(this.attempt(name, () => work));
  }

  report(event: string, error: unknown): void {
    this.bindings.report({ extensionPath: this.path, event, error: messageOf(error) });
  }

  warn(message: string): void {
    if (this.state === "loading") this.warnings.push(message);
    else if (this.state === "active") this.bindings.print(message, "warning");
  }
}
