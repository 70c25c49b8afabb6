// A child does not run the user's extensions again. It borrows their tools and guards from its parent, so that a guard
// keeps the state that it has there, and what an extension does at the start of a session is done once.

import { basename, dirname, extname } from "node:path";
import { resolvePath } from "../../platform/paths.ts";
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

/** A bundled plugin knows of children, so it does run again, and sees `pi.child`. */
export function inheritExtension(extension: Extension): ExtensionSource {
  if (extension.bundled) return extension.source;
  const factory = (pi: ExtensionAPI): void => {
    for (const type of GUARD_EVENTS) borrowHandlers(pi, extension.handlers, type);
    for (const tool of extension.tools.values()) pi.registerTool(tool.definition);
    for (const [scheme, handler] of extension.schemes) pi.registerResourceScheme(scheme, handler);
    for (const secret of extension.secrets) pi.registerSecret(secret);
    for (const wrapper of extension.shellWrappers) pi.wrapShell(wrapper);
    for (const isHidden of extension.pathFilters) pi.hidePaths(isHidden);
  };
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
