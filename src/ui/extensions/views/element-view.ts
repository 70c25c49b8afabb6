import { sanitizeStyledRow } from "../../../render/sanitize.ts";
import type { InkElement } from "../../../runtime/extensions/api/components.ts";
import type { View } from "../../screen/view.ts";
import type { InputEvent } from "../../terminal/input-event.ts";
import type { MountContext } from "./mount-context.ts";
import type { MountedElement } from "./react-host.tsx";

/** Hosts a React element. It is empty for the moment that Ink takes to load. */
export class ElementView implements View {
  #element: InkElement;
  #mounted: MountedElement | undefined;
  /** It was removed, or it threw. */
  #ended = false;

  constructor(element: InkElement, context: MountContext) {
    this.#element = element;
    const failed = (error: unknown): void => {
      this.dispose();
      context.failed(error);
      context.changed();
    };
    import("./react-host.tsx").then(({ mountElement }) => {
      if (this.#ended) return;
      this.#mounted = mountElement(this.#element, { ...context, failed });
      context.changed();
    }, failed);
  }

  update(element: InkElement): void {
    this.#element = element;
    this.#mounted?.update(element);
  }

  render(width: number, maxRows: number): readonly string[] {
    return this.#mounted?.view.render(width, maxRows).map(sanitizeStyledRow) ?? [];
  }

  handleInput(event: InputEvent): void {
    this.#mounted?.view.handleInput(event);
  }

  dispose(): void {
    this.#ended = true;
    this.#mounted?.view.dispose();
    this.#mounted = undefined;
  }
}
