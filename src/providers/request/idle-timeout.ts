import { RequestError } from "./errors.ts";

const DEFAULT_LIMIT_MS = 300_000;
/** The most that a timer can be set to. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** A model may reason for a long time behind keepalives, but a stuck server sends them for ever. */
const KEEPALIVE_FACTOR = 6;

/** Aborts when a server has been silent for too long, or has sent only keepalives for much longer. */
export class IdleTimeout {
  private timer: Timer | undefined;
  /** Undefined while it is we who keep the stream waiting. */
  private contentAt: number | undefined = performance.now();
  private heardAt = performance.now();

  /** 0 sets no limit. */
  constructor(
    private readonly controller: AbortController,
    private readonly limitMs = DEFAULT_LIMIT_MS,
  ) {
    if (limitMs > 0) this.check();
  }

  /** The server has sent something, though perhaps no content. */
  readonly heard = (): void => {
    this.heardAt = performance.now();
  };

  pause(): void {
    this.contentAt = undefined;
  }

  restart(): void {
    this.contentAt = this.heardAt = performance.now();
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  // One timer that looks at the clock is much cheaper than a new timer for each chunk.
  private check(): void {
    const now = performance.now();
    const silentUntil = (this.contentAt === undefined ? now : this.heardAt) + this.limitMs;
    const emptyUntil = (this.contentAt ?? now) + this.limitMs * KEEPALIVE_FACTOR;
    const remaining = Math.min(silentUntil, emptyUntil) - now;
    if (remaining > 0) {
      this.timer = setTimeout(() => this.check(), Math.min(remaining, LONGEST_TIMER_MS));
      return;
    }
    const [what, ms] =
      silentUntil <= now ? ["nothing", this.limitMs] : ["nothing but keepalives", this.limitMs * KEEPALIVE_FACTOR];
    const message = `The model sent ${what} for ${ms / 1_000} s. If it is just slow, raise httpIdleTimeoutMs in settings.json.`;
    this.controller.abort(new RequestError({ kind: "transient" }, message));
  }
}
