// The process's own edges: what it tells the user on stderr, and how it ends.

import { fstatSync, writeSync } from "node:fs";
import { type Diagnostic, describeDiagnostic, errorCode, messageOf, tryOr, UserError } from "../platform/errors.ts";
import { getAgentDir } from "../platform/paths.ts";
import { APP_NAME } from "../platform/product.ts";
import { sanitize } from "../render/sanitize.ts";

export const STDIN = 0;
export const STDOUT = 1;
const STDERR = 2;
const DEBUG_HINT = "Set ATOMIC_DEBUG=1 to see where it came from.";

/** A pipe or a file is told apart without loading `node:tty`. */
export function isTerminal(descriptor: number): boolean {
  return fstatSync(descriptor).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(descriptor);
}

/** Messages quote files and servers, so they are cleaned like any other text that is not ours. */
export function tellUser(text: string): void {
  try {
    writeSync(STDERR, `${sanitize(text)}\n`);
  } catch {
    // There is nowhere left to say that stderr is closed.
  }
}

export function reportDiagnostic(diagnostic: Diagnostic): void {
  tellUser(`${APP_NAME}: ${diagnostic.type}: ${describeDiagnostic(diagnostic)}`);
}

/** Returns the exit code. Only a fault of our own, and only with ATOMIC_DEBUG, shows a stack. */
export function reportFailure(error: unknown): number {
  const expected = error instanceof UserError || errorCode(error) !== undefined;
  if (expected) tellUser(`${APP_NAME}: ${messageOf(error)}`);
  else if (process.env.ATOMIC_DEBUG && error instanceof Error) tellUser(masked(error.stack ?? error.message));
  else tellUser(`${APP_NAME}: unexpected error: ${masked(messageOf(error))}\n${DEBUG_HINT}`);
  return 1;
}

/** Such a message is pasted into bug reports, and may quote anything. */
function masked(text: string): string {
  const { SecretMasker } = require("../platform/secrets/masker.ts") as typeof import("../platform/secrets/masker.ts");
  return tryOr(() => new SecretMasker({ cwd: process.cwd(), agentDir: getAgentDir() }).maskOutput(text), text);
}

/** Resolves once a pipe has taken what was written to `process.stdout`. Merely reading that property costs 9 ms. */
export async function flushStdout(): Promise<void> {
  if (process.stdout.writableLength > 0) await new Promise((resolve) => process.stdout.write("", resolve));
}

/** Puts the `httpProxy` setting in force, for us and our children, unless the environment names a proxy already. */
export function applyProxy(proxy: string | undefined): void {
  if (!proxy) return;
  process.env.HTTP_PROXY ??= proxy;
  process.env.HTTPS_PROXY ??= proxy;
}
