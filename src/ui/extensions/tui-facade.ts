import type { Component, OverlayHandle, OverlayOptions, Tui } from "../../runtime/extensions/api/components.ts";
import type { TerminalInputHandler } from "../../runtime/extensions/api/ui.ts";
import type { Dock } from "../dock/dock.ts";
import type { Screen } from "../screen/screen.ts";
import type { View } from "../screen/view.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { ComponentView } from "./views/component-view.ts";
import type { MountContext } from "./views/mount-context.ts";

export interface FacadeHost extends MountContext {
  screen: Screen;
  terminal: Terminal;
  dock: Dock;
}

/** The `tui` that factories are given. */
export function createTui(
  host: FacadeHost,
  editorComponent: () => Component | undefined,
  addInputListener: (listener: TerminalInputHandler) => () => void,
): Tui {
  const { screen, terminal, dock } = host;
  const { overlays } = screen;
  // pi's `tui` has these too, and published extensions use them.
  const undocumented = {
    mode: "fullscreen",
    addInputListener,
    hideOverlay: () => overlays.close(1),
    hasOverlay: () => overlays.isShowing,
  };
  return {
    ...undocumented,
    terminal,
    requestRender: (force) => (force === true ? screen.repaint() : screen.requestRender()),
    showOverlay: (component, options = {}) => float(host, new ComponentView(component, host), component, () => options),
    setFocus: (component) => overlays.focus(component),
    getFocusedComponent: () =>
      (overlays.focused || dock.dialog ? overlays.focused?.component : editorComponent()) ?? null,
    stop: () => terminal.stop(),
    start: () => terminal.start(),
  };
}

/** Shows an overlay whose options, which are an extension's code, may throw. */
export function float(
  { screen, terminal, dock, failed }: FacadeHost,
  view: View,
  component: Component | undefined,
  options: () => OverlayOptions,
): OverlayHandle {
  const dialogBelow = dock.dialog;
  let broken = false;
  return screen.overlays.show(view, component, () => {
    try {
      const chosen = broken ? {} : options();
      // A dialog that opens later needs the keys, so the overlay steps aside for it.
      const covered = dock.dialog !== undefined && dock.dialog !== dialogBelow && !chosen.nonCapturing;
      const visible = !covered && (chosen.visible?.(terminal.columns, terminal.rows) ?? true);
      return { ...chosen, visible: () => visible };
    } catch (error) {
      broken = true;
      failed(error);
      return {};
    }
  });
}
