/** Output is drawn at most this often. What the user does is drawn at once. */
const FRAME_INTERVAL_MS = 33;
/** Text that comes faster than a row in this time cannot be read, so frames slow down for it, up to a limit. */
const FLOOD_MS_PER_ROW = 3;
const MAX_FRAME_INTERVAL_MS = 160;

/** Decides when to draw. With nothing to draw it has no timer, so an idle screen costs nothing. */
export class FrameScheduler {
  private timer: Timer | undefined;
  private nextFrameAt = 0;

  constructor(private readonly draw: () => { rowsAdded: number }) {}

  request(): void {
    this.timer ??= setTimeout(() => this.tick(), Math.max(0, this.nextFrameAt - performance.now()));
  }

  /** Draws once the current input has had its effects, and does not hold back a frame that follows from them. */
  drawNow(): void {
    this.nextFrameAt = 0;
    queueMicrotask(() => {
      this.cancel();
      this.draw();
    });
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private tick(): void {
    this.timer = undefined;
    const startedAt = performance.now();
    const floodInterval = Math.min(this.draw().rowsAdded * FLOOD_MS_PER_ROW, MAX_FRAME_INTERVAL_MS);
    this.nextFrameAt = startedAt + Math.max(FRAME_INTERVAL_MS, floodInterval);
    // A view that asked for the next frame while it drew did so before that frame's time was known.
    if (this.timer) {
      this.cancel();
      this.request();
    }
  }
}
