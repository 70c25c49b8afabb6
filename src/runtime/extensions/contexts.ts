// The `ctx` of handlers, tools and commands. Each looks through to the session on every use, so none goes out of date.

import { UserError } from "../../platform/errors.ts";
import type { ToolInvocation } from "../../tools/tool.ts";
import type {
  CompactOptions,
  ExtensionCommandContext,
  ExtensionContext,
  ReplacedSessionContext,
  SessionActions,
  SessionView,
} from "./api/context.ts";
import type { ExtensionToolContext } from "./api/tools.ts";
import type { ExtensionUI } from "./api/ui.ts";
import type { Connection } from "./connection.ts";
import { checkMessageDraft, checkUserContent } from "./content-check.ts";
import { extend } from "./extend.ts";
import type { Extension } from "./extension.ts";
import type { HostOptions } from "./host-options.ts";
import type { HostedSession } from "./hosted-session.ts";
import { ModelRegistry } from "./models/model-registry.ts";
import { changeFilesInTool } from "./tools/change-files.ts";

/** The members that need no session, and so serve `project_trust` too. */
type Standing = "cwd" | "modelRegistry" | "isProjectTrusted" | "ui" | "mode" | "hasUI";

/** The contexts of one extension. */
export class Contexts {
  readonly handler: ExtensionContext;
  readonly #extension: Extension;
  readonly #connection: Connection;

  constructor(extension: Extension, connection: Connection, options: HostOptions) {
    this.#extension = extension;
    this.#connection = connection;
    this.handler = extend(extend(this.#surroundings(options), this.#sessionView()), this.#controls());
  }

  tool(toolName: string, { toolCallId, signal }: ToolInvocation): ExtensionToolContext {
    const session = this.#session;
    type Own = Omit<ExtensionToolContext, Exclude<keyof ExtensionContext, "changeFiles">>;
    return extend<ExtensionContext, Own>(this.handler, {
      changeFiles: async (changes) => changeFilesInTool(session(), changes, { toolName, toolCallId, signal }),
      get tools() {
        return session().getCallableTools();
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
    const notify: ExtensionUI["notify"] = (text, type) => this.#connection.print(text, type);
    return extend<ExtensionContext, Omit<ExtensionCommandContext, Exclude<keyof ExtensionContext, "ui">>>(handler, {
      // What a command notifies is its result, which every mode shows.
      get ui() {
        return handler.hasUI ? handler.ui : extend(handler.ui, { notify });
      },
      waitForIdle: () => this.#session().waitForIdle(),
      getSystemPromptOptions: () => this.#session().getSystemPromptOptions(),
      newSession: async (options) => this.#actions().newSession(options),
      fork: async (entryId, options) => this.#actions().fork(entryId, options),
      switchSession: async (path, options) => this.#actions().switchSession(path, options),
      navigateTree: async (targetId, options) => this.#actions().navigateTree(targetId, options),
      reload: async () => this.#actions().reload(),
    });
  }

  replacedSession(): ReplacedSessionContext {
    return extend<ExtensionCommandContext, Omit<ReplacedSessionContext, keyof ExtensionCommandContext>>(
      this.command(),
      {
        sendMessage: async (message, options) =>
          this.#session().sendMessage(checkMessageDraft(message, options), options),
        sendUserMessage: async (content, options) =>
          this.#session().sendUserMessage(checkUserContent(content), options),
      },
    );
  }

  readonly #session = (): HostedSession => this.#connection.sessionFor(this.#extension);

  #actions(): SessionActions {
    this.#extension.assertNotRetired();
    const { actions } = this.#connection.frontend;
    if (actions) return actions;
    throw new UserError("This session cannot be replaced or reloaded: whatever runs it offers no way to.");
  }

  #surroundings({ cwd, settings, models }: HostOptions): Pick<ExtensionContext, Standing> {
    const [extension, connection] = [this.#extension, this.#connection];
    return {
      cwd,
      modelRegistry: new ModelRegistry(models),
      isProjectTrusted: () => settings.projectTrusted,
      get ui(): ExtensionUI {
        extension.assertNotRetired();
        return connection.ui;
      },
      get mode() {
        return connection.frontend.mode;
      },
      get hasUI() {
        return connection.frontend.ui !== undefined;
      },
    };
  }

  #sessionView(): SessionView {
    const session = this.#session;
    return {
      get sessionManager() {
        return session().sessionManager;
      },
      get model() {
        return session().model;
      },
      get thinkingLevel() {
        return session().thinkingLevel;
      },
      get scopedModels() {
        return session().scopedModels;
      },
      get signal() {
        return session().signal;
      },
      get tasks() {
        return session().tasks;
      },
    };
  }

  #controls(): Omit<ExtensionContext, Standing | keyof SessionView> {
    const session = this.#session;
    const inBackground = (name: string, work: Promise<unknown>): void =>
      this.#connection.watch(this.#extension, name, work);
    const quitAfter = (idle: Promise<void>): Promise<void> => idle.then(() => this.#connection.frontend.shutdown?.());
    return {
      isIdle: () => session().isIdle(),
      hasPendingMessages: () => session().pendingMessages().length > 0,
      maskSecrets: (text) => session().maskSecrets(text),
      abort: () => session().abort(),
      changeFiles: async (changes) => session().writer.write(session().writer.locate(changes)),
      getSystemPrompt: () => this.#connection.proposedSystemPrompt ?? session().getSystemPrompt(),
      getContextUsage: () => session().getContextUsage(),
      shutdown: () => inBackground("shutdown", quitAfter(session().waitForIdle())),
      compact: ({ customInstructions, onComplete, onError }: CompactOptions = {}) =>
        inBackground("compact", session().compact(customInstructions).then(onComplete, onError)),
    };
  }
}
