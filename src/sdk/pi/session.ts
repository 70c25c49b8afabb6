import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { EventType, ExtensionEvent } from "../../runtime/extensions/api/events.ts";
import type { PlainType } from "../../runtime/extensions/dispatch/rules.ts";
import type { ModelRegistry as OwnRegistry } from "../../runtime/extensions/models/model-registry.ts";
import { inlineExtension } from "../../runtime/extensions/source.ts";
import type { ResourceLoader } from "../../runtime/resources/resource-loader.ts";
// biome-ignore lint/suspicious/noImportCycles: a session loads this file only when an extension imports it
import { createAgentSession as createOwnSession } from "../bound-session.ts";
// biome-ignore lint/suspicious/noImportCycles: as above
import type { CreateAgentSessionOptions, CreateAgentSessionResult } from "../create-session.ts";
import type { LoopConfig } from "./core/loop.ts";
import { ownAgentDir } from "./folders.ts";
import type { AuthStorage } from "./models.ts";
// biome-ignore lint/suspicious/noImportCycles: as above
import { asOwnLoader, DefaultResourceLoader, type PiResourceLoader } from "./resource-loader.ts";

interface Options extends Omit<CreateAgentSessionOptions, "resourceLoader"> {
  authStorage?: AuthStorage;
  modelRegistry?: OwnRegistry;
  resourceLoader?: ResourceLoader | PiResourceLoader;
}

export async function createAgentSession(given: Options = {}): Promise<CreateAgentSessionResult> {
  const { authStorage, modelRegistry, resourceLoader, ...options } = given;
  const cwd = options.cwd ?? options.sessionManager?.getCwd() ?? process.cwd();
  let session: (AgentSession & Pick<LoopConfig, "beforeToolCall">) | undefined;
  // Packages guard a session by assigning to `session.agent.beforeToolCall`.
  const assignedGuard = inlineExtension("beforeToolCall", (pi) => {
    pi.on("tool_call", ({ toolCallId: id, toolName: name, input: args }, { signal = new AbortController().signal }) =>
      session?.beforeToolCall?.({ toolCall: { type: "toolCall", id, name, arguments: args }, args }, signal),
    );
  });
  const made = await createOwnSession({
    loadedHost:
      resourceLoader instanceof DefaultResourceLoader
        ? resourceLoader.handOver(cwd, () => session?.extensionHost)
        : undefined,
    modelRuntime: modelRegistry?.runtime ?? authStorage?.runtime,
    resourceLoader: resourceLoader && asOwnLoader(resourceLoader),
    ...options,
    agentDir: ownAgentDir(options.agentDir),
    extensions: [...(options.extensions ?? []), assignedGuard],
  });
  session = made.session;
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
