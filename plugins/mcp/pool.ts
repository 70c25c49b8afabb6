import { Emitter } from "atomic-agent/plugin";
import type { ServerDefinition } from "./config/load.ts";
import type { Server } from "./server.ts";
import type { ServerHost } from "./server-host.ts";

/** The servers of a session, which its children borrow. */
export class ServerPool {
  /** Tells of each server whose state or lists have changed. */
  readonly changes = new Emitter<Server>();
  #servers: readonly Server[] = [];

  get servers(): readonly Server[] {
    return this.#servers;
  }

  /** Stops the servers that are gone or changed, and gives those that are new. None is connected yet. */
  async configure(definitions: readonly ServerDefinition[], host: ServerHost): Promise<Server[]> {
    if (definitions.length + this.#servers.length === 0) return [];
    const { Server } = await import("./server.ts");
    const before = this.#servers;
    this.#servers = definitions.map(
      (definition) =>
        before.find((server) => Bun.deepEquals(server.definition, definition)) ??
        new Server(definition, host, (server) => this.changes.emit(server)),
    );
    const added = this.#servers.filter((server) => !before.includes(server));
    await Promise.all(before.filter((server) => !this.#servers.includes(server)).map((server) => server.stop()));
    return added;
  }

  async close(): Promise<void> {
    await Promise.all(this.#servers.map((server) => server.stop()));
  }
}
