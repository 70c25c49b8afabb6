import { writeSync } from "node:fs";
import { Emitter } from "../../platform/emitter.ts";
import { errorCode } from "../../platform/errors.ts";
import { type Appearance, appearanceOf } from "../../render/theme/color.ts";
import { drainInput } from "./drain.ts";
import type { InputEvent, Report } from "./input-event.ts";
import { InputReader } from "./input-reader.ts";
import { ENTER_MODES, LEAVE_MODES, QUERY_BACKGROUND, QUERY_FEATURES, reportKeyReleases } from "./modes.ts";
import { notificationSequence, progressSequence, titleSequence } from "./notifications.ts";

const STDOUT = 1;
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
/** What was typed before raw mode began is waiting to be read, so it comes at once. */
const TYPE_AHEAD_MS = 250;

/** The user's terminal: its modes, its input, and the only way to write to it. */
export class Terminal {
  readonly input = new Emitter<InputEvent>();
  /** The size changed, or another program has drawn: all must be painted afresh. */
  readonly invalidated = new Emitter<void>();
  /** The events of one read have all been handled. */
  readonly inputHandled = new Emitter<void>();
  readonly appearanceChanged = new Emitter<Appearance>();
  /** The window was closed or the connection dropped. */
  readonly lost = new Emitter<void>();

  /** These are learnt from the terminal's reports, and unknown until then. */
  focused: boolean | undefined;
  kittyKeyboard = false;
  cellSize = { width: 9, height: 18 };

  #state: "stopped" | "running" | "lost" = "stopped";
  #startedAt: number | undefined;
  #title: string | undefined;
  #busy = false;
  #releaseHandler: ((sequence: string) => void) | undefined;
  readonly #reader = new InputReader({
    input: (events) => this.#deliver(events),
    report: (report) => this.#learn(report),
  });

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  get isRunning(): boolean {
    return this.#state === "running";
  }

  start(): void {
    if (this.#state !== "stopped") return;
    this.#state = "running";
    this.#startedAt = performance.now();
    process.prependListener("exit", this.stop);
    process.stdout.on("resize", this.#onResize);
    process.stdin.setRawMode(true);
    process.stdin.on("data", this.#onData).on("end", this.#onLost).on("error", this.#onLost).resume();
    this.write(ENTER_MODES + QUERY_BACKGROUND + QUERY_FEATURES);
    if (this.#title !== undefined) this.setTitle(this.#title);
    this.invalidated.emit();
  }

  /** Leaves the terminal as it was found. */
  readonly stop = (): void => {
    if (!this.isRunning) return;
    // Reports are turned off while the mode is still raw, or the shell would echo those on their way.
    this.write((this.#busy ? progressSequence(false) : "") + LEAVE_MODES);
    this.#busy = false;
    this.#reader.dispose();
    process.off("exit", this.stop);
    process.stdout.off("resize", this.#onResize);
    process.stdin.off("data", this.#onData).off("end", this.#onLost).pause();
    // The write may have found the terminal gone.
    if (!this.isRunning) return;
    this.#state = "stopped";
    drainInput((text) => this.write(text));
    process.stdin.setRawMode(false).off("error", this.#onLost);
  };

  /** Asks a terminal that can to say when keys go up, as a game needs, until the returned function is called. */
  onKeyRelease(handler: (sequence: string) => void): () => void {
    const listen = (next: typeof handler | undefined): void => {
      this.#releaseHandler = next;
      if (this.kittyKeyboard && this.isRunning) this.write(reportKeyReleases(next !== undefined));
    };
    listen(handler);
    return () => this.#releaseHandler === handler && listen(undefined);
  }

  /** Writes at once and in full, so that nothing is left in a buffer when the process ends. */
  write(text: string): void {
    let bytes = Buffer.from(text);
    while (bytes.length > 0 && this.#state !== "lost") {
      try {
        bytes = bytes.subarray(writeSync(STDOUT, bytes));
      } catch (error) {
        if (errorCode(error) === "EAGAIN") Bun.sleepSync(1);
        else this.#onLost();
      }
    }
  }

  /** Gives the terminal to another program until `use` is done. */
  async lend<T>(use: () => Promise<T> | T): Promise<T> {
    this.stop();
    try {
      return await use();
    } finally {
      this.start();
    }
  }

  /** Stops our process group as Ctrl+Z would, and returns when the shell has continued it. */
  suspend(): void {
    if (process.platform === "win32") return;
    this.stop();
    process.kill(0, "SIGTSTP");
    this.start();
    // A job in the background is not told when the window changes size.
    process.kill(process.pid, "SIGWINCH");
  }

  setTitle(title: string): void {
    this.#title = title;
    if (this.isRunning) this.write(titleSequence(title));
  }

  setProgress(busy: boolean): void {
    if (busy === this.#busy || !this.isRunning) return;
    this.#busy = busy;
    this.write(progressSequence(busy));
  }

  /** Calls a user who is looking elsewhere. */
  notify(message: string): void {
    if (this.focused !== true && this.isRunning) this.write(notificationSequence(message));
  }

  readonly #onData = (bytes: Buffer): void => {
    // Until raw mode began, the terminal turned Enter into a line feed.
    const typedAhead = this.#startedAt !== undefined && performance.now() - this.#startedAt < TYPE_AHEAD_MS;
    this.#startedAt = undefined;
    this.#reader.read(typedAhead ? bytes.map((byte) => (byte === LINE_FEED ? CARRIAGE_RETURN : byte)) : bytes);
  };

  readonly #onResize = (): void => this.invalidated.emit();

  readonly #onLost = (): void => {
    if (this.#state === "lost") return;
    this.#state = "lost";
    process.stdin.pause();
    this.lost.emit();
  };

  #deliver(events: InputEvent[]): void {
    for (const event of events) this.input.emit(event);
    this.inputHandled.emit();
  }

  #learn(report: Report): void {
    switch (report.type) {
      case "focus":
        this.focused = report.focused;
        break;
      case "kittyKeyboard":
        this.kittyKeyboard = true;
        break;
      case "keyRelease":
        this.#releaseHandler?.(report.sequence);
        break;
      case "cellSize":
        this.cellSize = { width: report.width, height: report.height };
        break;
      case "colorSchemeChanged":
        this.write(QUERY_BACKGROUND);
        break;
      case "background":
        this.appearanceChanged.emit(appearanceOf(report));
        break;
    }
  }
}
