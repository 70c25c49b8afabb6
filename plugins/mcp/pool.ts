import { Emitter } from "atomic-agent/plugin";
import type { ServerDefinition } from "./config/load.ts";
import type { Server } from "./server.ts";
import type { ServerHost } from "./server-host.ts";

/** The servers of a session, which its children borrow. */
export class ServerPool implements AsyncDisposable {
  /** Tells when a server's state or lists have changed. */
  readonly changes = new Emitter<void>();
  servers: readonly Server[] = [];

  /** Stops the servers that are gone or changed, and gives those that are new. None is connected yet. */
  async configure(definitions: readonly ServerDefinition[], host: ServerHost): Promise<Server[]> {
    if (definitions.length + this.servers.length === 0) return [];
    const { Server } = await import("./server.ts");
    const before = this.servers;
    const after = definitions.map(
      (definition) =>
        before.find((server) => Bun.deepEquals(server.definition, definition)) ??
        new Server(definition, host, () => this.changes.emit()),
    );
    this.servers = after;
    await Promise.all(before.filter((server) => !after.includes(server)).map((server) => server.stop()));
    return after.filter((server) => !before.includes(server));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.servers.map((server) => server.stop()));
  }
}
