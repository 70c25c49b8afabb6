// Applies what a session has loaded to the screen (keys, themes, the header) and reports what is wrong with it.

import { join } from "node:path";
import { type Diagnostic, describeDiagnostic } from "../../platform/errors.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { Settings } from "../../runtime/config/settings.ts";
import type { Resources } from "../../runtime/resources/resource-loader.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { headerFor } from "./header.ts";
import { refusedShortcuts } from "./input/extension-shortcuts.ts";
import type { TerminalUI } from "./terminal-ui.ts";

export class ConfigurationView {
  /** So that a problem is not repeated at each new session. */
  private readonly reported = new Set<string>();
  private settings: Settings | undefined;
  private resources: Resources | undefined;
  private themeIsMissing = false;

  constructor(
    private readonly ui: TerminalUI,
    private readonly transcript: Transcript,
    private readonly verbose: boolean,
  ) {}

  /** Before the session's extensions start. */
  showLoaded(session: AgentSession): void {
    const { values } = session.settingsManager;
    this.showResources(session);
    this.themeIsMissing = this.ui.themes.select(values.theme) !== undefined;
    this.transcript.thinkingHidden = values.hideThinkingBlock;
    this.settings = values;
  }

  /** After they have started, and perhaps added resources, the chosen theme among them. */
  showDiscovered(session: AgentSession): void {
    if (session.resourceLoader.current !== this.resources) this.showResources(session);
    if (this.themeIsMissing) this.selectTheme(session.settingsManager.values.theme);
  }

  /** Only what has changed is applied, so that a theme or a fold chosen for this run outlasts an unrelated save. */
  followSettings(settings: Settings): void {
    const { theme, hideThinkingBlock } = settings;
    if (theme !== this.settings?.theme) this.selectTheme(theme);
    if (hideThinkingBlock !== this.settings?.hideThinkingBlock) this.transcript.thinkingHidden = hideThinkingBlock;
    this.settings = settings;
    this.ui.requestRender();
  }

  report(diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of diagnostics) {
      const text = sanitize(describeDiagnostic(diagnostic));
      if (!this.reported.has(text)) this.transcript.notice(diagnostic.type, text);
      this.reported.add(text);
    }
  }

  /** After a reload, the user wants to hear whether a problem is still there. */
  forgetReported(): void {
    this.reported.clear();
  }

  private selectTheme(name: string): void {
    const problem = this.ui.themes.select(name);
    if (problem) this.report([problem]);
  }

  private showResources(session: AgentSession): void {
    const { keys, themes } = this.ui;
    this.resources = session.resourceLoader.current;
    this.report([
      ...session.diagnostics,
      ...keys.load(join(session.agentDir, "keybindings.json")),
      ...themes.setPaths(this.resources.themePaths.map(({ path }) => path)),
      ...refusedShortcuts(session.extensionHost.registry.shortcuts, keys),
    ]);
    this.transcript.setHeader(headerFor(session, this.ui, this.verbose));
  }
}
