// What start-up may have to ask before there is a session.

import { abbreviateHome } from "../../platform/paths.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import { truncate } from "../../render/text/width.ts";
import type { TrustPrompt } from "../../runtime/config/trust.ts";
import { describeExtensionError, type Frontend } from "../../runtime/extensions/frontend.ts";
import { createHeadlessUI } from "../../runtime/extensions/ui/headless-ui.ts";
import type { SessionStore } from "../../runtime/session/session-store.ts";
import { INDENT } from "../widgets/rows.ts";
import { questionsOn } from "./extension-ui.ts";
import type { Notices } from "./notices.ts";
import type { TerminalUI } from "./terminal-ui.ts";

export interface StartupPrompts {
  askTrust: TrustPrompt;
  /** Gives a session's file. */
  pickSession(store: SessionStore): Promise<string | undefined>;
  chooseForMissingCwd(missingCwd: string): Promise<"continue" | "fork" | undefined>;
  /** Says what start-up or a reload is busy with; undefined once it is done. */
  showProgress(step: string | undefined): void;
  /** For extensions that have a say in trust. */
  trustFrontend: Frontend;
}

export function startupPrompts(ui: TerminalUI, notices: Notices): StartupPrompts {
  const never = new AbortController().signal;
  return {
    askTrust: (cwd, gated) => ui.ask(import("../dialogs/trust-prompt.ts"), ({ askTrust }) => askTrust(ui, cwd, gated)),
    async pickSession(store) {
      const { pickSession } = await import("../dialogs/sessions/sessions-dialog.tsx");
      return (await pickSession(ui, { store }))?.path;
    },
    chooseForMissingCwd: (missingCwd) =>
      ui.ask(import("../dialogs/choice.tsx"), ({ choose }) =>
        choose<"continue" | "fork">(ui, {
          title: "The session's folder no longer exists",
          text: `It was started in ${sanitizeLine(abbreviateHome(missingCwd))}.`,
          choices: [
            { label: "Continue it in this folder", value: "continue" },
            { label: "Copy it to a new session in this folder", value: "fork" },
          ],
        }),
      ),
    showProgress(step) {
      const row = INDENT + ui.theme.fg("muted", sanitizeLine(step ?? ""));
      ui.dock.setWidget("start-up progress", step ? { render: (width) => [truncate(row, width)] } : undefined);
    },
    trustFrontend: {
      mode: "tui",
      ui: {
        ...createHeadlessUI(),
        ...questionsOn(ui, () => never),
        theme: ui.theme,
        notify: (message, type = "info") => notices.add(type, message),
      },
      onError: (error) => notices.add("error", describeExtensionError(error)),
    },
  };
}
