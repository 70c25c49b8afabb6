/** Lets a fixed number of jobs run at once, in the order that they were handed in. */
export class Limiter {
  #free: number;
  readonly #waiting: (() => void)[] = [];

  constructor(slots: number) {
    this.#free = slots;
  }

  async run<T>(job: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((start) => this.#waiting.push(start));
    try {
      return await job();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }
}

/** Waits for work that cannot be cancelled, and leaves it behind with the signal's reason if that comes first. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/** Waits until all of `work` has ended, well or badly, but no longer than `timeoutMs`. Only an abort throws. */
export async function settleWithin(
  work: readonly Promise<unknown>[],
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<void> {
  const overdue = Promise.withResolvers<void>();
  const timer = setTimeout(overdue.resolve, timeoutMs);
  try {
    await abortable(Promise.race([Promise.allSettled(work), overdue.promise]), signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Waits, unless the signal ends the wait by throwing its reason. */
export async function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  const { promise: never } = Promise.withResolvers<never>();
  await settleWithin([never], milliseconds, signal);
}

/** Aborts with `signal`, or when the time is up. */
export function withTimeout(signal: AbortSignal | undefined, timeoutMs: number): AbortSignal {
  return AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]);
}
