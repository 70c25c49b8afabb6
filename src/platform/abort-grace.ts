// Tools and extensions are asked to stop by a signal. One that takes no notice must not hold up the user's abort.

/** How long aborted work has to say what it got done. */
const ABORT_GRACE_MS = 3_000;

/** What `work` gives, or undefined if it has still not ended a little while after an abort. */
export async function withAbortGrace<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result | undefined> {
  const abandoned = Promise.withResolvers<undefined>();
  let timer: Timer | undefined;
  const startGrace = (): void => {
    timer = setTimeout(abandoned.resolve, ABORT_GRACE_MS);
  };
  if (signal.aborted) startGrace();
  else signal.addEventListener("abort", startGrace);
  try {
    return await Promise.race([work, abandoned.promise]);
  } finally {
    signal.removeEventListener("abort", startGrace);
    clearTimeout(timer);
  }
}
