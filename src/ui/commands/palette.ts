import type { Command } from "../../runtime/extensions/commands.ts";
import type { App } from "../app/app.ts";
import { usableShortcuts } from "../app/input/extension-shortcuts.ts";
import { type PickerItem, pick } from "../dialogs/choice.tsx";
import { ACTIONS, type ActionId, APP_ACTIONS, BROWSE_ACTIONS } from "../keys/actions.ts";
import { formatKey } from "../keys/keybindings.ts";
import { ACTION_COMMANDS } from "./builtin-commands.ts";

/** These mean something only as a key. */
const LEFT_OUT: readonly ActionId[] = ["app.palette", "app.interrupt", "app.clear"];

/** Every command and action in one list, each with its key. The draft in the editor is left as it is. */
export async function openPalette(app: App, runAction: (id: ActionId) => void): Promise<void> {
  const { ui, session } = app;
  const keysOf = (id: ActionId | undefined): string => (id ? ui.keys.keysOf(id).map(formatKey).join(", ") : "");
  const { commands } = session.extensionHost;
  const actions = [...APP_ACTIONS, ...BROWSE_ACTIONS].filter(
    (id) => !LEFT_OUT.includes(id) && !commands.some((command) => actionOf(command) === id),
  );
  const items: PickerItem<() => unknown>[] = [
    ...commands.map((command) => ({
      label: `/${command.name}`,
      detail: command.description,
      aside: keysOf(actionOf(command)),
      value: () => start(app, command),
    })),
    ...actions.map((id) => ({
      label: ACTIONS[id].description,
      keywords: "",
      aside: keysOf(id),
      value: () => runAction(id),
    })),
    ...usableShortcuts(app).map((shortcut) => ({
      label: shortcut.description ?? shortcut.extensionPath,
      keywords: "",
      aside: formatKey(shortcut.key),
      value: shortcut.run,
    })),
  ];
  await (await pick(ui, { title: "Commands", items }))?.();
}

function actionOf({ name, source }: Command): ActionId | undefined {
  const own = source === "builtin" && name.replace("builtin:", "");
  return own === "quit" ? "app.exit" : APP_ACTIONS.find((id) => Reflect.get(ACTION_COMMANDS, id) === own);
}

/** What needs more words is put before the draft, for the user to finish. */
async function start(app: App, { name, argumentHint, run }: Command): Promise<void> {
  const { editor } = app.editor;
  if (run && !argumentHint?.startsWith("<")) await run("");
  else editor.setText(`/${name} ${editor.getText()}`);
}
