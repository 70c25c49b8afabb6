import { UserError } from "../../../platform/errors.ts";
import { sectionReader } from "../../config/settings-section.ts";
import type { EventHandler, EventType } from "../api/events.ts";
import type { Registrations } from "../api/extension-api.ts";
import type { EntryRenderer, MarkdownSurface, MessageRenderer } from "../api/renderers.ts";
import type { AnyToolDefinition } from "../api/tools.ts";
import { toolContextOf } from "../contexts.ts";
import type { Extension, Handlers } from "../extension.ts";
import { claimProvider } from "../models/provider-claims.ts";
import type { Registry, RegistryChange } from "../registry.ts";
import { adaptTool } from "../tools/adapt-tool.ts";

const MCP_SERVER_NAME = /^[\w-]+$/;
const CONVERSATION: readonly MarkdownSurface[] = ["user", "assistant", "assistant-thinking"];

export function createRegistrations(extension: Extension, registry: Registry): Registrations {
  const { bindings, tools, pendingNamespaces, providers, mcpServers, path } = extension;
  const change = (kind: RegistryChange, apply: () => void): void => {
    extension.assertNotRetired();
    apply();
    if (extension.state === "active") registry.changes.emit(kind);
  };
  return {
    on<Type extends EventType>(type: Type, handler: EventHandler<Type>) {
      extension.assertNotRetired();
      requireFunction(handler, `The handler of ${type}`);
      const handlers: Handlers<Type> = extension.handlers;
      // Its own identity, so that a function that is subscribed twice can be unsubscribed once.
      const own: EventHandler<Type> = (event, ctx) => handler(event, ctx);
      handlers[type] = [...(handlers[type] ?? []), own];
      registry.forgetListeners();
      return () => {
        handlers[type] = handlers[type]?.filter((other) => other !== own);
        registry.forgetListeners();
      };
    },

    registerTool(typed) {
      // The schema has checked the arguments by the time that they reach the narrower type.
      const definition = typed as AnyToolDefinition;
      const tool = adaptTool(definition, extension.source.sourceInfo, (call, execute) =>
        extension.run(() => execute(toolContextOf(extension, definition.name, call))),
      );
      change("tools", () => tools.set(tool.name, tool));
    },
    unregisterTool: (name) => change("tools", () => tools.delete(name)),
    registerPendingNamespace(namespace, ready) {
      const pending = { namespace, ready };
      const drop = (): void => {
        if (pendingNamespaces.get(namespace.name) === pending) pendingNamespaces.delete(namespace.name);
      };
      pendingNamespaces.set(namespace.name, pending);
      ready.then(drop, drop);
    },
    getPendingNamespaces: () => registry.active.flatMap((each) => [...each.pendingNamespaces.values()]),

    registerCommand(name, command) {
      if (!/^[^\s/]\S*$/.test(name))
        throw new UserError(`"${name}" cannot name a command. Leave out the slash and any spaces.`);
      requireFunction(command?.handler, `The handler of /${name}`);
      change("commands", () => extension.commands.set(name, command));
    },
    unregisterCommand: (name) => change("commands", () => extension.commands.delete(name)),
    registerShortcut(key, shortcut) {
      if (typeof key !== "string") throw new UserError('A shortcut needs its key, such as "ctrl+alt+p".');
      requireFunction(shortcut?.handler, `The handler of ${key}`);
      change("shortcuts", () => extension.shortcuts.set(key.toLowerCase(), shortcut));
    },
    registerFlag: (name, flag) => void extension.flags.set(name, flag),
    getFlag(name) {
      const flag = extension.flags.get(name);
      return flag && (registry.flagValues.get(name) ?? flag.default);
    },
    registerSettings(key, schema, options) {
      if (!schema?.safeParse) throw new UserError(`The setting "${key}" needs a zod schema.`);
      const warn = (message: string): void => extension.warn(message);
      const read = sectionReader(bindings.options.settings, key, schema, { ...options, warn });
      extension.settings.set(key, schema);
      // So that a mistake shows at start-up and in `atomic doctor`.
      if (!options?.strict) read();
      return read;
    },

    // An extension's own messages and entries are the only ones of their type, so it knows their details.
    registerMessageRenderer: (type, renderer) => void extension.messageRenderers.set(type, renderer as MessageRenderer),
    registerEntryRenderer: (type, renderer) => void extension.entryRenderers.set(type, renderer as EntryRenderer),
    registerToolRenderer(resolver) {
      requireFunction(resolver, "A tool renderer");
      extension.toolRenderers.push(resolver);
    },
    registerMarkdownTransformer(transform, { messageTypes = CONVERSATION } = {}) {
      requireFunction(transform, "A Markdown transformer");
      extension.markdown = { transform, surfaces: messageTypes };
    },

    registerResourceScheme: (scheme, handler) =>
      change("schemes", () => extension.schemes.set(scheme.toLowerCase(), handler)),
    registerSecret(secret) {
      // Most often it is an environment variable, which may be unset.
      if (typeof secret === "string") extension.secrets.add(secret);
    },
    wrapShell: (wrapper) => void extension.shellWrappers.push(wrapper),
    hidePaths: (isHidden) => void extension.pathFilters.push(isHidden),

    // In a factory these only queue, so that one that goes on to throw leaves no provider behind.
    registerProvider(name, config) {
      extension.assertNotRetired();
      if (typeof name !== "string")
        throw new UserError("A provider object is not supported. Write registerProvider(name, config).");
      const merged = { ...providers.get(name), ...config };
      if (extension.state === "active") claimProvider(bindings.options.models, extension, name, merged);
      providers.set(name, merged);
    },
    unregisterProvider(name) {
      extension.assertNotRetired();
      providers.delete(name);
      if (extension.state === "active") bindings.options.models.unregisterProvider(name);
    },

    registerMcpServer(name, config) {
      if (!MCP_SERVER_NAME.test(name))
        throw new UserError(`"${name}" cannot name an MCP server. Use letters, digits, "_" and "-".`);
      const rival = registry.active.find((other) => other !== extension && other.mcpServers.has(name));
      if (rival) throw new UserError(`${rival.path} has registered the MCP server ${name}. Choose another name.`);
      change("mcpServers", () => mcpServers.set(name, { name, config, extensionPath: path }));
    },
    unregisterMcpServer(name) {
      if (mcpServers.has(name)) change("mcpServers", () => mcpServers.delete(name));
    },
    getMcpServers: () => registry.mcpServers,
  };
}

function requireFunction(value: unknown, what: string): void {
  if (typeof value !== "function") throw new UserError(`${what} must be a function.`);
}
