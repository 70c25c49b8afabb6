import type { Theme } from "../../render/theme/theme.ts";
import type { Settings } from "../../runtime/config/settings.ts";
import type { Keybindings } from "../keys/keybindings.ts";

/** What every part of the screen is drawn with. */
export interface ViewContext {
  readonly theme: Theme;
  readonly keys: Keybindings;
  readonly settings: () => Settings;
  readonly requestRender: () => void;
}
