// Takes a session's extensions from loaded to started, through each reload, to their shutdown.

import { Emitter, type Unsubscribe } from "../../platform/emitter.ts";
import type { SchemeRouter } from "../../tools/targets/scheme-router.ts";
import type { SettingsManager } from "../config/settings-manager.ts";
import type { SessionPayloads } from "../extensions/api/events/session.ts";
import type { ExtensionSession } from "../extensions/extension-session.ts";
import type { Frontend } from "../extensions/frontend.ts";
import type { ExtensionHost } from "../extensions/host.ts";
import type { ResourceLoader } from "../resources/resource-loader.ts";

export type StartEvent = SessionPayloads["session_start"];
export type ShutdownEvent = SessionPayloads["session_shutdown"];

export interface LifecycleParts {
  cwd: string;
  host: ExtensionHost;
  /** A new host, with the extensions that `resources` now lists. */
  loadHost(): Promise<ExtensionHost>;
  settings: SettingsManager;
  resources: ResourceLoader;
  startEvent: StartEvent;
}

export class ExtensionLifecycle {
  /** Tells of a reload's new host before it starts, which is the time to take down what the old one showed. */
  readonly replaced = new Emitter<ExtensionHost>();
  readonly #parts: LifecycleParts;
  #host: ExtensionHost;
  #frontend: Frontend | undefined;
  #connect: (host: ExtensionHost) => void = () => {};
  #started: Promise<void> | undefined;

  constructor(parts: LifecycleParts) {
    this.#parts = parts;
    this.#host = parts.host;
  }

  get host(): ExtensionHost {
    return this.#host;
  }

  get frontend(): Frontend | undefined {
    return this.#frontend;
  }

  /** Gives this host, and each later one, the session to act on and the router for its address schemes. */
  connect(session: ExtensionSession, router: SchemeRouter): void {
    let routes: Unsubscribe[] = [];
    const route = (): void => {
      for (const remove of routes) remove();
      routes = [...this.#host.registry.schemes].map(([scheme, handler]) => router.register(scheme, handler));
    };
    this.#connect = (host) => {
      host.bind(session);
      host.registry.changes.subscribe((change) => change === "schemes" && route());
      route();
    };
    this.#connect(this.#host);
  }

  attach(frontend: Frontend): void {
    this.#frontend = frontend;
    this.#host.attach(frontend);
  }

  /** Raises `session_start`, the first time. */
  start(): Promise<void> {
    this.#started ??= this.#announceStart(this.#parts.startEvent);
    return this.#started;
  }

  async reload(): Promise<void> {
    const { settings, resources } = this.#parts;
    await this.shutDown({ reason: "reload" });
    try {
      settings.reload();
      await resources.reload();
    } finally {
      // Whatever could not be read, the session must not go on without its extensions.
      await this.#replaceHost();
    }
  }

  async #replaceHost(): Promise<void> {
    const { flagValues } = this.#host.registry;
    this.#host = await this.#parts.loadHost();
    this.#host.registry.flagValues = flagValues;
    this.#connect(this.#host);
    if (this.#frontend) this.#host.attach(this.#frontend);
    this.replaced.emit(this.#host);
    this.#started = this.#announceStart({ reason: "reload" });
    await this.#started;
  }

  async shutDown(event: ShutdownEvent): Promise<void> {
    if (this.#started) await this.#host.emit({ type: "session_shutdown", ...event });
    this.#host.dispose({ forgetFiles: event.reason === "reload" });
  }

  async #announceStart(event: StartEvent): Promise<void> {
    const host = this.#host;
    await host.emit({ type: "session_start", ...event });
    const reason = event.reason === "reload" ? "reload" : "startup";
    const discovered = await host.emit({ type: "resources_discover", cwd: this.#parts.cwd, reason });
    if (discovered) this.#parts.resources.extend(discovered);
  }
}
