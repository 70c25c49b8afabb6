import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { EventType, ExtensionEvent } from "../../runtime/extensions/api/events.ts";
import type { PlainType } from "../../runtime/extensions/dispatch/rules.ts";
import type { ModelRegistry as OwnRegistry } from "../../runtime/extensions/models/model-registry.ts";
import type { ResourceLoader } from "../../runtime/resources/resource-loader.ts";
import {
  type CreateAgentSessionOptions,
  type CreateAgentSessionResult,
  createAgentSession as createOwnSession,
  // biome-ignore lint/suspicious/noImportCycles: a session loads this file only when an extension imports it
} from "../create-session.ts";
import type { AuthStorage } from "./models.ts";
import { asOwnLoader, type PiResourceLoader } from "./resource-loader.ts";

interface Options extends Omit<CreateAgentSessionOptions, "resourceLoader"> {
  authStorage?: AuthStorage;
  modelRegistry?: OwnRegistry;
  resourceLoader?: ResourceLoader | PiResourceLoader;
}

export async function createAgentSession(given: Options = {}): Promise<CreateAgentSessionResult> {
  const { authStorage, modelRegistry, resourceLoader, ...options } = given;
  const made = await createOwnSession({
    modelRuntime: modelRegistry?.runtime ?? authStorage?.runtime,
    resourceLoader: resourceLoader && asOwnLoader(resourceLoader),
    ...options,
  });
  Object.assign(made.session, { extensionRunner: runnerOf(made.session) });
  return made;
}

/** pi's `dispose` tells no extension, so its callers raise `session_shutdown` by hand. Ours must not then raise another. */
function runnerOf(session: AgentSession): object {
  return {
    hasHandlers: (type: EventType) => session.extensionHost.has(type),
    emit: (event: ExtensionEvent<PlainType>) =>
      event.type === "session_shutdown" ? session.dispose(event) : session.extensionHost.emit(event),
  };
}
