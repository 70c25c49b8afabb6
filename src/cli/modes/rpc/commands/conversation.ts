// Commands that read or reshape the current session.

import * as z from "zod";
import { UserError } from "../../../../platform/errors.ts";
import { textOf } from "../../../../providers/messages.ts";
import type { AgentSession } from "../../../../runtime/agent/agent-session.ts";
import type { SessionEntry } from "../../../../runtime/session/entries.ts";
import type { RpcState } from "../../../../sdk/rpc-client.ts";
import { Serialized } from "../../output.ts";
import { type Command, changeSettings, command } from "../command.ts";
import { treeJson } from "../tree-json.ts";

const text = z.string().optional();
const flag = z.boolean().optional();
const navigation = z.object({ summarize: flag, customInstructions: text, replaceInstructions: flag, label: text });

function stateOf(session: AgentSession): RpcState {
  const { steeringMode, followUpMode, compaction } = session.settingsManager.values;
  return {
    model: session.model,
    thinkingLevel: session.thinkingLevel,
    isStreaming: session.isStreaming,
    isCompacting: session.isCompacting,
    steeringMode,
    followUpMode,
    sessionFile: session.sessionFile,
    sessionLocation: session.sessionFile,
    sessionId: session.sessionId,
    sessionName: session.sessionName,
    pendingMessageCount: session.pendingMessageCount,
    autoCompactionEnabled: compaction.enabled,
    messageCount: session.sessionManager.context.messages.length,
  };
}

function entriesAfter(entries: SessionEntry[], since: string | undefined): SessionEntry[] {
  if (since === undefined) return entries;
  const at = entries.findIndex(({ id }) => id === since);
  if (at < 0) throw new UserError(`This session has no entry with the id "${since}".`);
  return entries.slice(at + 1);
}

export const conversationCommands = {
  get_state: command({}, (_, { session }) => stateOf(session)),
  get_messages: command({}, (_, { session }) => ({ messages: session.messages })),
  get_last_assistant_text: command({}, (_, { session }) => ({ text: session.getLastAssistantText() })),
  get_session_stats: command({}, (_, { session }) => session.getSessionStats()),
  get_entries: command({ since: text }, ({ since }, { session: { sessionManager } }) => ({
    entries: entriesAfter(sessionManager.getEntries(), since),
    leafId: sessionManager.getLeafId(),
  })),
  get_tree: command({}, (_, { session: { sessionManager } }) => {
    const leafId = JSON.stringify(sessionManager.getLeafId());
    return new Serialized(`{"tree":${treeJson(sessionManager.getTree())},"leafId":${leafId}}`);
  }),
  get_fork_messages: command({}, (_, { session }) => ({
    messages: session.sessionManager
      .getEntries()
      .flatMap((entry) =>
        entry.type === "message" && entry.message.role === "user"
          ? [{ entryId: entry.id, text: textOf(entry.message.content) }]
          : [],
      ),
  })),

  set_session_name: command({ name: z.string().trim().min(1, "a name cannot be blank") }, ({ name }, { session }) =>
    session.setSessionName(name),
  ),
  set_label: command({ entryId: z.string(), label: text }, ({ entryId, label }, { session }) => {
    session.sessionManager.appendLabelChange(entryId, label);
  }),
  navigate_tree: command(
    { targetId: z.string(), options: navigation.optional() },
    ({ targetId, options }, { session }) => session.navigateTree(targetId, options),
  ),

  compact: command({ customInstructions: text }, ({ customInstructions }, { session }) =>
    session.compact(customInstructions),
  ),
  abort_compaction: command({}, (_, { session }) => session.abortCompaction()),
  set_auto_compaction: command({ enabled: z.boolean() }, (compaction, { session }) =>
    changeSettings(session, { compaction }),
  ),

  export_html: command({ outputPath: text }, async ({ outputPath }, { session }) => ({
    path: await session.exportToHtml(outputPath),
  })),
} satisfies Record<string, Command>;
