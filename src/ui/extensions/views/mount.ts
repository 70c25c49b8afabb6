import type { Component, View as ExtensionView, InkElement } from "../../../runtime/extensions/api/components.ts";
import { ComponentView } from "./component-view.ts";
import { ElementView } from "./element-view.ts";
import type { MountContext } from "./mount-context.ts";

export type MountedView = ComponentView | ElementView;

const NOT_A_VIEW: Component = {
  render() {
    throw new TypeError("A view must be a React element, or an object with a render(width) method.");
  },
};

export function isElement(content: unknown): content is InkElement {
  return content instanceof Object && "$$typeof" in content;
}

/** Makes either kind of extension view a part of the screen. */
export function mount(content: ExtensionView | undefined, context: MountContext): MountedView {
  if (isElement(content)) return new ElementView(content, context);
  return new ComponentView(typeof content?.render === "function" ? content : NOT_A_VIEW, context);
}

/** Shows `content` where `view` was, keeping the view, and so React's state, if it can take it. */
export function remount(
  view: MountedView | undefined,
  content: ExtensionView | undefined,
  context: MountContext,
): MountedView | undefined {
  if (view instanceof ComponentView && view.component === content) return view;
  if (view instanceof ElementView && isElement(content)) {
    view.update(content);
    return view;
  }
  view?.dispose();
  return content ? mount(content, context) : undefined;
}
