import type { Task, Tasks } from "atomic-agent/plugin";
import type { AgentOptions } from "../authoring.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Resumption } from "../engine/records.ts";
import type { Run } from "../runs/run.ts";
import type { Steps } from "./steps.ts";

/** What a run needs of the session that executes it. */
export interface Project {
  readonly catalog: Catalog;
  readonly tasks: Tasks;
  /** Where agents are listed while they work, by their session file. */
  readonly agents?: Map<string, Task>;
}

/** Where in a run a call is made: in the workflow itself, in a child workflow, or in a parallel group. */
export interface Scope extends Project {
  readonly run: Run;
  readonly steps: Steps;
  /** Its message is for the agents that start first, and is then taken away. */
  readonly resumption: Resumption;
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
