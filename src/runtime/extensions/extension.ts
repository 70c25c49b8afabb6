import type { ProviderRegistration } from "../../providers/catalog/provider-config.ts";
import type { ShellWrapper } from "../../tools/shell/operations.ts";
import type { SchemeHandler } from "../../tools/targets/scheme-router.ts";
import type { SourceInfo } from "../resources/source-info.ts";
import type { Contributions } from "./api/contributions.ts";
import type { RegisteredMcpServer } from "./api/events/session.ts";
import type { EventHandler, EventType } from "./api/events.ts";
import type {
  CommandDefinition,
  ExtensionFactory,
  FlagDefinition,
  PendingNamespace,
  ShortcutDefinition,
} from "./api/extension-api.ts";
import type {
  EntryRenderer,
  MarkdownSurface,
  MarkdownTransformer,
  MessageRenderer,
  ToolRendererResolver,
} from "./api/renderers.ts";
import type { AnyToolDefinition } from "./api/tools.ts";
import type { ExtensionTool } from "./tools/adapt-tool.ts";

/** An extension that is yet to be loaded. */
export type ExtensionSource =
  | { kind: "file"; sourceInfo: SourceInfo }
  /** A bundled one gives way to any other that registers one of its names. */
  | { kind: "inline" | "bundled"; sourceInfo: SourceInfo; module: ExtensionModule };

/** What an extension's file exports. */
export interface ExtensionModule {
  default: ExtensionFactory;
  contributes?: Contributions;
}

export function inlineExtension(name: string, factory: ExtensionFactory): ExtensionSource {
  return { kind: "inline", module: { default: factory }, sourceInfo: syntheticSource("inline", name) };
}

export function bundledExtension(name: string, module: ExtensionModule): ExtensionSource {
  return { kind: "bundled", module, sourceInfo: syntheticSource("builtin", name) };
}

function syntheticSource(source: string, name: string): SourceInfo {
  return { path: `<${source}:${name}>`, source, scope: "temporary", origin: "top-level" };
}

export type Handlers<Types extends EventType = EventType> = { [Type in Types]?: readonly EventHandler<Type>[] };

/** All that one extension has registered. */
export class Extension {
  readonly source: ExtensionSource;
  /** Set once its file has been imported. */
  module: ExtensionModule | undefined;
  readonly handlers: Handlers = {};
  readonly tools = new Map<string, AnyToolDefinition>();
  /** The same tools, as the agent loop runs them. */
  readonly adaptedTools = new Map<string, ExtensionTool>();
  readonly pendingNamespaces = new Map<string, PendingNamespace>();
  readonly commands = new Map<string, CommandDefinition>();
  readonly shortcuts = new Map<string, ShortcutDefinition>();
  readonly flags = new Map<string, FlagDefinition>();
  readonly messageRenderers = new Map<string, MessageRenderer>();
  readonly entryRenderers = new Map<string, EntryRenderer>();
  readonly toolRenderers: ToolRendererResolver[] = [];
  markdown: { transform: MarkdownTransformer; surfaces: readonly MarkdownSurface[] } | undefined;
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
  /** What it registers counts only while it is `active`, and its `pi` and `ctx` throw once it is `retired`. */
  state: "loading" | "active" | "retired" = "loading";

  constructor(source: ExtensionSource) {
    this.source = source;
  }

  get path(): string {
    return this.source.sourceInfo.path;
  }

  get bundled(): boolean {
    return this.source.kind === "bundled";
  }

  assertNotRetired(): void {
    if (this.state !== "retired") return;
    throw new Error(
      `The pi and ctx of ${this.path} belong to a session that has ended or been reloaded. ` +
        "Stop background work in session_shutdown, and after a change of session use the ctx given to withSession.",
    );
  }
}
