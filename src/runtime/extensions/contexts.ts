// The `ctx` of handlers, tools and commands. Each looks through to the session on every use, so none goes out of date.

import { UserError } from "../../platform/errors.ts";
import { Memo } from "../../platform/memo.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { ToolInput, ToolInvocation } from "../../tools/tool.ts";
import {
  type CompactOptions,
  type ExtensionCommandContext,
  type ExtensionContext,
  type ReplacedSessionContext,
  SessionActions,
  SessionMethods,
  SessionView,
} from "./api/context.ts";
import type { ExtensionToolContext } from "./api/tools.ts";
import type { ExtensionUI } from "./api/ui.ts";
import { delegateGetters, delegateMethods, extend } from "./delegate.ts";
import type { Extension } from "./extension.ts";

const contexts = new WeakMap<Extension, ExtensionContext>();

/** Every handler of one extension gets the same object. */
export function contextOf(extension: Extension): ExtensionContext {
  return contexts.getOrInsertComputed(extension, createContext);
}

function createContext(extension: Extension): ExtensionContext {
  const { bindings } = extension;
  const plainUI = new Memo<ExtensionUI>();
  const quitAfter = (idle: Promise<void>): Promise<void> => idle.then(() => bindings.frontend.shutdown?.());
  return extend(
    delegateGetters(SessionView, () => extension.session),
    {
      ...delegateMethods(SessionMethods, () => extension.session),
      getSystemPrompt: () => bindings.proposedSystemPrompt ?? extension.session.getSystemPrompt(),
      executeTool: (name: string, args: ToolInput, { parentToolCallId }: { parentToolCallId: string }) =>
        extension.session.executeTool(parentToolCallId, name, args, { signal: extension.session.signal }),
      shutdown: () => extension.watch("shutdown", quitAfter(extension.session.waitForIdle())),
      compact: ({ customInstructions, onComplete, onError }: CompactOptions = {}) =>
        extension.watch("compact", extension.session.compact(customInstructions).then(onComplete, onError)),

      // The rest need no session, and so serve `project_trust` too.
      cwd: bindings.options.cwd,
      isProjectTrusted: () => bindings.options.settings.projectTrusted,
      get modelRegistry() {
        return bindings.modelRegistry;
      },
      get ui() {
        extension.assertNotRetired();
        const { ui, frontend } = bindings;
        return extension.bundled && frontend.mode === "tui" ? plainUI.get([ui], () => withPlainNotices(ui)) : ui;
      },
      get mode() {
        return bindings.frontend.mode;
      },
      get hasUI() {
        return bindings.frontend.ui !== undefined;
      },
    },
  );
}

/** A notice may carry colours and links. Our own plugins use neither, and quote models and files, which must not. */
function withPlainNotices(ui: ExtensionUI): ExtensionUI {
  const notify: ExtensionUI["notify"] = (text, type) => ui.notify(sanitize(text), type);
  return extend(ui, { notify });
}

export function toolContextOf(extension: Extension, toolName: string, call: ToolInvocation): ExtensionToolContext {
  const { toolCallId, signal } = call;
  type Own = Omit<ExtensionToolContext, Exclude<keyof ExtensionContext, "changeFiles" | "executeTool">>;
  return extend<ExtensionContext, Own>(contextOf(extension), {
    // The model is behind what a tool changes, so a guard that keeps `write` from a file keeps every tool from it.
    async changeFiles(changes) {
      const { writer } = extension.session.environment;
      const located = writer.locate(changes);
      const writes = located.map(({ name, after }) => ({
        path: name,
        content: new TextDecoder().decode(after?.bytes),
      }));
      // Guards have already judged a call under one of these names.
      if (toolName !== "edit" && toolName !== "write") await writer.askGuards("write", writes, toolCallId);
      await writer.write(located, { toolCallId, signal });
    },
    get tools() {
      return extension.session.tools;
    },
    executeTool: (name, args, options = {}) => {
      const either = options.signal ? AbortSignal.any([signal, options.signal]) : signal;
      return extension.session.executeTool(toolCallId, name, args, { onUpdate: options.onUpdate, signal: either });
    },
    saveOutput: (output, fileExtension) => extension.session.saveOutput(output, fileExtension),
  });
}

export function commandContextOf(extension: Extension): ExtensionCommandContext {
  const { bindings } = extension;
  const ctx = contextOf(extension);
  const notify: ExtensionUI["notify"] = (text, type) => bindings.print(text, type);
  return extend(ctx, {
    // What a command notifies is its result, which every mode shows.
    get ui() {
      return ctx.hasUI ? ctx.ui : extend(ctx.ui, { notify });
    },
    waitForIdle: () => extension.session.waitForIdle(),
    getSystemPromptOptions: () => extension.session.getSystemPromptOptions(),
    ...delegateMethods(SessionActions, () => {
      extension.assertNotRetired();
      if (bindings.frontend.actions) return bindings.frontend.actions;
      throw new UserError("This session cannot be replaced or reloaded, because its host does not support that.");
    }),
  });
}

export function replacedContextOf(extension: Extension): ReplacedSessionContext {
  return extend(commandContextOf(extension), {
    sendMessage: (message, options) => extension.session.sendMessage(message, options),
    sendUserMessage: (content, options) => extension.session.sendUserMessage(content, options),
  } satisfies Partial<ReplacedSessionContext>);
}
