// Takes a session's extensions from loaded to started, through each reload, to their shutdown.

import { Emitter, type Unsubscribe } from "../../platform/emitter.ts";
import type { ToolEnvironment } from "../../tools/environment.ts";
import type { SessionPayloads } from "../extensions/api/events/session.ts";
import type { ExtensionSession } from "../extensions/extension-session.ts";
import type { Frontend } from "../extensions/frontend.ts";
import type { ExtensionHost } from "../extensions/host.ts";
import type { SessionScope } from "./scope.ts";

export type StartEvent = SessionPayloads["session_start"];
export type ShutdownEvent = SessionPayloads["session_shutdown"];

export interface LifecycleConfig {
  /** A new host, with the extensions that `resources` now lists. */
  loadHost(): Promise<ExtensionHost>;
  startEvent: StartEvent;
}

export class ExtensionLifecycle {
  /** Tells of a reload's new host before it starts, which is the time to take down what the old one showed. */
  readonly replaced = new Emitter<ExtensionHost>();
  frontend: Frontend | undefined;
  private session: ExtensionSession | undefined;
  private routes: Unsubscribe[] = [];
  private started: Promise<void> | undefined;

  constructor(
    private readonly scope: SessionScope & { environment: ToolEnvironment },
    private readonly config: LifecycleConfig,
  ) {}

  /** Gives the host the session to act on, and keeps its address schemes routed. */
  connect(session: ExtensionSession): void {
    const { host, environment } = this.scope;
    const route = (): void => {
      for (const remove of this.routes) remove();
      this.routes = [...host.registry.schemes].map(([name, handler]) => environment.schemes.register(name, handler));
    };
    this.session = session;
    host.bind(session);
    host.registry.changes.subscribe((change) => change === "schemes" && route());
    route();
  }

  attach(frontend: Frontend): Promise<void> {
    this.frontend = frontend;
    this.scope.host.attach(frontend);
    return this.start();
  }

  /** Raises `session_start`, the first time. */
  start(): Promise<void> {
    this.started ??= this.announceStart(this.config.startEvent);
    return this.started;
  }

  async reload(): Promise<void> {
    const { scope } = this;
    await this.shutDown({ reason: "reload" });
    try {
      scope.settings.reload();
      await scope.resources.reload();
    } finally {
      // Whatever could not be read, the session must not go on without its extensions.
      const { flagValues } = scope.host.registry;
      scope.host = await this.config.loadHost();
      scope.host.registry.flagValues = flagValues;
      if (this.session) this.connect(this.session);
      if (this.frontend) scope.host.attach(this.frontend);
      this.replaced.emit(scope.host);
      this.started = this.announceStart({ reason: "reload" });
      await this.started;
    }
  }

  async shutDown(event: ShutdownEvent): Promise<void> {
    if (this.started) await this.scope.host.emit({ type: "session_shutdown", ...event });
    this.scope.host.dispose({ forgetFiles: event.reason === "reload" });
  }

  private async announceStart(event: StartEvent): Promise<void> {
    const { host, cwd, resources } = this.scope;
    await host.emit({ type: "session_start", ...event });
    const reason = event.reason === "reload" ? "reload" : "startup";
    const discovered = await host.emit({ type: "resources_discover", cwd, reason });
    if (discovered) resources.extend(discovered);
  }
}
