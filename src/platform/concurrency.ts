/** How long aborted work has to say what it got done. */
const ABORT_GRACE_MS = 3_000;

/** Lets a fixed number of jobs run at once, in the order that they were handed in. */
export class Limiter {
  private readonly waiting: (() => void)[] = [];

  constructor(private free: number) {}

  async run<T>(job: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((start) => this.waiting.push(start));
    try {
      return await job();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.free++;
    }
  }
}

/** Calls `listener` on an abort, or at once if there has been one, until it is disposed of. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): Disposable {
  if (signal?.aborted) listener();
  signal?.addEventListener("abort", listener);
  return { [Symbol.dispose]: () => signal?.removeEventListener("abort", listener) };
}

/** Waits for work that cannot be cancelled, and leaves it behind with the signal's reason if that comes first. */
export async function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  using _listener = onAbort(signal, () => reject(signal?.reason));
  work.then(resolve, reject);
  return await promise;
}

/** What `work` gives, or undefined if it takes no notice of an abort for a while. It must not hold up the user. */
export async function withAbortGrace<T>(work: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  const { promise, resolve, reject } = Promise.withResolvers<T | undefined>();
  using _listener = onAbort(signal, () => settleWithin([work], ABORT_GRACE_MS).then(() => resolve(undefined)));
  work.then(resolve, reject);
  return await promise;
}

/** Waits until all of `work` has ended, well or badly, but no longer than `timeoutMs`. Only an abort throws. */
export async function settleWithin(
  work: readonly Promise<unknown>[],
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<void> {
  const overdue = Promise.withResolvers<void>();
  using _timer = setTimeout(overdue.resolve, timeoutMs);
  await abortable(Promise.race([Promise.allSettled(work), overdue.promise]), signal);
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
