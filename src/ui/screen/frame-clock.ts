/** Output is drawn at most this often. What the user does is drawn at once. */
const FRAME_INTERVAL_MS = 33;

/** Decides when to draw. With nothing to draw it has no timer, so an idle screen costs nothing. */
export class FrameClock {
  readonly #draw: () => void;
  #timer: Timer | undefined;
  #nextFrameAt = 0;

  constructor(draw: () => void) {
    this.#draw = draw;
  }

  request(): void {
    this.#timer ??= setTimeout(
      () => {
        this.#nextFrameAt = performance.now() + FRAME_INTERVAL_MS;
        this.#run();
      },
      Math.max(0, this.#nextFrameAt - performance.now()),
    );
  }

  /** Draws once the current input has had its effects, and does not hold back a frame that follows from them. */
  hurry(): void {
    this.#nextFrameAt = 0;
    queueMicrotask(() => this.#run());
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #run(): void {
    this.cancel();
    this.#draw();
  }
}
