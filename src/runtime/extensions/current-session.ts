// pi's free functions, such as `complete`, `Agent` and the tool factories, take no `ctx`. They find their session here.

import { AsyncLocalStorage } from "node:async_hooks";
import type { Bindings } from "./bindings.ts";
import type { ExtensionSession } from "./extension-session.ts";

/** The extension whose code is running. */
export const callingExtension = new AsyncLocalStorage<{ readonly path: string; readonly bindings: Bindings }>();

/** A key press reaches an extension's component from the terminal, and not through a host. */
let terminalHost: Bindings | undefined;

export function setTerminalHost(host: Bindings): void {
  terminalHost = host;
}

export function currentSession(): ExtensionSession | undefined {
  return [callingExtension.getStore()?.bindings, terminalHost].find((host) => host && !host.isDisposed)?.session;
}

/** The command line's latest session. A workflow's file runs under it, and not through a host. */
let mainSession: { readonly extensionHost: Bindings } | undefined;

export function setMainSession(session: typeof mainSession): void {
  mainSession = session;
}

/** The host whose guards bind a session that is created now. One that has ended is better than none. */
export function currentCaller(): Bindings | undefined {
  const hosts = [callingExtension.getStore()?.bindings, mainSession?.extensionHost].filter(
    (host) => host !== undefined,
  );
  return hosts.find((host) => !host.isDisposed) ?? hosts[0];
}
