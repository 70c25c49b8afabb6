import { dlopen } from "bun:ffi";
import { closeSync } from "node:fs";

const STDOUT = 1;
const STDERR = 2;
const SYMBOLS = {
  dup: { args: ["i32"], returns: "i32" },
  dup2: { args: ["i32", "i32"], returns: "i32" },
} as const;

/**
 * Points the stdout descriptor at stderr until it is disposed of. The programs that a workflow starts, as with `Bun.$`,
 * write straight to that descriptor, and would spoil the JSON that a script reads from it. Not on Windows.
 */
export function divertStdout(): Disposable | undefined {
  if (process.platform === "win32") return undefined;
  const { dup, dup2 } = dlopen(process.platform === "darwin" ? "libSystem.B.dylib" : "libc.so.6", SYMBOLS).symbols;
  const original = dup(STDOUT);
  dup2(STDERR, STDOUT);
  return {
    [Symbol.dispose]() {
      dup2(original, STDOUT);
      closeSync(original);
    },
  };
}
