/** Output is drawn at most this often. What the user does is drawn at once. */
const FRAME_INTERVAL_MS = 33;
/** Text that adds this many rows in a frame is too fast to read, and gains nothing from a full frame rate. */
const FLOOD_ROWS = 10;
const FLOOD_INTERVAL_MS = 100;

/** Decides when to draw. With nothing to draw it has no timer, so an idle screen costs nothing. */
export class FrameClock {
  readonly #draw: () => { rowsAdded: number };
  #timer: Timer | undefined;
  #nextFrameAt = 0;

  constructor(draw: () => { rowsAdded: number }) {
    this.#draw = draw;
  }

  request(): void {
    this.#timer ??= setTimeout(() => this.#tick(), Math.max(0, this.#nextFrameAt - performance.now()));
  }

  /** Draws once the current input has had its effects, and does not hold back a frame that follows from them. */
  hurry(): void {
    this.#nextFrameAt = 0;
    queueMicrotask(() => {
      this.cancel();
      this.#draw();
    });
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #tick(): void {
    this.#timer = undefined;
    this.#nextFrameAt = performance.now() + FRAME_INTERVAL_MS;
    if (this.#draw().rowsAdded >= FLOOD_ROWS) this.#nextFrameAt = performance.now() + FLOOD_INTERVAL_MS;
  }
}
