// The two ways to start a command so that its stdout and stderr reach us as one stream.

import { closeSync } from "node:fs";
import type { Environment } from "../../platform/environment.ts";
import { tryOr } from "../../platform/errors.ts";
import { OWN_PROCESS_GROUP } from "../../platform/process-tree.ts";
import { openPipe } from "../libc.ts";

/** Ctrl+D. */
const END_OF_INPUT = "\x04";
const END_OF_INPUT_INTERVAL_MS = 500;
/** The terminal flag, which has this value on Linux and on macOS. */
const ECHO = 0x8;

export interface Launch {
  argv: string[];
  cwd: string;
  env: Environment;
  onData(data: Uint8Array): void;
  hasInput?: boolean | undefined;
}

export interface Child {
  process: Bun.Subprocess;
  /** Settles once nothing holds the output open. */
  drained: Promise<unknown>;
  /** Stops listening. Whatever the command left running in the background is not disturbed. */
  release(): void;
}

export function startInTerminal({ argv, cwd, env, onData, hasInput }: Launch): Child {
  const { promise: drained, resolve } = Promise.withResolvers<void>();
  const child = Bun.spawn(argv, {
    cwd,
    env: { ...env, TERM: "xterm-256color" },
    terminal: { cols: 120, rows: 40, data: (_, data) => onData(data), exit: () => resolve() },
  });
  const { terminal } = child;
  if (terminal) terminal.localFlags &= ~ECHO;
  // Nobody will type, so each prompt gets the end of input. One is not enough: a password prompt drops what is waiting.
  const typist = setInterval(
    () => hasInput || terminal?.closed || terminal?.write(END_OF_INPUT),
    END_OF_INPUT_INTERVAL_MS,
  );
  const release = (): void => {
    clearInterval(typist);
    terminal?.close();
  };
  return { process: child, drained, release };
}

/** Bun's own "pipes" are sockets, on which Linux fails every script that writes to /dev/stderr or /dev/stdout. */
export function startPiped({ argv, cwd, env, onData, hasInput }: Launch): Child {
  const pipe = openPipe();
  const options = { ...OWN_PROCESS_GROUP, cwd, env, stdin: hasInput ? "pipe" : "ignore" } as const;
  if (!pipe) {
    const child = Bun.spawn(argv, { ...options, stdout: "pipe", stderr: "pipe" });
    const drained = Promise.all([child.stdout, child.stderr].map((stream) => pump(stream.getReader(), onData)));
    return { process: child, drained, release: () => child.unref() };
  }
  const { readEnd, writeEnd } = pipe;
  const reader = Bun.file(readEnd).stream().getReader();
  let isOpen = true;
  const drained = pump(reader, onData).then(() => {
    isOpen = false;
    closeSync(readEnd);
  });
  const release = (): void => {
    if (!isOpen) return;
    // A background job would die of SIGPIPE at its next print, so `cat` takes over the pipe until the job ends.
    tryOr(() => Bun.spawn(["cat"], { ...OWN_PROCESS_GROUP, cwd: "/", stdio: [readEnd, "ignore", "ignore"] }).unref());
    void reader.cancel();
  };
  try {
    return { process: Bun.spawn(argv, { ...options, stdout: writeEnd, stderr: writeEnd }), drained, release };
  } finally {
    closeSync(writeEnd);
  }
}

async function pump(reader: { read(): Promise<{ value?: Uint8Array }> }, onData: Launch["onData"]): Promise<void> {
  for (let chunk = await reader.read(); chunk.value; chunk = await reader.read()) onData(chunk.value);
}
