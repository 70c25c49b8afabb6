// The SDK's factories. Called by an extension, they make a session that its own session's guards and secrets bind.

import { currentCaller } from "../runtime/extensions/current-session.ts";
import * as sessions from "./create-session.ts";
import * as services from "./services.ts";

export const createAgentSession: typeof sessions.createAgentSession = (options) =>
  sessions.createAgentSession({ ...options, caller: currentCaller() });

export const createAgentSessionServices: typeof services.createAgentSessionServices = (options) =>
  services.createAgentSessionServices({ ...options, caller: currentCaller() });
