import type { Settings } from "../../runtime/config/settings.ts";
import { type Boards, editResources } from "../dialogs/resources-dialog.tsx";
import { ExitHandler } from "./exit-handler.ts";
import { TerminalUI } from "./terminal-ui.ts";

/** `atomic config`: one dialog, with no session. Resolves with the exit code. */
export async function runConfigScreen(boards: Boards, settings: Settings, agentDir: string): Promise<number> {
  const ui = new TerminalUI(settings);
  const exitHandler = new ExitHandler(ui);
  ui.open(agentDir);
  try {
    return await Promise.race([editResources(ui, boards).then(() => 0), exitHandler.code]);
  } finally {
    ui.screen.close();
  }
}
