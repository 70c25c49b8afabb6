import type { Component, OverlayHandle, OverlayOptions, Tui } from "../../runtime/extensions/api/components.ts";
import type { TerminalInputHandler } from "../../runtime/extensions/api/ui.ts";
import type { Dock } from "../dock/dock.ts";
import type { Overlay } from "../screen/overlays.ts";
import type { Screen } from "../screen/screen.ts";
import type { View } from "../screen/view.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { ComponentView } from "./views/component-view.ts";
import type { MountContext } from "./views/mount-context.ts";

export interface FacadeHost {
  screen: Screen;
  terminal: Terminal;
  dock: Pick<Dock, "dialog">;
  /** The view that has the keys when no overlay or dialog does. */
  editorComponent(): Component | undefined;
  onTerminalInput(handler: TerminalInputHandler): () => void;
  context: MountContext;
}

/** The `tui` that factories are given, and the overlays that were opened through it. */
export class TuiFacade implements Tui {
  readonly mode = "fullscreen";
  readonly terminal: Terminal;
  readonly #host: FacadeHost;
  /** Oldest first, each with the component that it shows. */
  readonly #overlays = new Map<Overlay, { component: Component | undefined; handle: OverlayHandle }>();

  constructor(host: FacadeHost) {
    this.#host = host;
    this.terminal = host.terminal;
  }

  readonly requestRender = (force?: boolean): void => {
    if (force === true) this.#host.screen.repaint();
    else this.#host.screen.requestRender();
  };

  showOverlay(component: Component, options?: OverlayOptions): OverlayHandle {
    return this.float(new ComponentView(component, this.#host.context), component, () => options ?? {});
  }

  float(view: View, component: Component | undefined, options: () => OverlayOptions): OverlayHandle {
    const { screen, dock, context } = this.#host;
    const dialogBelow = dock.dialog;
    let broken = false;
    const guarded = (): OverlayOptions => {
      try {
        const chosen = broken ? {} : options();
        // A dialog that opens later needs the keys, so the overlay steps aside for it.
        const covered = dock.dialog !== undefined && dock.dialog !== dialogBelow && !chosen.nonCapturing;
        const visible = !covered && (chosen.visible?.(this.terminal.columns, this.terminal.rows) ?? true);
        return { ...chosen, visible: () => visible };
      } catch (error) {
        broken = true;
        context.failed(error);
        return {};
      }
    };
    const overlay = screen.overlays.show(view, guarded);
    const handle: OverlayHandle = {
      ...overlay,
      hide: () => {
        if (!this.#overlays.delete(overlay)) return;
        overlay.hide();
        view.dispose?.();
      },
      unfocus: (to) => {
        overlay.unfocus();
        if (to) this.setFocus(to.target);
      },
    };
    this.#overlays.set(overlay, { component, handle });
    return handle;
  }

  hideOverlay(): void {
    [...this.#overlays.values()].at(-1)?.handle.hide();
  }

  hideAllOverlays(): void {
    for (const { handle } of [...this.#overlays.values()]) handle.hide();
  }

  hasOverlay(): boolean {
    return this.#host.screen.overlays.isShowing;
  }

  /** An overlay's component takes the keys; anything else gives them back to the dock. */
  setFocus(component: Component | null): void {
    const target = this.#overlays.values().find((shown) => shown.component === component);
    if (target) target.handle.focus();
    else for (const overlay of this.#overlays.keys()) overlay.unfocus();
  }

  getFocusedComponent(): Component | null {
    const focused = this.#overlays.values().find(({ handle }) => handle.isFocused());
    if (focused) return focused.component ?? null;
    return this.#host.dock.dialog ? null : (this.#host.editorComponent() ?? null);
  }

  addInputListener(listener: TerminalInputHandler): () => void {
    return this.#host.onTerminalInput(listener);
  }

  stop(): void {
    this.terminal.stop();
  }

  start(): void {
    this.terminal.start();
  }
}
