// Implements what `pi` and `ctx` do to a session, on the session's parts.

import { UserError } from "../../platform/errors.ts";
import { createContextEditor } from "../compaction/context-editor.ts";
import { commandInfos } from "../extensions/commands.ts";
import { checkMessageDraft, checkUserContent, completeUsage } from "../extensions/content-check.ts";
import type { ExtensionSession } from "../extensions/extension-session.ts";
import type { EntryDraft } from "../session/entries.ts";
import { isBookkeeping, type SessionParts } from "./parts.ts";
import { infoOf } from "./tools/tool-registry.ts";

/** What the `AgentSession` does itself. */
type Shared = Pick<ExtensionSession, "tasks" | "commands" | "compact" | "setSessionName">;

export function createSessionAdapter(parts: SessionParts, shared: Shared): ExtensionSession {
  const { scope, selection, runner, queues, inbox, promptBuilder, compactor, tools } = parts;
  const { writer, spills } = tools.environment;
  const append = (draft: EntryDraft): void => {
    const entry = scope.log.append(draft);
    if (!isBookkeeping(entry)) scope.announce({ type: "entry_appended", entry });
  };
  return {
    ...shared,
    sessionManager: scope.log,
    contextEditor: createContextEditor(scope.log, compactor),
    get model() {
      return selection.model;
    },
    get thinkingLevel() {
      return selection.thinkingLevel;
    },
    get scopedModels() {
      return selection.scopedModels;
    },
    get signal() {
      return runner.signal;
    },

    isIdle: () => runner.isIdle,
    waitForIdle: () => runner.waitForIdle(),
    // Not the session's abort: an `input` handler that stops the run means its own prompt to go through.
    abort() {
      runner.abort();
      compactor.abort();
    },
    pendingMessages: () => queues.messages,
    hasPendingMessages: () => queues.messages.length > 0,
    sendMessage: (message, options) => inbox.sendCustomMessage(checkMessageDraft(message, options), options),
    sendUserMessage: (content, options) => inbox.sendUserMessage(checkUserContent(content), options),

    append,
    appendEntry(customType, data) {
      if (typeof customType !== "string")
        throw new UserError("An entry needs a customType: appendEntry(customType, data).");
      append({ type: "custom", customType, data });
    },
    appendUsage: (record) => append({ ...record, type: "usage", usage: completeUsage(record.usage) }),
    setLabel(targetId, label) {
      if (!scope.log.getEntry(targetId)) throw new UserError(`There is no entry ${targetId} to label.`);
      append({ type: "label", targetId, label });
    },
    getSessionName: () => scope.log.getSessionName(),

    getSystemPrompt: () => promptBuilder.systemPrompt,
    getSystemPromptOptions: () => promptBuilder.options,
    getContextUsage: () => compactor.contextUsage(),
    getCommands: () => commandInfos(scope.host.commands),
    async setModel(model) {
      if (!scope.models.hasConfiguredAuth(model)) return false;
      await selection.setModel(model);
      return true;
    },
    getThinkingLevel: () => selection.thinkingLevel,
    setThinkingLevel: (level) => void selection.setThinkingLevel(level),

    get tools() {
      return tools.registry.callable.map(infoOf);
    },
    getActiveTools: () => tools.registry.active.map(({ name }) => name),
    setActiveTools: (names) => tools.registry.setActive(names),
    getAllTools: () => tools.registry.all.map(infoOf),
    executeTool: (parentId, name, args, options) => tools.executor.runNested(parentId, name, args, options),

    environment: tools.environment,
    changeFiles: async (changes) => writer.write(writer.locate(changes)),
    runCommand: (command, options) => parts.shell.capture(command, options?.signal),
    setResult: (patch) => runner.setResult(patch),
    isPathHidden: (path) => scope.host.registry.hides(path),
    maskSecrets: scope.secrets.maskOutput,
    saveOutput: async (output, extension) =>
      spills.save("output", typeof output === "string" ? scope.secrets.mask(output) : output, extension),
  };
}
