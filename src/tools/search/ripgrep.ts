import { childEnvironment } from "../../platform/environment.ts";
import { messageOf, UserError } from "../../platform/errors.ts";
import { trackProcessTree } from "../../platform/process-tree.ts";
import { rgPath } from "./ripgrep-path.ts";

/** Below it, the search was whole. Above it, ripgrep crashed or could not load. */
const ERROR_STATUS = 2;
const UNREADABLE = /^rg: (.*?): (?:.*: )?([^:]*) \(os error \d+\)$/gm;

export interface RipgrepPlace {
  cwd: string;
  signal?: AbortSignal | undefined;
}

export interface RipgrepRun extends RipgrepPlace {
  separator: "\n" | "\0";
  /** Text to search, in place of files. */
  input?: string;
  onUnreadable?(path: string, cause: string): void;
}

/** Streams ripgrep's output in batches of records. Leaving the loop, or the signal, ends the process quietly. */
export async function* ripgrep(args: string[], run: RipgrepRun): AsyncGenerator<string[]> {
  const child = start(["--no-config", "--no-ignore-messages", ...args], run);
  const untrack = trackProcessTree(child.pid);
  const complaint = child.stderr.text();
  try {
    const decoder = new TextDecoder();
    let pending = "";
    for await (const chunk of child.stdout) {
      const records = decoder.decode(chunk, { stream: true }).split(run.separator);
      records[0] = pending + records[0];
      pending = records.pop() ?? "";
      yield records;
    }
    const status = await child.exited;
    if (status < ERROR_STATUS || run.signal?.aborted) return;
    const problem = (await complaint).trim();
    if (status !== ERROR_STATUS) {
      const ending = child.signalCode ?? `exit code ${status}`;
      throw new UserError(
        `ripgrep failed (${problem || ending}), so nothing is known of the matches. Use bash instead.`,
      );
    }
    for (const [, path = "", cause = ""] of problem.matchAll(UNREADABLE)) run.onUnreadable?.(path, cause.toLowerCase());
    const other = problem.replace(UNREADABLE, "").trim();
    if (other && !other.includes("No files were searched")) throw explained(other);
  } finally {
    child.kill();
    untrack();
  }
}

export async function ripgrepRecords(args: string[], run: RipgrepRun): Promise<string[]> {
  return (await Array.fromAsync(ripgrep(args, run))).flat();
}

function explained(complaint: string): UserError {
  const regexFault = /^error: (.*)/m.exec(complaint)?.[1];
  if (!regexFault) return new UserError(complaint.replace(/^rg: /, ""));
  return new UserError(
    `The pattern is not a valid regex: ${regexFault}. To match ( [ { . * + or ? itself, put a backslash before it.`,
  );
}

function start(args: string[], { cwd, signal, input }: RipgrepRun): Bun.Subprocess<"ignore" | Blob, "pipe", "pipe"> {
  const failures: string[] = [];
  // The embedded program is unpacked into the temporary directory, which may be missing or forbid execution.
  for (const program of [rgPath, "rg"]) {
    try {
      const stdin = input === undefined ? "ignore" : new Blob([input]);
      const options = { cwd, signal, env: childEnvironment(), windowsHide: true };
      return Bun.spawn([program, ...args], { ...options, stdin, stdout: "pipe", stderr: "pipe" });
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  throw new UserError(
    `ripgrep could not start in ${cwd} (${failures[0]}). ` +
      "Set TMPDIR to a writable directory that allows programs to run, or install rg.",
  );
}
