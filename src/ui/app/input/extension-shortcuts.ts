import type { Diagnostic } from "../../../platform/errors.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import type { ExtensionShortcut } from "../../../runtime/extensions/registry.ts";
import { ACTIONS, type ActionId } from "../../keys/actions.ts";
import type { Keybindings } from "../../keys/keybindings.ts";
import { normalizeChord } from "../../keys/keybindings-file.ts";
import type { ViewContext } from "../../widgets/view-context.ts";

/** An extension may take any key but theirs. */
const CORE_ACTIONS: readonly ActionId[] = [
  "app.interrupt",
  "app.clear",
  "app.exit",
  "app.suspend",
  "app.palette",
  "app.model.select",
  "app.model.cycleForward",
  "app.model.cycleBackward",
  "app.thinking.cycle",
  "app.thinking.toggle",
  "app.tools.expand",
  "app.editor.external",
  "app.message.followUp",
  "tui.input.submit",
];

/** The shortcuts that are in force, with their keys spelled as input is. Of two on one key, the later wins. */
export function usableShortcuts({ session, ui }: { session: AgentSession; ui: ViewContext }): ExtensionShortcut[] {
  const usable = session.extensionHost.registry.shortcuts.filter(({ key }) => conflictOf(key, ui.keys) === undefined);
  const spelled = usable.map((shortcut) => ({ ...shortcut, key: normalizeChord(shortcut.key) ?? shortcut.key }));
  return [...new Map(spelled.map((shortcut) => [shortcut.key, shortcut])).values()];
}

export function refusedShortcuts(shortcuts: readonly ExtensionShortcut[], keys: Keybindings): Diagnostic[] {
  return shortcuts.flatMap(({ key, extensionPath: path }): Diagnostic[] => {
    const conflict = conflictOf(key, keys);
    return conflict ? [{ type: "warning", path, message: `the shortcut "${key}" is disabled: ${conflict}.` }] : [];
  });
}

function conflictOf(written: string, keys: Keybindings): string | undefined {
  const key = normalizeChord(written);
  if (key === undefined) return 'it is not a key. Write it like "ctrl+alt+p"';
  const holder = keys.find(key, CORE_ACTIONS) ?? keys.chordsAfter(key, CORE_ACTIONS)[0]?.id;
  return holder && `the key belongs to "${ACTIONS[holder].description}". Choose another, or rebind ${holder}`;
}
