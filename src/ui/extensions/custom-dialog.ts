import type { DialogFactory, OverlayOptions, Tui } from "../../runtime/extensions/api/components.ts";
import type { CustomDialogOptions } from "../../runtime/extensions/api/ui.ts";
import { extensionKeybindings } from "./globals.ts";
import { type FacadeHost, float } from "./tui-facade.ts";
import { ComponentView } from "./views/component-view.ts";
import { DialogView } from "./views/dialog-view.ts";
import { ElementView } from "./views/element-view.ts";
import { mount } from "./views/mount.ts";

interface CustomDialogHost extends FacadeHost {
  /** Holds the keys back until `work` is done. */
  input: { hold(work: Promise<void>): Promise<void> };
}

/** `ctx.ui.custom`. A view that throws is closed, and gives undefined. */
export async function showCustomDialog<Result>(
  host: CustomDialogHost,
  tui: Tui,
  factory: DialogFactory<Result>,
  options: CustomDialogOptions & { signal: AbortSignal },
): Promise<Result | undefined> {
  const { fullscreen, timeout, signal, overlay } = options;
  if (signal.aborted) return undefined;
  const deadline = timeout ? Date.now() + timeout : undefined;
  const { promise, resolve, reject } = Promise.withResolvers<Result | undefined>();
  const shown = new DisposableStack();
  const done = (result: Result | undefined): void => {
    resolve(result);
    shown.dispose();
  };
  const close = (): void => done(undefined);
  const failed = (error: unknown): void => {
    host.failed(error);
    queueMicrotask(close);
  };

  async function show(): Promise<void> {
    const content = await factory(tui, host.theme, extensionKeybindings, done);
    const mounted = mount(content, { ...host, failed, dialog: { close, deadline, fullscreen } });
    if (mounted instanceof ElementView) await host.input.hold(mounted.ready);
    if (shown.disposed) return mounted.dispose();
    const view = new DialogView(mounted, host.theme, close, options);
    if (!overlay) return shown.defer(host.dock.present(view));
    const component = mounted instanceof ComponentView ? mounted.component : undefined;
    const handle = float(host, view, component, placement(options, component));
    shown.defer(handle.hide);
    options.onHandle?.(handle);
  }

  signal.addEventListener("abort", close);
  shown.defer(() => signal.removeEventListener("abort", close));
  if (timeout) shown.use(setTimeout(close, timeout));
  show().catch((error: unknown) => {
    reject(error);
    close();
  });
  return promise;
}

/** Without options, a component's own `width` counts. */
function placement({ overlayOptions }: CustomDialogOptions, component: object = {}): () => OverlayOptions {
  if (typeof overlayOptions === "function") return overlayOptions;
  const own = "width" in component && typeof component.width === "number" ? { width: component.width } : {};
  return () => overlayOptions ?? own;
}
