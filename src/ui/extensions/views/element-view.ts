import { sanitizeStyledRow } from "../../../render/sanitize.ts";
import type { InkElement } from "../../../runtime/extensions/api/components.ts";
import type { InkView } from "../../kit/ink-view.tsx";
import type { View } from "../../screen/view.ts";
import type { InputEvent, MouseEvent } from "../../terminal/input-event.ts";
import type { MountContext } from "./mount-context.ts";

/** Hosts a React element. It is empty for the moment that Ink takes to load. */
export class ElementView implements View {
  readonly ready: Promise<void>;
  private mounted: InkView | undefined;
  /** It was removed, or it threw. */
  private ended = false;

  constructor(
    private element: InkElement,
    context: MountContext,
  ) {
    const failed = (error: unknown): void => {
      this.dispose();
      context.failed(error);
      context.changed();
    };
    this.ready = import("../../kit/ink-view.tsx").then(({ InkView }) => {
      if (this.ended) return;
      this.mounted = new InkView(this.element, { ...context, failed });
      context.changed();
    }, failed);
  }

  update(element: InkElement): void {
    this.element = element;
    this.mounted?.update(element);
  }

  render(width: number, maxRows: number): readonly string[] {
    return this.mounted?.render(width, maxRows).map(sanitizeStyledRow) ?? [];
  }

  handleInput(event: InputEvent): void {
    this.mounted?.handleInput(event);
  }

  point(event: MouseEvent): boolean {
    return this.mounted?.point(event) ?? false;
  }

  dispose(): void {
    this.ended = true;
    this.mounted?.dispose();
    this.mounted = undefined;
  }
}
