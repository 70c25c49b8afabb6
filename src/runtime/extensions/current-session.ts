// pi's free functions, such as `complete`, `Agent` and the tool factories, take no `ctx`. They find their session here.

import { AsyncLocalStorage } from "node:async_hooks";
import type { ExtensionSession } from "./extension-session.ts";

interface Host {
  readonly session: ExtensionSession | undefined;
  readonly isDisposed: boolean;
}

/** The host of the extension whose code is running. */
export const callingHost = new AsyncLocalStorage<Host>();

/** A key press reaches an extension's component from the terminal, and not through a host. */
let terminalHost: Host | undefined;

export function setTerminalHost(host: Host): void {
  terminalHost = host;
}

export function currentSession(): ExtensionSession | undefined {
  return [callingHost.getStore(), terminalHost].find((host) => host && !host.isDisposed)?.session;
}
