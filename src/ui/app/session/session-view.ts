// Keeps the screen true to the current session: through its events, a move in its tree, a reload, or its replacement.

import { basename } from "node:path";
import { Emitter, type Unsubscribe } from "../../../platform/emitter.ts";
import { APP_NAME } from "../../../platform/product.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import type { SessionEvent } from "../../../runtime/agent/events.ts";
import type { AgentSessionRuntime } from "../../../runtime/agent/session-runtime.ts";
import type { Frontend } from "../../../runtime/extensions/frontend.ts";
import { isLeafMarker, type SessionEntry } from "../../../runtime/session/entries.ts";
import type { FooterState } from "../../dock/footer/footer-state.ts";
import { draftOf } from "../../editor/attachments.ts";
import type { EditorSlot } from "../../editor/editor-slot.ts";
import type { Transcript } from "../../transcript/transcript.ts";
import type { TerminalUI } from "../terminal-ui.ts";
import type { ConfigurationView } from "./configuration-view.ts";
import type { SessionChanges } from "./session-changes.ts";

/** How far back a resumed session fills the editor's history and the footer's speed. */
const RECALLED_ENTRIES = 1_000;
/** A longer prompt was a paste or a skill, and would bury the others. */
const LONGEST_RECALLED_PROMPT = 2_000;

export interface SessionViewParts {
  ui: TerminalUI;
  transcript: Transcript;
  editor: EditorSlot;
  footer: FooterState;
  runtime: AgentSessionRuntime;
  configuration: ConfigurationView;
  changes: SessionChanges;
}

export class SessionView {
  /** The extensions are about to start afresh, so what the old ones showed must go. */
  readonly extensionsReplaced = new Emitter<void>();
  readonly #parts: SessionViewParts;
  #subscriptions: Unsubscribe[] = [];
  #shown: AgentSession | undefined;

  constructor(parts: SessionViewParts) {
    this.#parts = parts;
  }

  /** Shows the runtime's current session, and starts its extensions. What the last one had queued is given back. */
  async bind(frontend: Frontend): Promise<void> {
    const { ui, editor, configuration, changes } = this.#parts;
    const session = this.#session;
    if (this.#shown) editor.restore(...this.#shown.clearQueue().messages.map(draftOf));
    this.#shown = session;
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    this.#subscriptions = [
      session.subscribe((event) => this.#follow(event)),
      session.settingsManager.subscribe((settings) => configuration.followSettings(settings)),
      session.onExtensionsReplaced(() => this.#resetScreen()),
      // At once, and not when the move has ended, or what extensions say of it would be wiped.
      session.sessionManager.onAppend((entry) => isMove(entry) && this.#showBranch()),
    ];
    ui.screen.status.reset();
    this.#recall(this.#resetScreen().slice(-RECALLED_ENTRIES));
    const started = session.bindExtensions(frontend);
    changes.end();
    await started;
    if (session === this.#session) configuration.showDiscovered(session);
  }

  async reload(): Promise<void> {
    const { configuration, changes } = this.#parts;
    const session = this.#session;
    configuration.forgetReported();
    await changes.run(() => session.reload());
    configuration.showDiscovered(session);
  }

  get #session(): AgentSession {
    return this.#parts.runtime.session;
  }

  /** Clears the screen for extensions that are about to start, and gives the entries that it now shows. */
  #resetScreen(): SessionEntry[] {
    this.extensionsReplaced.emit();
    const entries = this.#showBranch();
    this.#parts.configuration.showLoaded(this.#session);
    this.#parts.footer.branch.follow(this.#session.cwd);
    this.#showTitle();
    return entries;
  }

  #showBranch(): SessionEntry[] {
    const entries = this.#session.sessionManager.getBranch();
    this.#parts.transcript.showEntries(entries);
    return entries;
  }

  #follow(event: SessionEvent): void {
    const { ui, transcript, footer } = this.#parts;
    const message = event.type === "message_end" ? event.message : undefined;
    // A command of the user's own has had its card since it began.
    if (message?.role !== "bashExecution") transcript.handleEvent(event);
    ui.screen.status.handleEvent(event);
    if (message?.role === "assistant") footer.speed.record(message);
    if (event.type === "agent_settled" || message?.role === "bashExecution") footer.branch.follow(this.#session.cwd);
    if (event.type === "session_info_changed") this.#showTitle();
  }

  #recall(entries: readonly SessionEntry[]): void {
    const { editor, footer } = this.#parts;
    for (const entry of entries) {
      const message = entry.type === "message" ? entry.message : undefined;
      if (message?.role === "assistant") footer.speed.record(message);
      const prompt = message?.role === "user" ? draftOf(message) : undefined;
      if (prompt?.text && prompt.text.length <= LONGEST_RECALLED_PROMPT) editor.remember(prompt);
    }
  }

  #showTitle(): void {
    const { sessionName, cwd } = this.#session;
    this.#parts.ui.terminal.setTitle(`${APP_NAME} · ${sessionName ?? basename(cwd)}`);
  }
}

function isMove(entry: SessionEntry): boolean {
  return isLeafMarker(entry) || entry.type === "branch_summary";
}
