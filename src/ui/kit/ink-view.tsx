import { PassThrough, Writable } from "node:stream";
import { type Instance, render } from "ink";
import type { ReactNode } from "react";
import type { InkElement } from "../../runtime/extensions/api/components.ts";
import type { MountContext } from "../extensions/views/mount-context.ts";
import type { View } from "../screen/view.ts";
import type { InputEvent, MouseEvent } from "../terminal/input-event.ts";
import { type Host, HostContext, INPUT_ORDER } from "./host.ts";

const INK_OPTIONS = {
  debug: true,
  interactive: true,
  patchConsole: false,
  exitOnCtrlC: false,
  isScreenReaderEnabled: false,
};
/** A box's new size may change its content, and so another box's size. */
const MAX_LAYOUT_PASSES = 4;

/** What Ink takes for its terminal. In debug mode each write is one whole frame, unthrottled. */
class FrameSink extends Writable {
  columns = 0;
  rows = 0;
  frame: readonly string[] = [];
  #text = "";

  constructor() {
    super({ decodeStrings: false });
  }

  override _write(text: string, _encoding: string, done: () => void): void {
    // Ink also switches modes and hides the cursor through this stream; those are the screen's business.
    if (!text.startsWith("\x1b[?") && text !== this.#text) {
      this.#text = text;
      this.frame = text === "" ? [] : text.split("\n");
      this.emit("frame");
    }
    done();
  }
}

class KeySource extends PassThrough {
  readonly isTTY = true;
  setRawMode(): void {}
  ref(): void {}
  unref(): void {}
}

/** Lays out a React element with Ink, off screen. It is mounted by the first frame or key. */
export class InkView implements View {
  readonly #stdin = new KeySource();
  readonly #stdout = new FrameSink();
  #element: ReactNode;
  #host: Host;
  #instance: Instance | undefined;
  /** The size and theme of the last frame. A change of either draws every component again. */
  #layout = "";
  #drawing = false;
  #disposed = false;

  constructor(element: ReactNode | InkElement, context: MountContext) {
    const { columns: width, rows: height } = context.terminal;
    this.#element = element as ReactNode;
    this.#host = { ...context, width, height, handlers: new Set(), measurers: new Set() };
    this.#stdout.on("frame", () => this.#drawing || context.changed());
  }

  update(element: ReactNode | InkElement): void {
    this.#element = element as ReactNode;
    if (this.#instance) this.#commit();
  }

  render(width: number, height: number): readonly string[] {
    this.#drawing = true;
    const layout = `${width} ${height} ${this.#host.theme.revision}`;
    if (layout !== this.#layout) {
      this.#layout = layout;
      this.#host = { ...this.#host, width, height };
      this.#commit();
      this.#stdout.emit("resize");
    }
    this.#settle();
    this.#drawing = false;
    return this.#stdout.frame;
  }

  /** What no kit component takes goes to Ink's own `useInput` and `usePaste`. */
  handleInput(event: InputEvent): void {
    if (event.type === "mouse" || this.#dispatch(event)) return;
    if (this.#stdin.listenerCount("readable") > 0) this.#stdin.write(event.raw);
  }

  point(event: MouseEvent): boolean {
    return this.#dispatch(event);
  }

  dispose(): void {
    this.#disposed = true;
    this.#instance?.unmount();
  }

  /** React's updates are flushed after each event, so that keys which arrive together each see the last one's effect. */
  #dispatch(event: InputEvent): boolean {
    if (!this.#instance) this.render(this.#host.width, this.#host.height);
    const handlers = [...this.#host.handlers];
    if (!INPUT_ORDER.some((turn) => handlers.some(({ rank, handle }) => rank === turn && handle(event)))) return false;
    this.#commit();
    this.#settle();
    return true;
  }

  #settle(): void {
    for (let pass = 0; pass < MAX_LAYOUT_PASSES; pass++) {
      if (![...this.#host.measurers].map((measure) => measure()).includes(true)) return;
      this.#commit();
    }
  }

  #commit(): void {
    if (this.#disposed) return;
    const tree = <HostContext value={this.#host}>{this.#element}</HostContext>;
    this.#stdout.columns = this.#host.width;
    this.#stdout.rows = this.#host.height;
    if (this.#instance) {
      this.#instance.rerender(tree);
    } else {
      this.#instance = render(tree, { ...INK_OPTIONS, stdin: this.#stdin, stdout: this.#stdout });
      this.#instance.waitUntilExit().catch(this.#host.failed);
    }
  }
}
