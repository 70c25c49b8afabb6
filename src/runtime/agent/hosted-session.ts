// The session as its extensions reach it.

import type { Command } from "../extensions/commands.ts";
import type { HostedSession } from "../extensions/hosted-session.ts";
import type { Tasks } from "../tasks/api.ts";
import type { AgentSession } from "./agent-session.ts";
import { isBookkeeping, type SessionParts } from "./parts.ts";
import { infoOf } from "./tools/tool-registry.ts";

export function hostedSessionOf(
  session: AgentSession,
  parts: SessionParts,
  tasks: Tasks,
  commands: Command[],
): HostedSession {
  const { scope, selection, runner, queues, inbox, promptBuilder, tools } = parts;
  return {
    sessionManager: scope.log,
    tasks,
    commands,
    writer: tools.environment.writer,
    askGuards: (call) => scope.host.emit({ type: "tool_call", ...call }),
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
      session.abortCompaction();
    },
    pendingMessages: () => queues.messages,
    sendMessage: (message, options) => inbox.sendCustomMessage(message, options),
    sendUserMessage: (content, options) => inbox.sendUserMessage(content, options),
    appendEntry(draft) {
      const entry = scope.log.append(draft);
      if (!isBookkeeping(entry)) scope.announce({ type: "entry_appended", entry });
    },
    setSessionName: (name) => session.setSessionName(name),

    getSystemPrompt: () => promptBuilder.systemPrompt,
    getSystemPromptOptions: () => promptBuilder.options,
    getContextUsage: () => session.getContextUsage(),
    compact: (focus) => session.compact(focus),
    setModel: (model) => selection.setModel(model),
    setThinkingLevel: (level) => void selection.setThinkingLevel(level),

    getActiveTools: () => session.getActiveToolNames(),
    setActiveTools: (names) => tools.registry.setActive(names),
    getAllTools: () => session.getAllTools(),
    getCallableTools: () => tools.registry.callable.map(infoOf),
    maskSecrets: session.secrets.mask,
    saveOutput: async (output, extension) =>
      tools.environment.spills.save(
        "output",
        typeof output === "string" ? tools.environment.secrets.mask(output) : output,
        extension,
      ),
    executeTool: (parentId, name, args, options) => tools.executor.runNested(parentId, name, args, options),
  };
}
