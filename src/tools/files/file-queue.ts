import { realPathOf } from "./file-path.ts";

/** The last piece of work queued for each real path. It is shared by every session of the process, as the files are. */
const queues = new Map<string, Promise<unknown>>();

/** Runs `work` after all earlier work on any of these files. All the queues are joined at once, so none can deadlock. */
export async function withFilesLocked<T>(paths: readonly string[], work: () => T | Promise<T>): Promise<T> {
  const keys = paths.map(realPathOf);
  const earlier = keys.map((key) => queues.get(key));
  const { promise: turn, resolve: release } = Promise.withResolvers<void>();
  for (const key of keys) queues.set(key, turn);
  try {
    await Promise.all(earlier);
    return await work();
  } finally {
    release();
    for (const key of keys) if (queues.get(key) === turn) queues.delete(key);
  }
}

/** Runs `work` when no other tool, built in or not, is changing the file. */
export function withFileMutationQueue<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  return withFilesLocked([path], work);
}
