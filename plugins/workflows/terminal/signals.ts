import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Answers each request to stop with the next of `responses`, and the one after the last by exiting. */
export function onStopRequests(...responses: (() => unknown)[]): void {
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      const respond = responses.shift();
      if (respond) respond();
      else process.exit(128 + constants.signals[signal]);
    });
  }
}
