// Processor time in ms, children included. It is read from /proc, so this needs Linux.

import { readdirSync, readFileSync } from "node:fs";
import { tryOr } from "../src/platform/errors.ts";
import { Rpc } from "../test/support/rpc.ts";
import type { Step } from "../test/support/scripted-model.ts";
import { Workspace } from "../test/support/workspace.ts";
import { writeLongSession } from "./samples.ts";

const TICK_MS = 10;

export interface TimedCall {
  cpuMs: number;
  result: string;
}

/** A live process's time so far: that of its threads to the nanosecond, and of its ended children to the tick. */
function cpuOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
  const [user = 0, system = 0, childUser = 0, childSystem = 0] = fields.slice(11, 15).map(Number);
  const threadMs = (task: string): number =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8"), 10) / 1e6;
  // A thread that has ended counts only in the ticks.
  const liveMs = readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + tryOr(() => threadMs(task), 0), 0);
  return Math.max(liveMs, (user + system) * TICK_MS) + (childUser + childSystem) * TICK_MS;
}

/** One run with `-p`. A call's time runs from the request that it answers to the request that carries its result. */
export async function timePrompt(w: Workspace, steps: Step[] = []): Promise<{ cpuMs: number; calls: TimedCall[] }> {
  const calls: TimedCall[] = [];
  const waiting = [...steps];
  let before: number | undefined;
  w.model.play((request) => {
    const now = cpuOf(child.pid);
    if (before !== undefined) calls.push({ cpuMs: now - before, result: request.result });
    before = now;
    const step = waiting.shift() ?? { text: "done" };
    return typeof step === "function" ? step(request) : step;
  });
  const child = w.spawn(["--approve", "-p", "go"]);
  void child.stdin.end();
  const [, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (code !== 0) throw new Error(`exit ${code}: ${stderr}`);
  return { cpuMs: Number(child.resourceUsage()?.cpuTime.total) / 1000, calls };
}

export function timeCommand(w: Workspace, ...words: string[]): number {
  const { exitCode, stderr, resourceUsage } = Bun.spawnSync(words, { cwd: w.project, env: w.env });
  if (exitCode !== 0) throw new Error(`${words[0]}: ${stderr}`);
  return Number(resourceUsage.cpuTime.total) / 1000;
}

/** One RPC command, in a session of this many messages. */
export async function timeRpcCommand(agent: string[], type: string, messages: number): Promise<number> {
  using w = new Workspace({ agent });
  const rpc = new Rpc(w, ["--session", writeLongSession(w, messages)]);
  await rpc.send("get_state");
  const before = cpuOf(rpc.child.pid);
  const { success, error } = await rpc.send(type);
  if (!success) throw new Error(`${type}: ${error}`);
  return cpuOf(rpc.child.pid) - before;
}
