// pi's widgets and helpers take no theme or key bindings: they read global ones. This is the only such state.

import type * as PiTui from "@earendil-works/pi-tui";
import { Theme } from "../../render/theme/theme.ts";
import type { Keybindings as ExtensionKeybindings } from "../../runtime/extensions/api/components.ts";
import { isActionId } from "../keys/actions.ts";
import { Keybindings } from "../keys/keybindings.ts";
import { keyOf } from "../terminal/input-parser.ts";

let current: { theme: Theme; keys: Keybindings } | undefined;
let library: typeof PiTui | undefined;

export function setGlobals(theme: Theme, keys: Keybindings): void {
  current = { theme, keys };
}

/** The interface's theme and bindings; the defaults where there is no interface. */
export function globals(): { theme: Theme; keys: Keybindings } {
  current ??= { theme: new Theme(), keys: new Keybindings() };
  return current;
}

/** The bindings in force, as extensions ask about them: by raw sequence. */
export const extensionKeybindings: ExtensionKeybindings = {
  matches: (data, action) => extensionKeybindings.getKeys(action).includes(keyOf(data) ?? ""),
  getKeys: (action) => (isActionId(action) ? [...globals().keys.keysOf(action)] : []),
};

/** Makes pi-tui's widgets follow our bindings. To be called when an extension first imports the library. */
export function adoptPiTui(piTui: typeof PiTui): void {
  if (library) return;
  library = piTui;
  piTui.setKeybindings(Object.assign(new piTui.KeybindingsManager(piTui.TUI_KEYBINDINGS), extensionKeybindings));
  // Image sequences in a row would be stripped; told that there is no support, it draws a caption.
  piTui.setCapabilityOverrides({ images: null });
}

/** The library reads some legacy sequences differently once the terminal is known to speak Kitty's protocol. */
export function announceKittyKeyboard(active: boolean): void {
  library?.setKittyProtocolActive(active);
}
