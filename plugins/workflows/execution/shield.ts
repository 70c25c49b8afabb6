import { Interruption } from "./stops.ts";

/**
 * The promise that a workflow's code is given for a call. If the run stops it never settles, so that no `catch` or
 * `finally` mistakes a pause for a failure. It may be awaited late, or not at all, without ending the process.
 */
export function shielded<T>(call: () => Promise<T>): Promise<T> {
  const callSite = new Error("Called from");
  const promise = new Promise<T>((resolve, reject) => {
    Promise.try(call).then(resolve, (error) => {
      // So that the failure can be traced to a line of the workflow's file.
      if (error instanceof Error) error.stack = `${error.stack}\n${callSite.stack}`;
      if (!(error instanceof Interruption)) reject(error);
    });
  });
  promise.catch(() => {});
  return promise;
}
