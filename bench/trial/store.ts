// Where the trial keeps sources and runs, outside the repository.

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Usage } from "./usage.ts";

export const TRIAL_DIR = resolve(process.env.TRIAL_DIR ?? join(homedir(), ".cache/atomic-trial"));

export type AgentName = "atomic" | "pi";

export interface RunName {
  round: string;
  agent: AgentName;
  task: string;
}

export interface RunResult extends Usage {
  solved: boolean;
  /** "player", or the hosted model's id. */
  model: string;
}

export function parseRunName(text: string): RunName {
  const [, round, agent, task] = text.match(/^(\w[\w.-]*)\/(atomic|pi)\/([\w-]+)$/) ?? [];
  if (!round || !task) throw new Error(`"${text}" is no run; write <round>/atomic/<task> or <round>/pi/<task>`);
  return { round, agent: agent === "pi" ? "pi" : "atomic", task };
}

export function runFile({ round, agent, task }: RunName, file: string): string {
  return join(TRIAL_DIR, "rounds", round, agent, task, file);
}

export async function readResult(run: RunName): Promise<RunResult | undefined> {
  const file = Bun.file(runFile(run, "result.json"));
  return (await file.exists()) ? file.json() : undefined;
}
