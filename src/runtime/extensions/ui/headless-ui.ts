import type { Theme } from "../../../render/theme/theme.ts";
import type { ExtensionUI } from "../api/ui.ts";

const ignore = (): undefined => undefined;
const dismiss = async (): Promise<undefined> => undefined;

/** The UI of a mode with nobody to ask and nothing to draw on. */
export function createHeadlessUI(): ExtensionUI {
  let theme: Theme | undefined;
  return {
    select: dismiss,
    confirm: async () => false,
    input: dismiss,
    editor: dismiss,
    custom: dismiss,
    notify: ignore,
    setStatus: ignore,
    setWidget: ignore,
    setHeader: ignore,
    setFooter: ignore,
    setTitle: ignore,
    setWorkingMessage: ignore,
    setWorkingVisible: ignore,
    setWorkingIndicator: ignore,
    setHiddenThinkingLabel: ignore,
    getToolsExpanded: () => false,
    setToolsExpanded: ignore,
    requestRender: ignore,
    getEditorText: () => "",
    setEditorText: ignore,
    pasteToEditor: ignore,
    getEditorComponent: ignore,
    setEditorComponent: ignore,
    addAutocompleteProvider: ignore,
    onTerminalInput: () => ignore,
    get theme(): Theme {
      const themes = require("../../../render/theme/theme.ts") as typeof import("../../../render/theme/theme.ts");
      theme ??= new themes.Theme();
      return theme;
    },
    getAllThemes: () => [],
    getTheme: ignore,
    setTheme: () => ({ success: false, error: "Themes apply only in the terminal interface." }),
  };
}
