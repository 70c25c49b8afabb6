import { createContext, isValidElement, type ReactNode, use, useSyncExternalStore } from "react";
import type { Theme } from "../../../render/theme/theme.ts";
import type { InkElement } from "../../../runtime/extensions/api/components.ts";
import { type InkView, mountInk } from "../../screen/ink-view.ts";
import { ambient } from "../ambient.ts";
import type { MountContext } from "./mount-context.ts";

const ThemeContext = createContext<Theme | undefined>(undefined);

/** The live theme. The component is drawn again when it changes. */
export function useTheme(): Theme {
  const theme = use(ThemeContext) ?? ambient().theme;
  useSyncExternalStore(
    (onChange) => theme.changed.subscribe(onChange),
    () => theme.revision,
  );
  return theme;
}

export interface MountedElement {
  view: InkView;
  update(element: InkElement): void;
}

export function mountElement(element: InkElement, { theme, changed, failed }: MountContext): MountedElement {
  const themed = (child: InkElement): ReactNode => (
    <ThemeContext value={theme}>{isValidElement(child) ? child : null}</ThemeContext>
  );
  const view = mountInk(themed(element), changed, failed);
  return { view, update: (next) => view.update(themed(next)) };
}
