import { Theme } from "../../render/theme/theme.ts";
import type { ThemeManager } from "../../render/theme/theme-manager.ts";
import type { ExtensionUI } from "../../runtime/extensions/api/ui.ts";

export type ThemeCalls = Pick<ExtensionUI, "theme" | "getAllThemes" | "getTheme" | "setTheme">;

/** A theme that an extension chooses lasts for this run, and is not saved. */
export function themeCalls(theme: Theme, picker: ThemeManager): ThemeCalls {
  return {
    theme,
    getAllThemes: () => picker.names().map((name) => ({ name, path: picker.pathOf(name) })),
    getTheme(name) {
      const palette = picker.find(name);
      return palette && new Theme(palette, theme.getColorMode());
    },
    setTheme(chosen) {
      const name = typeof chosen === "string" ? chosen : chosen.name;
      if (!name.split("/").every((part) => picker.find(part))) {
        return { success: false, error: `There is no theme "${name}". Choose one of ${picker.names().join(", ")}.` };
      }
      picker.select(name);
      return { success: true };
    },
  };
}
