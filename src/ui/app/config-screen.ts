import { join } from "node:path";
import type { Settings } from "../../runtime/config/settings.ts";
import { type Boards, editResources } from "../dialogs/resources-dialog.tsx";
import { Exits } from "./exits.ts";
import { Stage } from "./stage.ts";

/** `atomic config`: one dialog, on a stage with no session. Resolves with the exit code. */
export async function runConfigScreen(boards: Boards, settings: Settings, agentDir: string): Promise<number> {
  const stage = new Stage(settings);
  const exits = new Exits(stage);
  stage.keys.load(join(agentDir, "keybindings.json"));
  stage.open();
  try {
    return await Promise.race([editResources(stage, boards).then(() => 0), exits.code]);
  } finally {
    stage.screen.close();
  }
}
