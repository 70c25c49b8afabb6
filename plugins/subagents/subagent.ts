import { type AgentMessage, messageOf, type Task, type Tasks, type WorktreeChanges } from "atomic-agent/plugin";
import { backUpOutput, releaseOutput } from "./output-files.ts";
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
  state: SubagentState = { status: "queued" };
  /** Whether the parent's model has been told how its last turn ended. */
  reported = false;
  /** Its session file, or else its messages. */
  record: string | readonly AgentMessage[] = [];
  changes: WorktreeChanges | undefined;
  warnings: readonly string[] = [];
  private stopping = new AbortController();
  private settling = Promise.withResolvers<void>();
  private usedEarlier = { tokens: 0, ms: 0 };
  private startedAt = 0;

  constructor(readonly assignment: SubagentTask) {
    this.id = assignment.id;
    this.agent = assignment.agent;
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
    return this.settling.promise;
  }

  get used(): { tokens: number; ms: number } {
    const usage = this.task?.usage;
    return {
      tokens: this.usedEarlier.tokens + (usage ? usage.input + usage.cacheWrite + usage.output : 0),
      ms: this.usedEarlier.ms + (this.state.status === "running" ? performance.now() - this.startedAt : 0),
    };
  }

  /** Readies it for another turn. */
  requeue(): void {
    this.state = { status: "queued" };
    this.reported = false;
    this.stopping = new AbortController();
    this.settling = Promise.withResolvers();
  }

  /** Never rejects: a failure is a state, so that it cannot take its siblings with it. */
  async run(tasks: Tasks, prompt: string): Promise<void> {
    if (this.state.status !== "queued") return;
    this.state = { status: "running" };
    this.startedAt = performance.now();
    const ending = await this.work(tasks, prompt).catch(
      (error) => ({ status: "failed", error: messageOf(error) }) as const,
    );
    this.usedEarlier = this.used;
    this.settle(ending);
  }

  stop(status: Stopped): Promise<void> {
    if (this.state.status === "running") this.stopping.abort(status);
    else if (this.state.status === "queued" || this.state.status === "paused") this.settle({ status });
    return this.settled;
  }

  private async work(tasks: Tasks, prompt: string): Promise<SubagentState> {
    const { session, turn } = this.assignment;
    const { signal } = this.stopping;
    const { record } = this;
    const earlier = record.length > 0 && (typeof record === "string" ? { sessionFile: record } : { history: record });
    const notes = backUpOutput(turn.output);
    const task = await tasks.open({ ...session, ...earlier });
    this.state = { status: "running", task };
    try {
      const outcome = await task.prompt(prompt, { ...turn, ...(earlier && { reads: [] }), signal });
      if (outcome.status === "aborted") return { status: signal.reason === "paused" ? "paused" : "cancelled" };
      return outcome.status === "failed" ? outcome : { status: "completed", report: outcome.text };
    } finally {
      this.changes = await task.close().catch((error) => {
        notes.push(messageOf(error));
        return undefined;
      });
      this.warnings = [...task.warnings, ...notes];
      if (task.messages.length > 0) this.record = task.sessionFile ?? [...task.messages];
    }
  }

  private settle(state: SubagentState): void {
    if (this.assignment.turn.output) releaseOutput(this.assignment.turn.output);
    this.state = state;
    this.settling.resolve();
  }
}
