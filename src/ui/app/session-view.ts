// Keeps the screen true to the current session: through its events, a move in its tree, a reload, or its replacement.

import { basename, join } from "node:path";
import { Emitter, type Unsubscribe } from "../../platform/emitter.ts";
import { type Diagnostic, describeDiagnostic } from "../../platform/errors.ts";
import { APP_NAME } from "../../platform/product.ts";
import { textOf } from "../../providers/messages.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { SessionEvent } from "../../runtime/agent/events.ts";
import type { AgentSessionRuntime } from "../../runtime/agent/session-runtime.ts";
import type { Settings } from "../../runtime/config/settings.ts";
import type { Frontend } from "../../runtime/extensions/hosted-session.ts";
import type { Resources } from "../../runtime/resources/resource-loader.ts";
import { isLeafMarker, type SessionEntry } from "../../runtime/session/entries.ts";
import { hiddenCommands } from "../commands/builtin-commands.ts";
import type { FooterState } from "../dock/footer-state.ts";
import type { EditorSlot } from "../editor/editor-slot.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { refusedShortcuts } from "./extension-shortcuts.ts";
import { headerFor } from "./header.ts";
import type { Stage } from "./stage.ts";

/** How far back a resumed session fills the editor's history and the footer's speed. */
const RECALLED_ENTRIES = 1_000;
/** A longer prompt was a paste or a skill, and would bury the others. */
const LONGEST_RECALLED_PROMPT = 2_000;

export interface SessionViewParts {
  stage: Stage;
  transcript: Transcript;
  editor: EditorSlot;
  footer: FooterState;
  runtime: AgentSessionRuntime;
  verbose: boolean;
}

export class SessionView {
  /** The extensions are about to start afresh, so what the old ones showed must go. */
  readonly extensionsReplaced = new Emitter<void>();
  readonly #parts: SessionViewParts;
  #subscriptions: Unsubscribe[] = [];
  #settings: Settings | undefined;
  #resources: Resources | undefined;
  #themeIsMissing = false;
  /** What the transcript has been told of, so that a problem is not repeated at each new session. */
  readonly #reported = new Set<string>();
  #change: PromiseWithResolvers<void> | undefined;

  constructor(parts: SessionViewParts) {
    this.#parts = parts;
  }

  /** Set while the session is being replaced or reloaded, when a prompt would go to the one that is ending. */
  get changing(): Promise<void> | undefined {
    return this.#change?.promise;
  }

  /** Runs something that may replace the session. */
  async change<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#change ??= Promise.withResolvers();
    try {
      return await work();
    } finally {
      this.#endChange();
    }
  }

  /** Shows the runtime's current session, and starts its extensions. */
  async bind(frontend: Frontend): Promise<void> {
    const session = this.#session;
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    this.#subscriptions = [
      session.subscribe((event) => this.#follow(event)),
      session.settingsManager.subscribe((settings) => this.#applySettings(settings)),
      session.onExtensionsReplaced(() => this.#startAfresh()),
      // At once, and not when the move has ended, or what extensions say of it would be wiped.
      session.sessionManager.onAppend((entry) => isMove(entry) && this.#showBranch()),
    ];
    this.#parts.stage.screen.status.reset();
    this.#recall(this.#startAfresh().slice(-RECALLED_ENTRIES));
    const started = session.bindExtensions(frontend);
    this.#endChange();
    await started;
    if (session === this.#session) this.#showDiscovered();
  }

  async reload(): Promise<void> {
    this.#reported.clear();
    this.#session.modelRuntime.reload();
    await this.change(() => this.#session.reload());
    this.#showDiscovered();
  }

  report(diagnostics: readonly (Diagnostic | undefined)[]): void {
    for (const diagnostic of diagnostics) {
      const text = diagnostic && sanitize(describeDiagnostic(diagnostic));
      if (!diagnostic || !text || this.#reported.has(text)) continue;
      this.#reported.add(text);
      this.#parts.transcript.notice(diagnostic.type, text);
    }
  }

  get #session(): AgentSession {
    return this.#parts.runtime.session;
  }

  #endChange(): void {
    this.#change?.resolve();
    this.#change = undefined;
  }

  /** Clears the screen for extensions that are about to start, and gives the entries that it now shows. */
  #startAfresh(): SessionEntry[] {
    const { stage } = this.#parts;
    this.extensionsReplaced.emit();
    const entries = this.#showBranch();
    this.#showResources();
    this.#themeIsMissing = stage.themes.select(stage.settings().theme) !== undefined;
    this.#applySettings(stage.settings());
    return entries;
  }

  /** Once they have started, extensions may have added resources, the chosen theme among them. */
  #showDiscovered(): void {
    const { stage } = this.#parts;
    if (this.#session.resourceLoader.current !== this.#resources) this.#showResources();
    if (this.#themeIsMissing) this.report([stage.themes.select(stage.settings().theme)]);
  }

  #showBranch(): SessionEntry[] {
    const entries = this.#session.sessionManager.getBranch();
    this.#parts.transcript.showEntries(entries);
    return entries;
  }

  #follow(event: SessionEvent): void {
    const { stage, transcript, footer } = this.#parts;
    const message = event.type === "message_end" ? event.message : undefined;
    // A command of the user's own has had its card since it began.
    if (message?.role !== "bashExecution") transcript.handleEvent(event);
    stage.screen.status.handleEvent(event);
    if (message?.role === "assistant") footer.speed.record(message);
    if (event.type === "agent_settled" || message?.role === "bashExecution") footer.branch.follow(this.#session.cwd);
    if (event.type === "session_info_changed") this.#showTitle();
  }

  #recall(entries: readonly SessionEntry[]): void {
    const { editor, footer } = this.#parts;
    for (const entry of entries) {
      const message = entry.type === "message" ? entry.message : undefined;
      if (message?.role === "assistant") footer.speed.record(message);
      const prompt = message?.role === "user" ? textOf(message.content) : "";
      if (prompt !== "" && prompt.length <= LONGEST_RECALLED_PROMPT) editor.addToHistory(prompt);
    }
  }

  #showResources(): void {
    const { stage, transcript, footer, verbose } = this.#parts;
    const session = this.#session;
    this.#resources = session.resourceLoader.current;
    const themePaths = this.#resources.themePaths.map(({ path }) => path);
    this.report([
      ...session.diagnostics,
      ...stage.keys.load(join(session.agentDir, "keybindings.json")),
      ...stage.themes.setPaths(themePaths),
      ...hiddenCommands(session),
      ...refusedShortcuts(session.extensionHost.registry.shortcuts, stage.keys),
    ]);
    transcript.setHeader(headerFor(session, stage, verbose));
    footer.branch.follow(session.cwd);
    this.#showTitle();
  }

  /** Only what has changed is applied, so that a theme or a fold chosen for this run outlasts an unrelated save. */
  #applySettings(settings: Settings): void {
    const { stage, transcript } = this.#parts;
    const before = this.#settings;
    this.#settings = settings;
    if (before && settings.theme !== before.theme) this.report([stage.themes.select(settings.theme)]);
    if (settings.hideThinkingBlock !== before?.hideThinkingBlock)
      transcript.thinkingHidden = settings.hideThinkingBlock;
    stage.requestRender();
  }

  #showTitle(): void {
    const { sessionName, cwd } = this.#session;
    this.#parts.stage.terminal.setTitle(`${APP_NAME} · ${sessionName ?? basename(cwd)}`);
  }
}

function isMove(entry: SessionEntry): boolean {
  return isLeafMarker(entry) || entry.type === "branch_summary";
}
