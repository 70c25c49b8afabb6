import { UserError } from "../../../platform/errors.ts";
import type { SessionControls } from "../api/extension-api.ts";
import { commandInfos } from "../commands.ts";
import { checkMessageDraft, checkUserContent, completeUsage } from "../content-check.ts";
import type { Extension } from "../extension.ts";
import type { HostedSession } from "../hosted-session.ts";
import type { HostParts } from "./create-api.ts";

export function createSessionControls(extension: Extension, parts: HostParts): SessionControls {
  const { connection, options } = parts;
  const session = (): HostedSession => connection.sessionFor(extension);
  const deliver = (name: string, delivery: Promise<void>): void => connection.watch(extension, name, delivery);
  return {
    sendMessage: (message, how) => deliver("sendMessage", session().sendMessage(checkMessageDraft(message, how), how)),
    sendMessages(messages, how) {
      const drafts = messages.map((message) => checkMessageDraft(message, how));
      const leading = session().isIdle() ? { ...how, triggerTurn: false } : how;
      for (const [index, draft] of drafts.entries()) {
        deliver("sendMessages", session().sendMessage(draft, index < drafts.length - 1 ? leading : how));
      }
    },
    sendUserMessage: (content, how) =>
      deliver("sendUserMessage", session().sendUserMessage(checkUserContent(content), how)),

    appendEntry(customType, data) {
      if (typeof customType !== "string")
        throw new UserError("An entry needs a customType: appendEntry(customType, data).");
      return session().appendEntry({ type: "custom", customType, data });
    },
    appendUsage: (record) => session().appendEntry({ ...record, type: "usage", usage: completeUsage(record.usage) }),
    setLabel(targetId, label) {
      if (!session().sessionManager.getEntry(targetId)) throw new UserError(`There is no entry ${targetId} to label.`);
      session().appendEntry({ type: "label", targetId, label });
    },
    getSessionName: () => session().sessionManager.getSessionName(),
    setSessionName: (name) => session().setSessionName(name),

    getActiveTools: () => session().getActiveTools(),
    setActiveTools: (names) => session().setActiveTools(names),
    getAllTools: () => session().getAllTools(),
    getCommands: () => commandInfos(parts.listCommands()),

    async setModel(model) {
      if (!options.models.hasConfiguredAuth(model)) return false;
      await session().setModel(model);
      return true;
    },
    getThinkingLevel: () => session().thinkingLevel,
    setThinkingLevel: (level) => session().setThinkingLevel(level),
  };
}
