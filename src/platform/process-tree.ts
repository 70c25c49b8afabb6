// Children that must not outlive us. Spawn one with `...OWN_PROCESS_GROUP`, then hand its id to `trackProcessTree`.

import { readdirSync, readFileSync } from "node:fs";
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
  const shell = Bun.spawn(["/bin/sh", "-c", WATCHDOG], {
    ...OWN_PROCESS_GROUP,
    cwd: "/",
    env: { PATH: process.env.PATH },
    stdio: ["pipe", "ignore", "ignore"],
  });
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
  for (const target of [-pid, ...familyOf(pid)]) {
    try {
      process.kill(target, signal);
    } catch {
      // It has ended already, or it never led a group.
    }
  }
}

interface ProcessRow {
  pid: number;
  parent: number;
  /** The session (the group, where `ps` is the source), which still ties an orphan to its leader. */
  leader: number;
}

function familyOf(root: number): Set<number> {
  const relatives = Map.groupBy(
    processTable().flatMap(({ pid, parent, leader }) => [parent, leader].map((head) => ({ pid, head }))),
    ({ head }) => head,
  );
  const family = new Set([root]);
  for (const member of family) for (const { pid } of relatives.get(member) ?? []) family.add(pid);
  return family;
}

function processTable(): ProcessRow[] {
  if (process.platform === "linux" || process.platform === "android") return procTable();
  return outputOf(["/bin/ps", "-A", "-o", "pid=,ppid=,pgid="])
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number))
    .flatMap(([pid, parent, leader]) => (pid && parent && leader ? [{ pid, parent, leader }] : []));
}

function procTable(): ProcessRow[] {
  return tryOr(() => readdirSync("/proc"), [])
    .filter((name) => /^\d+$/.test(name))
    .map((name) => {
      const stat = tryOr(() => readFileSync(`/proc/${name}/stat`, "latin1"), "");
      // The command's name comes first, in brackets, and may itself hold spaces and brackets.
      const [, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      return { pid: Number(name), parent: Number(parent), leader: Number(session) };
    });
}

function outputOf(command: string[]): string {
  return tryOr(() => Bun.spawnSync(command, { stderr: "ignore", windowsHide: true }).stdout.toString(), "");
}
