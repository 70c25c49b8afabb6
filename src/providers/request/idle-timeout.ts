import { RequestError } from "./errors.ts";

/** The most that a timer can be set to. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Aborts when an answer has made no progress for too long. Pings are not progress, so the socket cannot tell. */
export class IdleTimeout {
  readonly #controller = new AbortController();
  readonly #limitMs: number;
  #timer: Timer | undefined;
  /** Undefined while it is we who keep the stream waiting. */
  #waitingSince: number | undefined = performance.now();

  /** 0 sets no limit. */
  constructor(limitMs: number) {
    this.#limitMs = limitMs;
    if (limitMs > 0) this.#check();
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  pause(): void {
    this.#waitingSince = undefined;
  }

  restart(): void {
    this.#waitingSince = performance.now();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  // One timer that looks at the clock is much cheaper than a new timer for each chunk.
  #check(): void {
    const now = performance.now();
    const remaining = (this.#waitingSince ?? now) + this.#limitMs - now;
    if (remaining > 0) {
      this.#timer = setTimeout(() => this.#check(), Math.min(remaining, LONGEST_TIMER_MS));
      return;
    }
    const message = `The model sent nothing for ${this.#limitMs / 1_000} s. If it is just slow, raise httpIdleTimeoutMs in settings.json.`;
    this.#controller.abort(new RequestError({ kind: "transient" }, message));
  }
}
