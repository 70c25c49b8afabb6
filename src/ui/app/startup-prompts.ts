// What start-up may have to ask before there is a session.

import { abbreviateHome } from "../../platform/paths.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import { truncate } from "../../render/text/width.ts";
import type { TrustPrompt } from "../../runtime/config/trust.ts";
import { describeExtensionError, type Frontend } from "../../runtime/extensions/frontend.ts";
import { createHeadlessUI } from "../../runtime/extensions/ui/headless-ui.ts";
import type { SessionStore } from "../../runtime/session/session-store.ts";
import { INDENT } from "../widgets/rows.ts";
import type { Notices } from "./notices.ts";
import { questionsOn } from "./questions.ts";
import type { TerminalUI } from "./terminal-ui.ts";

const MISSING_FOLDER = {
  title: "The session's folder no longer exists",
  choices: [
    { label: "Continue it in this folder", value: "continue" },
    { label: "Copy it to a new session in this folder", value: "fork" },
  ],
} as const;

export interface StartupPrompts {
  askTrust: TrustPrompt;
  /** Gives a session's file. */
  pickSession(store: SessionStore): Promise<string>;
  chooseForMissingCwd(missingCwd: string): Promise<"continue" | "fork">;
  /** Says what start-up or a reload is busy with; undefined once it is done. */
  showProgress(step: string | undefined): void;
  /** For extensions that have a say in trust. */
  trustFrontend: Frontend;
}

/** If the user backs out of choosing a session, `quit` is called, and start-up goes no further. */
export function startupPrompts(ui: TerminalUI, notices: Notices, quit: () => void): StartupPrompts {
  async function orQuit<Answer>(asking: Promise<Answer | undefined>): Promise<Answer> {
    const answer = await asking;
    if (answer !== undefined) return answer;
    quit();
    // It never settles, so that nothing more is started while the process ends.
    return new Promise(() => {});
  }
  return {
    askTrust: (cwd, gated) => ui.ask(import("../dialogs/trust-prompt.ts"), ({ askTrust }) => askTrust(ui, cwd, gated)),
    pickSession: async (store) =>
      orQuit((await import("../dialogs/sessions/sessions-dialog.tsx")).pickSession(ui, { store })),
    chooseForMissingCwd(missingCwd) {
      const text = `It was started in ${sanitizeLine(abbreviateHome(missingCwd))}.`;
      return orQuit(ui.ask(import("../dialogs/choice.tsx"), ({ choose }) => choose(ui, { ...MISSING_FOLDER, text })));
    },
    showProgress(step) {
      const row = INDENT + ui.theme.fg("muted", sanitizeLine(step ?? ""));
      ui.dock.setWidget("start-up progress", step ? { render: (width) => [truncate(row, width)] } : undefined);
    },
    trustFrontend: {
      mode: "tui",
      ui: {
        ...createHeadlessUI(),
        ...questionsOn(ui),
        theme: ui.theme,
        notify: (message, type = "info") => notices.add(type, message),
      },
      onError: (error) => notices.add("error", describeExtensionError(error)),
    },
  };
}
