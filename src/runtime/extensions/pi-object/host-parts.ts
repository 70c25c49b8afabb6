import type { RegisteredMcpServer } from "../api/events/session.ts";
import type { Bindings } from "../bindings.ts";
import type { HostOptions } from "../host-options.ts";
import type { Registry } from "../registry.ts";
import type { SharedValues } from "../session-singletons.ts";
import type { SharedBus } from "./event-bus.ts";

/** The parts of a host that its extensions act on. */
export interface HostParts {
  options: HostOptions;
  bindings: Bindings;
  registry: Registry;
  bus: SharedBus;
  shared: SharedValues;
  announceMcpServers(servers: RegisteredMcpServer[]): void;
}
