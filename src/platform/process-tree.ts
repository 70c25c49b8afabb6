// Children that must not outlive us. Spawn one with `...OWN_PROCESS_GROUP`, then hand its id to `trackProcessTree`.

import { readdirSync, readFileSync } from "node:fs";
import { onAbort } from "./concurrency.ts";
import { tryOr } from "./errors.ts";

/**
 * Spawn options. On POSIX the child leads a new session: its tree can be signalled as one, and it cannot open the
 * user's terminal to ask for a password. On Windows `detached` would open a console window instead.
 */
export const OWN_PROCESS_GROUP = { detached: process.platform !== "win32", windowsHide: true } as const;

/**
 * No exit handler runs when we are killed outright. This shell keeps the latest list of children that it was sent,
 * and ends their groups and sessions when its input closes.
 */
const WATCHDOG = `while read -r line; do pids=$line; done
for pid in $pids; do kill -s KILL -- "-$pid" || kill -s KILL "$pid"; pkill -KILL -s "$pid"; done`;

const tracked = new Set<number>();
let watchdog: Bun.FileSink | undefined;

/** Kills the process and its descendants when we exit or are killed. Call the returned function once it has ended. */
export function trackProcessTree(pid: number): () => void {
  if (tracked.size === 0) process.on("exit", killTrackedTrees);
  tracked.add(pid);
  tellWatchdog();
  return () => {
    if (!tracked.delete(pid)) return;
    if (tracked.size === 0) process.off("exit", killTrackedTrees);
    tellWatchdog();
  };
}

/** Waits for a child, and kills its tree on an abort, after `timeoutMs` or when we exit. Gives why it did, if it did. */
export async function supervise(
  child: Bun.Subprocess,
  signal?: AbortSignal,
  timeoutMs?: number,
): Promise<"aborted" | "timeout" | undefined> {
  let killed: "aborted" | "timeout" | undefined;
  const kill = (reason: typeof killed): void => {
    killed ??= reason;
    killProcessTree(child.pid);
  };
  using _listener = onAbort(signal, () => kill("aborted"));
  using _timer = timeoutMs ? setTimeout(kill, timeoutMs, "timeout") : undefined;
  await child.exited.finally(trackProcessTree(child.pid));
  return killed;
}

/** Call this before the first long-lived child is spawned, so that it is not unwatched while the watchdog starts. */
export function prepareWatchdog(): void {
  if (!watchdog) tellWatchdog();
}

function tellWatchdog(): void {
  if (process.platform === "win32") return;
  Promise.try(async () => {
    watchdog ??= startWatchdog();
    await Promise.all([watchdog.write(`${[...tracked].join(" ")}\n`), watchdog.flush()]);
  }).catch(() => {
    // Somebody has ended it. The next child starts another.
    watchdog = undefined;
  });
}

function startWatchdog(): Bun.FileSink {
  const options = { ...OWN_PROCESS_GROUP, cwd: "/", env: { PATH: process.env.PATH } };
  const shell = Bun.spawn(["/bin/sh", "-c", WATCHDOG], { ...options, stdio: ["pipe", "ignore", "ignore"] });
  shell.unref();
  return shell.stdin;
}

function killTrackedTrees(): void {
  for (const pid of tracked) killProcessTree(pid);
}

/** Signals a child and all that it started, including descendants that left its process group. */
export function killProcessTree(pid: number, signal: NodeJS.Signals = "SIGKILL"): void {
  if (process.platform === "win32") {
    outputOf([`${process.env.SystemRoot ?? "C:\\Windows"}\\System32\\taskkill.exe`, "/F", "/T", "/PID", `${pid}`]);
    return;
  }
  // One may have ended already, and the child may never have led a group.
  for (const target of [-pid, ...familyOf(pid)]) tryOr(() => process.kill(target, signal));
}

function familyOf(root: number): Set<number> {
  const relatives = new Map<number, number[]>();
  for (const [pid = 0, ...heads] of processTable()) for (const head of heads) relatives.getOrInsert(head, []).push(pid);
  const family = new Set([root]);
  for (const member of family) for (const pid of relatives.get(member) ?? []) family.add(pid);
  return family;
}

/** Each process, its parent, and its session (from `ps`, its group), which still ties an orphan to its leader. */
function processTable(): number[][] {
  if (process.platform !== "linux" && process.platform !== "android") {
    const lines = outputOf(["/bin/ps", "-A", "-o", "pid=,ppid=,pgid="]).split("\n");
    return lines.map((line) => line.trim().split(/\s+/).map(Number));
  }
  const pids = tryOr(() => readdirSync("/proc"), []).filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => {
    const stat = tryOr(() => readFileSync(`/proc/${pid}/stat`, "latin1"), "");
    // The command's name comes first, in brackets, and may itself hold spaces and brackets.
    const [, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return [pid, parent, session].map(Number);
  });
}

function outputOf(command: string[]): string {
  return tryOr(() => Bun.spawnSync(command, { stderr: "ignore", windowsHide: true }).stdout.toString(), "");
}
