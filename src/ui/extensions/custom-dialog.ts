import type { DialogFactory, View as ExtensionView, OverlayOptions } from "../../runtime/extensions/api/components.ts";
import type { CustomDialogOptions } from "../../runtime/extensions/api/ui.ts";
import type { Dock } from "../dock/dock.ts";
import type { View } from "../screen/view.ts";
import { extensionKeybindings } from "./globals.ts";
import type { TuiFacade } from "./tui-facade.ts";
import { ElementView } from "./views/element-view.ts";
import { isElement, mount } from "./views/mount.ts";
import type { MountContext } from "./views/mount-context.ts";
import { ScrollView } from "./views/scroll-view.ts";

/** A component may ignore every key. This many Ctrl+C in a row close it all the same. */
const PRESSES_TO_FORCE = 3;

interface CustomDialogHost {
  tui: TuiFacade;
  dock: Pick<Dock, "present">;
  context: MountContext;
  /** Holds the keys back until `work` is done. */
  hold(work: Promise<void>): Promise<void>;
  /** Aborted when the extensions are unloaded. */
  signal: AbortSignal;
}

/** `ctx.ui.custom`. A view that throws is closed, and gives undefined. */
export function showCustomDialog<Result>(
  host: CustomDialogHost,
  factory: DialogFactory<Result>,
  options: CustomDialogOptions = {},
): Promise<Result | undefined> {
  const { tui, dock, context } = host;
  const { fullscreen, timeout } = options;
  const signal = AbortSignal.any([host.signal, options.signal ?? []].flat());
  if (signal.aborted) return Promise.resolve(undefined);
  const deadline = timeout ? Date.now() + timeout : undefined;
  const { promise, resolve, reject } = Promise.withResolvers<Result | undefined>();
  let close: (() => void) | undefined;
  let finished = false;

  const dismiss = (): void => done(undefined);
  const timer = timeout ? setTimeout(dismiss, timeout) : undefined;
  function done(result: Result | undefined): void {
    if (finished) return;
    finished = true;
    signal.removeEventListener("abort", dismiss);
    clearTimeout(timer);
    close?.();
    resolve(result);
  }
  function failed(error: unknown): void {
    context.failed(error);
    queueMicrotask(dismiss);
  }

  async function show(content: ExtensionView): Promise<void> {
    const mounted = mount(content, { ...context, failed, dialog: { close: dismiss, deadline, fullscreen } });
    if (mounted instanceof ElementView) await host.hold(mounted.ready);
    if (finished) {
      mounted.dispose();
    } else if (options.overlay) {
      const component = isElement(content) ? undefined : content;
      const handle = tui.float(escapable(mounted, dismiss), component, placement(options, content));
      close = handle.hide;
      options.onHandle?.(handle);
    } else {
      close = dock.present(Object.assign(new ScrollView(escapable(mounted, dismiss), context.theme), { fullscreen }));
    }
  }

  signal.addEventListener("abort", dismiss);
  Promise.try(factory, tui, context.theme, extensionKeybindings, done)
    .then(show)
    .catch((error: unknown) => {
      reject(error);
      dismiss();
    });
  return promise;
}

/** Without options, a component's own `width` counts. */
function placement({ overlayOptions }: CustomDialogOptions, content: ExtensionView): () => OverlayOptions {
  if (typeof overlayOptions === "function") return overlayOptions;
  const ownWidth =
    content instanceof Object && "width" in content && typeof content.width === "number"
      ? { width: content.width }
      : {};
  return () => overlayOptions ?? ownWidth;
}

function escapable(view: View, dismiss: () => void): View {
  let presses = 0;
  return {
    render: (width, maxRows) => view.render(width, maxRows),
    point: (event) => view.point?.(event) ?? false,
    setFocused: (focused) => view.setFocused?.(focused),
    dispose: () => view.dispose?.(),
    handleInput(event) {
      presses = event.type === "key" && event.key === "ctrl+c" ? presses + 1 : 0;
      if (presses >= PRESSES_TO_FORCE) dismiss();
      else view.handleInput?.(event);
    },
  };
}
