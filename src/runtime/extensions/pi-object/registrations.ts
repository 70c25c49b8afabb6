import { UserError } from "../../../platform/errors.ts";
import { sectionReader } from "../../config/settings-section.ts";
import type { EventHandler, EventType } from "../api/events.ts";
import type { Registrations } from "../api/extension-api.ts";
import type { EntryRenderer, MarkdownSurface, MessageRenderer } from "../api/renderers.ts";
import type { AnyToolDefinition } from "../api/tools.ts";
import type { Extension, Handlers } from "../extension.ts";
import { claimProvider } from "../models/provider-claims.ts";
import type { ActiveExtension, RegistryChange } from "../registry.ts";
import { adaptTool } from "../tools/adapt-tool.ts";
import type { HostParts } from "./host-parts.ts";

const MCP_SERVER_NAME = /^[\w-]+$/;
const CONVERSATION: readonly MarkdownSurface[] = ["user", "assistant", "assistant-thinking"];

type Change = (kind: RegistryChange, apply: () => void) => void;

export function createRegistrations(owner: ActiveExtension, parts: HostParts): Registrations {
  const { extension } = owner;
  const { registry } = parts;
  const change: Change = (kind, apply) => {
    extension.assertNotRetired();
    apply();
    if (extension.state === "active") registry.changes.emit(kind);
  };
  return {
    on: (type, handler) => subscribe(extension, type, handler),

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
      const warn = (message: string): void => parts.bindings.warn(extension, message);
      const read = sectionReader(parts.options.settings, key, schema, { ...options, warn });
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
    ...toolRegistrations(owner, parts, change),
    ...providerRegistrations(extension, parts),
    ...mcpRegistrations(extension, parts),
  };
}

function subscribe<Type extends EventType>(extension: Extension, type: Type, handler: EventHandler<Type>): () => void {
  extension.assertNotRetired();
  requireFunction(handler, `The handler of ${type}`);
  const handlers: Handlers<Type> = extension.handlers;
  // Its own identity, so that a function that is subscribed twice can be unsubscribed once.
  const own: EventHandler<Type> = (event, ctx) => handler(event, ctx);
  handlers[type] = [...(handlers[type] ?? []), own];
  return () => {
    handlers[type] = handlers[type]?.filter((other) => other !== own);
  };
}

function toolRegistrations(
  { extension, contexts }: ActiveExtension,
  { registry }: HostParts,
  change: Change,
): Pick<Registrations, "registerTool" | "unregisterTool" | "registerPendingNamespace" | "getPendingNamespaces"> {
  const { tools, adaptedTools, pendingNamespaces, source } = extension;
  return {
    registerTool: (typed) =>
      change("tools", () => {
        // The schema has checked the arguments by the time that they reach the narrower type.
        const definition = typed as AnyToolDefinition;
        adaptedTools.set(
          definition.name,
          adaptTool(definition, source.sourceInfo, (invocation) => contexts.tool(definition.name, invocation)),
        );
        tools.set(definition.name, definition);
      }),
    unregisterTool: (name) =>
      change("tools", () => {
        adaptedTools.delete(name);
        tools.delete(name);
      }),
    registerPendingNamespace(namespace, ready) {
      const pending = { namespace, ready };
      const drop = (): void => {
        if (pendingNamespaces.get(namespace.name) === pending) pendingNamespaces.delete(namespace.name);
      };
      pendingNamespaces.set(namespace.name, pending);
      ready.then(drop, drop);
    },
    getPendingNamespaces: () => registry.pendingNamespaces,
  };
}

/** In a factory these only queue, so that one that goes on to throw leaves no provider behind. */
function providerRegistrations(
  extension: Extension,
  { options }: HostParts,
): Pick<Registrations, "registerProvider" | "unregisterProvider"> {
  return {
    registerProvider(name, config) {
      extension.assertNotRetired();
      if (typeof name !== "string")
        throw new UserError("A provider object is not supported. Write registerProvider(name, config).");
      const merged = { ...extension.providers.get(name), ...config };
      if (extension.state === "active") claimProvider(options.models, extension, name, merged);
      extension.providers.set(name, merged);
    },
    unregisterProvider(name) {
      extension.assertNotRetired();
      extension.providers.delete(name);
      if (extension.state === "active") options.models.unregisterProvider(name);
    },
  };
}

function mcpRegistrations(
  extension: Extension,
  { registry, announceMcpServers }: HostParts,
): Pick<Registrations, "registerMcpServer" | "unregisterMcpServer" | "getMcpServers"> {
  const announce = (): void => {
    if (extension.state === "active") announceMcpServers(registry.mcpServers);
  };
  return {
    registerMcpServer(name, config) {
      if (!MCP_SERVER_NAME.test(name))
        throw new UserError(`"${name}" cannot name an MCP server. Use letters, digits, "_" and "-".`);
      const rival = registry.mcpServers.find(
        (server) => server.name === name && server.extensionPath !== extension.path,
      );
      if (rival)
        throw new UserError(`${rival.extensionPath} has registered the MCP server ${name}. Choose another name.`);
      extension.mcpServers.set(name, { name, config, extensionPath: extension.path });
      announce();
    },
    unregisterMcpServer(name) {
      if (extension.mcpServers.delete(name)) announce();
    },
    getMcpServers: () => registry.mcpServers,
  };
}

function requireFunction(value: unknown, what: string): void {
  if (typeof value !== "function") throw new UserError(`${what} must be a function.`);
}
