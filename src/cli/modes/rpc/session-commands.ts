// Commands that read the current session, reshape it, or put another in its place.

import * as z from "zod";
import { UserError } from "../../../platform/errors.ts";
import { textOf } from "../../../providers/messages.ts";
import type { SessionTreeNode } from "../../../runtime/session/tree.ts";
import type { RpcState } from "../../../sdk/rpc-client.ts";
import { Serialized } from "../../stdout.ts";
import { type Command, flag, taking, text } from "./command.ts";

const navigation = z.object({ summarize: flag, customInstructions: text, replaceInstructions: flag, label: text });

export const sessionCommands: Record<string, Command> = {
  get_state: ({ session }): RpcState => ({
    model: session.model,
    thinkingLevel: session.thinkingLevel,
    isStreaming: session.isStreaming,
    isCompacting: session.isCompacting,
    steeringMode: session.settingsManager.values.steeringMode,
    followUpMode: session.settingsManager.values.followUpMode,
    sessionFile: session.sessionFile,
    sessionLocation: session.sessionFile,
    sessionId: session.sessionId,
    sessionName: session.sessionName,
    pendingMessageCount: session.pendingMessageCount,
    autoCompactionEnabled: session.settingsManager.values.compaction.enabled,
    messageCount: session.sessionManager.context.messages.length,
  }),
  get_messages: ({ session }) => ({ messages: session.messages }),
  get_last_assistant_text: ({ session }) => ({ text: session.getLastAssistantText() }),
  get_session_stats: ({ session }) => session.getSessionStats(),
  get_entries: taking({ since: text }, ({ since }, { session: { sessionManager } }) => {
    const entries = sessionManager.getEntries();
    const at = entries.findIndex(({ id }) => id === since);
    if (since !== undefined && at < 0) throw new UserError(`This session has no entry with the id "${since}".`);
    return { entries: entries.slice(at + 1), leafId: sessionManager.getLeafId() };
  }),
  get_tree({ session: { sessionManager } }) {
    const leafId = JSON.stringify(sessionManager.getLeafId());
    return new Serialized(`{"tree":${treeJson(sessionManager.getTree())},"leafId":${leafId}}`);
  },
  get_fork_messages({ session }) {
    const entries = session.sessionManager.getEntries().filter((entry) => entry.type === "message");
    const messages = entries.flatMap(({ id, message }) =>
      message.role === "user" ? { entryId: id, text: textOf(message.content) } : [],
    );
    return { messages };
  },

  set_session_name: taking({ name: z.string().trim().min(1, "a name cannot be blank") }, ({ name }, { session }) =>
    session.setSessionName(name),
  ),
  set_label: taking({ entryId: z.string(), label: text }, ({ entryId, label }, { session }) => {
    session.sessionManager.appendLabelChange(entryId, label);
  }),
  navigate_tree: taking({ targetId: z.string(), options: navigation.optional() }, (given, { session }) =>
    session.navigateTree(given.targetId, given.options),
  ),
  compact: taking({ customInstructions: text }, (given, { session }) => session.compact(given.customInstructions)),
  abort_compaction: ({ session }) => session.abortCompaction(),
  export_html: taking({ outputPath: text }, async ({ outputPath }, { session }) => ({
    path: await session.exportToHtml(outputPath),
  })),
  reload: ({ session }) => session.reload(),

  new_session: taking({ parentSession: text }, (options, { runtime }) => runtime.newSession(options)),
  switch_session: taking({ sessionPath: text, sessionId: text, cwdOverride: text }, (given, { runtime }) => {
    const reference = given.sessionPath ?? given.sessionId;
    if (reference === undefined) throw new UserError("Give a sessionPath or a sessionId.");
    return runtime.switchSession(reference, { cwdOverride: given.cwdOverride });
  }),
  import_session: taking({ inputPath: z.string(), cwdOverride: text }, ({ inputPath, cwdOverride }, { runtime }) =>
    runtime.importFromJsonl(inputPath, cwdOverride),
  ),
  fork: taking({ entryId: z.string() }, async ({ entryId }, { runtime }) => {
    const { selectedText, cancelled } = await runtime.fork(entryId);
    return { text: selectedText, cancelled };
  }),
  clone: ({ runtime }) => runtime.clone(),
};

/**
 * Each entry nests inside its parent, so a tree is as deep as its session is long. `JSON.stringify` takes quadratic
 * time in the depth, and then overflows the stack.
 */
function treeJson(roots: readonly SessionTreeNode[]): string {
  const parts = ["["];
  const open = [{ siblings: roots, next: 0 }];
  for (let level = open.at(-1); level; level = open.at(-1)) {
    const node = level.siblings[level.next++];
    if (node) {
      const { children, ...fields } = node;
      parts.push(level.next > 1 ? "," : "", JSON.stringify(fields).slice(0, -1), ',"children":[');
      open.push({ siblings: children, next: 0 });
    } else {
      open.pop();
      parts.push(open.length > 0 ? "]}" : "]");
    }
  }
  return parts.join("");
}
