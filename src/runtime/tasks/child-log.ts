// Where a child's conversation is kept, and what it starts with.

import { existsSync } from "node:fs";
import { UserError } from "../../platform/errors.ts";
import { resolvePath } from "../../platform/paths.ts";
import { toolCallsOf } from "../../providers/messages.ts";
import type { SessionEntry } from "../session/entries.ts";
import { SessionManager } from "../session/session-manager.ts";
import type { TaskOptions } from "./api.ts";

/** The entries that a new child starts with. It throws if a fork was asked for and there is nothing to fork. */
export function startingBranch(parent: SessionManager, options: TaskOptions): SessionEntry[] {
  const { context, forkFromSessionFile, sessionFile, history } = options;
  if (history || (sessionFile && existsSync(sessionFile)) || (context !== "fork" && !forkFromSessionFile)) return [];
  const file = forkFromSessionFile && resolvePath(forkFromSessionFile, parent.getCwd());
  if (file && !existsSync(file)) throw new UserError(`The session to fork, ${file}, does not exist.`);
  const branch = withoutOpenCalls((file ? SessionManager.open(file) : parent).getBranch());
  if (branch.some((entry) => entry.type === "message" && entry.message.role === "user")) return branch;
  throw new UserError('There is no conversation to fork yet. Use the context "fresh".');
}

export function openChildLog(parent: SessionManager, options: TaskOptions, cwd: string): SessionManager {
  const { sessionFile: file, history = [] } = options;
  if (file && existsSync(file)) {
    const reopened = SessionManager.open(file, undefined, cwd);
    reopened.claim();
    return reopened;
  }
  const start = { internal: true, parentSessionId: parent.getSessionId(), branch: startingBranch(parent, options) };
  const log =
    file || parent.isPersisted()
      ? SessionManager.create(cwd, parent.getSessionDir(), { ...start, file })
      : SessionManager.inMemory(cwd, start);
  for (const message of history) log.appendMessage(message);
  return log;
}

/** A fork is mostly made from within a tool call, which the child should not find hanging. */
function withoutOpenCalls(branch: SessionEntry[]): SessionEntry[] {
  const messages = branch.filter((entry) => entry.type === "message");
  const last = messages.findLast(({ message }) => message.role === "assistant");
  if (last?.message.role !== "assistant") return branch;
  const results = messages.slice(messages.indexOf(last)).filter(({ message }) => message.role === "toolResult");
  return results.length < toolCallsOf(last.message).length ? branch.slice(0, branch.indexOf(last)) : branch;
}
