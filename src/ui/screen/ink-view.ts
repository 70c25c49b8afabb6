import { PassThrough, Writable } from "node:stream";
import { type Instance, render } from "ink";
import type { ReactNode } from "react";
import type { InputEvent } from "../terminal/input-event.ts";
import type { View } from "./view.ts";

export interface InkView extends View {
  update(element: ReactNode): void;
  /** Feeds Ink's own `useInput` and `usePaste`. */
  handleInput(event: InputEvent): void;
  dispose(): void;
}

/** What Ink takes for its terminal. In debug mode each write is one whole frame, unthrottled. */
class FrameSink extends Writable {
  columns = 0;
  rows = 0;
  frame: readonly string[] = [];
  readonly #onFrame: () => void;

  constructor(onFrame: () => void) {
    super({ decodeStrings: false });
    this.#onFrame = onFrame;
  }

  override _write(text: string, _encoding: string, done: () => void): void {
    // Ink also switches modes and hides the cursor through this stream; those are the screen's business.
    if (!text.startsWith("\x1b[?") && text !== this.frame.join("\n")) {
      this.frame = text === "" ? [] : text.split("\n");
      this.#onFrame();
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

/** Lays out a React element with Ink, off screen. It is mounted by the first frame, when its size is known. */
export function mountInk(initial: ReactNode, requestRender: () => void, onError?: (error: unknown) => void): InkView {
  let element = initial;
  let instance: Instance | undefined;
  let drawing = false;
  const stdin = new KeySource();
  const stdout = new FrameSink(() => drawing || requestRender());

  function mount(): Instance {
    const options = { debug: true, interactive: true, patchConsole: false, exitOnCtrlC: false };
    const mounted = render(element, { ...options, stdin, stdout, isScreenReaderEnabled: false });
    if (onError) mounted.waitUntilExit().catch(onError);
    return mounted;
  }

  return {
    render(width, maxRows) {
      if (width === stdout.columns && maxRows === stdout.rows) return stdout.frame;
      stdout.columns = width;
      stdout.rows = maxRows;
      drawing = true;
      if (instance) stdout.emit("resize");
      else instance = mount();
      drawing = false;
      return stdout.frame;
    },
    update(next) {
      element = next;
      instance?.rerender(next);
    },
    handleInput(event) {
      if (event.type !== "mouse" && stdin.listenerCount("readable") > 0) stdin.write(event.raw);
    },
    dispose() {
      instance?.unmount();
    },
  };
}
