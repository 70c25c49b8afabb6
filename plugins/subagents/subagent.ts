import {
  type AgentMessage,
  messageOf,
  type Task,
  type TaskOptions,
  type Tasks,
  type WorktreeChanges,
} from "atomic-agent/plugin";
import { releaseOutput } from "./output-files.ts";
import type { SubagentTask } from "./requests.ts";

type Stopped = "paused" | "cancelled";

export type SubagentState =
  | { status: "queued" }
  | { status: "running"; task?: Task }
  | { status: "completed"; report: string }
  | { status: "failed"; error: string }
  | { status: Stopped };

/** One subagent, over all its turns. Between them it holds no session, only the way back to its conversation. */
export class Subagent {
  readonly id: string;
  readonly agent: string;
  readonly assignment: SubagentTask;
  state: SubagentState = { status: "queued" };
  /** Whether the parent's model has been told how its last turn ended. */
  reported = false;
  /** Its session file, or else its messages. */
  record: string | readonly AgentMessage[] = [];
  changes: WorktreeChanges | undefined;
  warnings: readonly string[] = [];
  #stop = new AbortController();
  #settled = Promise.withResolvers<void>();
  #used = { tokens: 0, ms: 0 };
  #startedAt = 0;

  constructor(assignment: SubagentTask) {
    this.id = assignment.id;
    this.agent = assignment.agent;
    this.assignment = assignment;
  }

  get busy(): boolean {
    return this.state.status === "queued" || this.state.status === "running";
  }

  get task(): Task | undefined {
    return this.state.status === "running" ? this.state.task : undefined;
  }

  /** Its report, or why it failed. */
  get lastWords(): string {
    if (this.state.status === "completed") return this.state.report;
    return this.state.status === "failed" ? this.state.error : "";
  }

  /** Resolves once it is no longer busy. */
  get settled(): Promise<void> {
    return this.#settled.promise;
  }

  get used(): { tokens: number; ms: number } {
    const usage = this.task?.usage;
    return {
      tokens: this.#used.tokens + (usage ? usage.input + usage.cacheWrite + usage.output : 0),
      ms: this.#used.ms + (this.state.status === "running" ? performance.now() - this.#startedAt : 0),
    };
  }

  /** Readies it for another turn. */
  requeue(): void {
    this.state = { status: "queued" };
    this.reported = false;
    this.#stop = new AbortController();
    this.#settled = Promise.withResolvers();
  }

  /** Never rejects: a failure is a state, so that it cannot take its siblings with it. */
  async run(tasks: Tasks, prompt: string): Promise<void> {
    if (this.state.status !== "queued") return;
    this.state = { status: "running" };
    this.#startedAt = performance.now();
    const ending = await this.#work(tasks, prompt).catch(
      (error): SubagentState => ({ status: "failed", error: messageOf(error) }),
    );
    this.#used = this.used;
    this.#settle(ending);
  }

  stop(status: Stopped): Promise<void> {
    if (this.state.status === "running") this.#stop.abort(status);
    else if (this.state.status === "queued" || this.state.status === "paused") this.#settle({ status });
    return this.settled;
  }

  async #work(tasks: Tasks, prompt: string): Promise<SubagentState> {
    const { session, turn } = this.assignment;
    const { signal } = this.#stop;
    const earlier = this.#earlierTurns();
    const task = await tasks.open({ ...session, ...earlier });
    this.state = { status: "running", task };
    this.warnings = task.warnings;
    try {
      const outcome = await task.prompt(prompt, { ...turn, ...(earlier && { reads: [] }), signal });
      if (outcome.status === "aborted") return { status: signal.reason === "paused" ? "paused" : "cancelled" };
      return outcome.status === "failed" ? outcome : { status: "completed", report: outcome.text };
    } finally {
      this.changes = await task.close().catch((error) => {
        this.warnings = [...this.warnings, messageOf(error)];
        return undefined;
      });
      if (task.messages.length > 0) this.record = task.sessionFile ?? [...task.messages];
    }
  }

  #earlierTurns(): Pick<TaskOptions, "sessionFile" | "history"> | undefined {
    const { record } = this;
    if (record.length === 0) return undefined;
    return typeof record === "string" ? { sessionFile: record } : { history: record };
  }

  #settle(state: SubagentState): void {
    if (this.assignment.namedOutput) releaseOutput(this.assignment.namedOutput);
    this.state = state;
    this.#settled.resolve();
  }
}
