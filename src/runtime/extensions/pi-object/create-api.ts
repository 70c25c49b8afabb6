import type { ExtensionAPI, RegisteredMcpServer } from "../api/extension-api.ts";
import type { Command } from "../commands.ts";
import type { Connection } from "../connection.ts";
import { extend } from "../extend.ts";
import type { HostOptions } from "../host-options.ts";
import type { Member, Registry } from "../registry.ts";
import type { SharedValues } from "../values-shared-with-children.ts";
import type { SharedBus } from "./event-bus.ts";
import { refusals } from "./refusals.ts";
import { createRegistrations } from "./registrations.ts";
import { createSessionControls } from "./session-controls.ts";
import { createSurroundings } from "./surroundings.ts";

const NOT_OFFERED = refusals("registerVirtualModel unregisterVirtualModel");

/** The parts of a host that its extensions act on. */
export interface HostParts {
  options: HostOptions;
  connection: Connection;
  registry: Registry;
  bus: SharedBus;
  shared: SharedValues;
  listCommands(): Command[];
  announceMcpServers(servers: RegisteredMcpServer[]): void;
}

/** The `pi` that one extension is given. */
export function createApi(member: Member, parts: HostParts): ExtensionAPI {
  const { extension } = member;
  const methods = {
    ...NOT_OFFERED,
    ...createRegistrations(member, parts),
    ...createSessionControls(extension, parts),
  };
  return extend(createSurroundings(extension, parts), methods);
}
