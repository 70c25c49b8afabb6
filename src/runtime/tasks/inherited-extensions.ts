// A child does not run the user's extensions again. It borrows their tools and guards from its parent, so that a guard
// keeps the state that it has there, and what an extension does at the start of a session is done once.

import { basename, dirname, extname } from "node:path";
import { resolvePath } from "../../platform/paths.ts";
import { DEFAULT_TOOL_NAMES } from "../../tools/builtin-tools.ts";
import type { EventType } from "../extensions/api/events.ts";
import type { ExtensionAPI } from "../extensions/api/extension-api.ts";
import type { Extension, Handlers } from "../extensions/extension.ts";
import type { ExtensionSource } from "../extensions/source.ts";

/** The events by which an extension controls what a session does, and what it sends out. */
const GUARD_EVENTS = [
  "tool_call",
  "tool_result",
  "before_file_change",
  "file_change",
  "context",
  "context_with_system",
  "before_provider_headers",
  "before_provider_request",
  "after_provider_response",
] as const satisfies EventType[];

const REFUSING_EVENTS = ["tool_call", "before_file_change"] as const satisfies EventType[];

/** A bundled plugin knows of children, so it does run again, and sees `pi.child`. */
export function inheritExtension(extension: Extension): ExtensionSource {
  if (extension.bundled) return extension.source;
  return borrowed(extension, (pi) => {
    for (const type of GUARD_EVENTS) borrowHandlers(pi, extension.handlers, type);
    for (const tool of extension.tools.values()) pi.registerTool(tool.definition);
    for (const [scheme, handler] of extension.schemes) pi.registerResourceScheme(scheme, handler);
    for (const secret of extension.secrets) pi.registerSecret(secret);
    for (const wrapper of extension.shellWrappers) pi.wrapShell(wrapper);
    for (const isHidden of extension.pathFilters) pi.hidePaths(isHidden);
  });
}

/** For a session that an extension starts, which chooses its own tools. `loaded` are the extensions that it has so far. */
export function inheritGuards(extension: Extension, loaded: () => readonly Extension[]): ExtensionSource {
  return borrowed(extension, (pi) => {
    // A copy of its own rewrites results and requests already, but lacks the state by which this one refuses a call.
    const hasCopy = loaded().some(({ path }) => path === extension.path);
    for (const type of hasCopy ? REFUSING_EVENTS : GUARD_EVENTS) borrowHandlers(pi, extension.handlers, type);
    for (const isHidden of extension.pathFilters) pi.hidePaths(isHidden);
    if (hasCopy) return;
    for (const wrapper of extension.shellWrappers) pi.wrapShell(wrapper);
    for (const name of DEFAULT_TOOL_NAMES) {
      const standIn = extension.tools.get(name);
      if (standIn && !loaded().some(({ tools }) => tools.has(name))) pi.registerTool(standIn.definition);
    }
  });
}

function borrowed(extension: Extension, factory: (pi: ExtensionAPI) => void): ExtensionSource {
  return {
    kind: "inline",
    module: { default: factory },
    sourceInfo: { ...extension.source.sourceInfo, path: `${extension.path} (borrowed)` },
  };
}

/** By its path, its package, or the name of its file, folder or plugin. */
export function isNamedBy({ path, source }: Extension, reference: string): boolean {
  const file = basename(path, extname(path));
  const names = [path, source.sourceInfo.source, basename(path), file === "index" ? basename(dirname(path)) : file];
  const place = resolvePath(reference, ".");
  return names.includes(reference) || path === `<builtin:${reference}>` || path === place || dirname(path) === place;
}

function borrowHandlers<Type extends EventType>(pi: ExtensionAPI, handlers: Handlers<Type>, type: Type): void {
  for (const handler of handlers[type] ?? []) pi.on(type, handler);
}
