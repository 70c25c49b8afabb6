import type { Task, Tasks } from "atomic-agent/plugin";
import type { AgentOptions } from "../authoring.ts";
import type { Config } from "../catalog/config.ts";
import type { Steps } from "./steps.ts";

/** What every workflow of one execution shares. */
interface RunResources {
  readonly runId: string;
  readonly directory: string;
  readonly cwd: string;
  readonly config: Pick<Config, "defaultConcurrency" | "maxDepth">;
  readonly steps: Steps;
  readonly limitsCost: boolean;
  readonly tasks: Tasks;
  /** The agents at work, by their session file. */
  readonly agents: Map<string, Task>;
  /** What the user said on resuming, for the agents that start first. */
  note: string | undefined;
  warn(message: string): void;
}

/** Where in a run a call is made: in the workflow itself, in a child workflow, or in a parallel group. */
export interface Scope {
  readonly run: RunResources;
  /** Keeps the steps of a child workflow apart from others of the same name. */
  readonly key: string;
  /** The names of the child workflows that lead here. */
  readonly path: readonly string[];
  readonly agentDefaults: AgentOptions;
  readonly signal: AbortSignal;
}

export function labelIn({ path }: Scope, name: string): string {
  return [...path, name].join("/");
}
