// The `ctx` of handlers, tools and commands. Each looks through to the session on every use, so none goes out of date.

import { UserError } from "../../platform/errors.ts";
import type { ToolInput, ToolInvocation } from "../../tools/tool.ts";
import type {
  CompactOptions,
  ExtensionCommandContext,
  ExtensionContext,
  ReplacedSessionContext,
  SessionActions,
} from "./api/context.ts";
import type { ExtensionToolContext } from "./api/tools.ts";
import type { ExtensionUI } from "./api/ui.ts";
import type { Bindings } from "./bindings.ts";
import { delegateGetters, delegateMethods, extend } from "./delegate.ts";
import type { Extension } from "./extension.ts";
import { CTX_METHODS, CTX_PROPERTIES, type ExtensionSession } from "./extension-session.ts";
import type { HostOptions } from "./host-options.ts";
import { ModelRegistry } from "./models/model-registry.ts";
import { changeFilesInTool } from "./tools/change-files.ts";

const registries = new WeakMap<HostOptions["models"], ModelRegistry>();

/** The contexts of one extension. */
export class Contexts {
  readonly handler: ExtensionContext;
  readonly #extension: Extension;
  readonly #bindings: Bindings;

  constructor(extension: Extension, bindings: Bindings, options: HostOptions) {
    this.#extension = extension;
    this.#bindings = bindings;
    const session = this.#session;
    const inBackground = (name: string, work: Promise<unknown>): void => bindings.watch(extension, name, work);
    const quitAfter = (idle: Promise<void>): Promise<void> => idle.then(() => bindings.frontend.shutdown?.());
    this.handler = extend(delegateGetters(session, CTX_PROPERTIES), {
      ...delegateMethods(session, CTX_METHODS),
      getSystemPrompt: () => bindings.proposedSystemPrompt ?? session().getSystemPrompt(),
      executeTool: (name: string, args: ToolInput, { parentToolCallId }: { parentToolCallId: string }) =>
        session().executeTool(parentToolCallId, name, args, { signal: session().signal }),
      shutdown: () => inBackground("shutdown", quitAfter(session().waitForIdle())),
      compact: ({ customInstructions, onComplete, onError }: CompactOptions = {}) =>
        inBackground("compact", session().compact(customInstructions).then(onComplete, onError)),

      // The rest need no session, and so serve `project_trust` too.
      cwd: options.cwd,
      get modelRegistry() {
        return registries.getOrInsertComputed(options.models, (models) => new ModelRegistry(models));
      },
      isProjectTrusted: () => options.settings.projectTrusted,
      get ui() {
        extension.assertNotRetired();
        return bindings.ui;
      },
      get mode() {
        return bindings.frontend.mode;
      },
      get hasUI() {
        return bindings.frontend.ui !== undefined;
      },
    });
  }

  tool(toolName: string, { toolCallId, signal }: ToolInvocation): ExtensionToolContext {
    const session = this.#session;
    type Own = Omit<ExtensionToolContext, Exclude<keyof ExtensionContext, "changeFiles" | "executeTool">>;
    return extend<ExtensionContext, Own>(this.handler, {
      changeFiles: async (changes) => changeFilesInTool(session(), changes, { toolName, toolCallId, signal }),
      get tools() {
        return session().tools;
      },
      executeTool: (name, args, options = {}) => {
        const either = options.signal ? AbortSignal.any([signal, options.signal]) : signal;
        return session().executeTool(toolCallId, name, args, { ...options, signal: either });
      },
      saveOutput: (output, fileExtension) => session().saveOutput(output, fileExtension),
    });
  }

  command(): ExtensionCommandContext {
    const { handler } = this;
    const notify: ExtensionUI["notify"] = (text, type) => this.#bindings.print(text, type);
    return extend(handler, {
      // What a command notifies is its result, which every mode shows.
      get ui() {
        return handler.hasUI ? handler.ui : extend(handler.ui, { notify });
      },
      ...delegateMethods(this.#session, ["waitForIdle", "getSystemPromptOptions"]),
      ...delegateMethods(() => this.#actions(), ["newSession", "fork", "switchSession", "navigateTree", "reload"]),
    });
  }

  replacedSession(): ReplacedSessionContext {
    return extend(this.command(), delegateMethods(this.#session, ["sendMessage", "sendUserMessage"]));
  }

  readonly #session = (): ExtensionSession => this.#bindings.sessionFor(this.#extension);

  #actions(): SessionActions {
    this.#extension.assertNotRetired();
    const { actions } = this.#bindings.frontend;
    if (actions) return actions;
    throw new UserError("This session cannot be replaced or reloaded, because its host does not support that.");
  }
}
