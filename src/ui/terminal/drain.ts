import { closeSync, constants, openSync, readSync } from "node:fs";
import { errorCode, tryOr } from "../../platform/errors.ts";

/** Every terminal answers this, and does so after all that it sent before. */
const QUERY_ATTRIBUTES = "\x1b[c";
const ATTRIBUTES = /\x1b\[\?[\d;]*c/;
const LONGEST_ANSWER = 128;
const TIMEOUT_MS = 500;

/** Reads and drops the mouse reports and answers that are still on their way, which the shell would take for typing. */
export function drainInput(write: (text: string) => void): void {
  const terminal = tryOr(() => openSync("/dev/tty", constants.O_RDONLY | constants.O_NONBLOCK));
  // Windows has no such file, nor has a process that its terminal does not control.
  if (terminal === undefined) return;
  write(QUERY_ATTRIBUTES);
  const deadline = performance.now() + TIMEOUT_MS;
  const buffer = Buffer.alloc(4096);
  let recent = "";
  while (!ATTRIBUTES.test(recent) && performance.now() < deadline) {
    try {
      const length = readSync(terminal, buffer);
      if (length === 0) break;
      recent = recent.slice(-LONGEST_ANSWER) + buffer.toString("latin1", 0, length);
    } catch (error) {
      if (errorCode(error) !== "EAGAIN") break;
      Bun.sleepSync(1);
    }
  }
  closeSync(terminal);
}
