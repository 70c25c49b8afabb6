// Keeps the screen true to a session: through its events, a move in its tree, or a reload.

import { basename } from "node:path";
import type { Unsubscribe } from "../../platform/emitter.ts";
import { APP_NAME } from "../../platform/product.ts";
import type { SessionEvent } from "../../runtime/agent/events.ts";
import { isLeafMarker, type SessionEntry } from "../../runtime/session/entries.ts";
import { draftOf } from "../editor/attachments.ts";
import type { App } from "./app.ts";

/** How far back a resumed session fills the editor's history and the footer's speed. */
const RECALLED_ENTRIES = 1_000;
/** A longer prompt was a paste or a skill, and would bury the others. */
const LONGEST_RECALLED_PROMPT = 2_000;

/** Shows the current session, until the function that it returns gives what is still queued back to the editor. */
export function showSession(app: App, clearExtensionViews: () => void): Unsubscribe {
  const { session, ui, transcript, editor, footer, configuration } = app;
  const showTitle = (): void => ui.terminal.setTitle(`${APP_NAME} · ${session.sessionName ?? basename(session.cwd)}`);
  const showBranch = (): void => transcript.showEntries(session.sessionManager.getBranch());

  /** For extensions that are about to start. */
  function resetScreen(): void {
    clearExtensionViews();
    showBranch();
    configuration.showLoaded(session);
    footer.branch.follow(session.cwd);
    showTitle();
  }

  function follow(event: SessionEvent): void {
    const message = event.type === "message_end" ? event.message : undefined;
    // A command of the user's own has had its card since it began.
    if (message?.role !== "bashExecution") transcript.handleEvent(event);
    ui.screen.status.handleEvent(event);
    if (message?.role === "assistant") footer.speed.record(message);
    if (event.type === "agent_settled" || message?.role === "bashExecution") footer.branch.follow(session.cwd);
    if (event.type === "session_info_changed") showTitle();
  }

  function recall(entry: SessionEntry): void {
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "assistant") footer.speed.record(message);
    const prompt = message?.role === "user" ? draftOf(message) : undefined;
    if (prompt?.text && prompt.text.length <= LONGEST_RECALLED_PROMPT) editor.remember(prompt);
  }

  const subscriptions = [
    session.subscribe(follow),
    session.settingsManager.subscribe((settings) => configuration.followSettings(settings)),
    session.onExtensionsReplaced(resetScreen),
    // At once, and not when the move has ended, or what extensions say of it would be wiped.
    session.sessionManager.onAppend(
      (entry) => (isLeafMarker(entry) || entry.type === "branch_summary") && showBranch(),
    ),
  ];
  ui.screen.status.reset();
  resetScreen();
  session.sessionManager.getBranch().slice(-RECALLED_ENTRIES).forEach(recall);
  return () => {
    editor.restore(...session.clearQueue().messages.map(draftOf));
    for (const unsubscribe of subscriptions) unsubscribe();
  };
}
