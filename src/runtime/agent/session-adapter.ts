// Implements what `pi` and `ctx` do to a session, on the session's parts.

import { UserError } from "../../platform/errors.ts";
import { createContextEditor } from "../compaction/context-editor.ts";
import { type Command, commandInfos } from "../extensions/commands.ts";
import { checkMessageDraft, checkUserContent, completeUsage } from "../extensions/content-check.ts";
import type { ExtensionSession } from "../extensions/extension-session.ts";
import type { EntryDraft } from "../session/entries.ts";
import { isBookkeeping, type SessionParts } from "./parts.ts";
import { infoOf } from "./tools/tool-registry.ts";

/** What the `AgentSession` does itself. */
type Owner = Pick<ExtensionSession, "tasks" | "compact" | "setSessionName">;

export function createSessionAdapter(parts: SessionParts, owner: Owner, commands: Command[]): ExtensionSession {
  const { log, secrets, selection, runner, queues, inbox, promptBuilder, compactor, registry } = parts;
  const { writer, spills } = parts.environment;
  const append = (draft: EntryDraft): void => {
    const entry = log.append(draft);
    if (!isBookkeeping(entry)) parts.announce({ type: "entry_appended", entry });
  };
  return {
    commands,
    tasks: owner.tasks,
    compact: (focus) => owner.compact(focus),
    setSessionName: (name) => owner.setSessionName(name),
    sessionManager: log,
    contextEditor: createContextEditor(log, compactor),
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
    abort: () => runner.abort(),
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
      if (!log.getEntry(targetId)) throw new UserError(`There is no entry ${targetId} to label.`);
      append({ type: "label", targetId, label });
    },
    getSessionName: () => log.getSessionName(),

    getSystemPrompt: () => promptBuilder.systemPrompt,
    getSystemPromptOptions: () => promptBuilder.options,
    getContextUsage: () => compactor.contextUsage(),
    getCommands: () => commandInfos(parts.host.commands),
    async setModel(model) {
      if (!parts.models.hasConfiguredAuth(model)) return false;
      await selection.setModel(model);
      return true;
    },
    getThinkingLevel: () => selection.thinkingLevel,
    setThinkingLevel: (level) => void selection.setThinkingLevel(level),

    get tools() {
      return registry.callable.map(infoOf);
    },
    getActiveTools: () => registry.active.map(({ name }) => name),
    setActiveTools: (names) => registry.setActive(names),
    getAllTools: () => registry.all.map(infoOf),
    executeTool: (parentId, name, args, options) => parts.executor.runNested(parentId, name, args, options),

    environment: parts.environment,
    changeFiles: async (changes) => writer.write(writer.locate(changes)),
    runCommand: (command, options) => parts.shell.run(command, { signal: options?.signal }),
    setResult: (patch) => runner.setResult(patch),
    isPathHidden: (path) => parts.host.registry.hides(path),
    maskSecrets: secrets.maskOutput,
    saveOutput: async (output, extension) =>
      spills.save("output", typeof output === "string" ? secrets.mask(output) : output, extension),
  };
}
