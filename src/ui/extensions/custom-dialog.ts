import type { DialogFactory, View as ExtensionView, OverlayOptions } from "../../runtime/extensions/api/components.ts";
import type { CustomDialogOptions } from "../../runtime/extensions/api/ui.ts";
import type { Dock } from "../dock/dock.ts";
import type { View } from "../screen/view.ts";
import { extensionKeybindings } from "./ambient.ts";
import type { TuiFacade } from "./tui-facade.ts";
import { isElement, mount } from "./views/mount.ts";
import type { MountContext } from "./views/mount-context.ts";
import { TallView } from "./views/tall-view.ts";

/** A component may ignore every key. This many Ctrl+C in a row close it all the same. */
const PRESSES_TO_FORCE = 3;

interface CustomDialogHost {
  tui: TuiFacade;
  dock: Pick<Dock, "present">;
  context: MountContext;
  /** Aborted when the extensions are unloaded. */
  signal: AbortSignal;
}

/** `ctx.ui.custom`. A view that throws is closed, and gives undefined. */
export function showCustomDialog<Result>(
  host: CustomDialogHost,
  factory: DialogFactory<Result>,
  options: CustomDialogOptions = {},
): Promise<Result | undefined> {
  const { tui, dock, context, signal } = host;
  const { promise, resolve, reject } = Promise.withResolvers<Result | undefined>();
  let close: (() => void) | undefined;
  let finished = false;

  const dismiss = (): void => done(undefined);
  function done(result: Result | undefined): void {
    if (finished) return;
    finished = true;
    signal.removeEventListener("abort", dismiss);
    close?.();
    resolve(result);
  }
  function failed(error: unknown): void {
    context.failed(error);
    queueMicrotask(dismiss);
  }

  function show(content: ExtensionView): void {
    const mounted = mount(content, { ...context, failed });
    if (finished) {
      mounted.dispose();
    } else if (options.overlay) {
      const component = isElement(content) ? undefined : content;
      const handle = tui.float(escapable(mounted, dismiss), component, placement(options, content));
      close = handle.hide;
      options.onHandle?.(handle);
    } else {
      close = dock.present(new TallView(escapable(mounted, dismiss), context.theme));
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
    setFocused: (focused) => view.setFocused?.(focused),
    dispose: () => view.dispose?.(),
    handleInput(event) {
      presses = event.type === "key" && event.key === "ctrl+c" ? presses + 1 : 0;
      if (presses >= PRESSES_TO_FORCE) dismiss();
      else view.handleInput?.(event);
    },
  };
}
