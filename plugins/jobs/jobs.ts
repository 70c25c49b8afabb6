// A session's jobs. Each of the model's commands passes through here, and can be let go of while it runs.

import { onAbort, plural, registerWork, settleWithin } from "atomic-agent/internal";
import {
  type BashOperations,
  type ExtensionAPI,
  type ExtensionContext,
  textBlock,
  UserError,
} from "atomic-agent/plugin";
import { Job, type JobProcess } from "./job.ts";
import { noteLeftovers } from "./leftovers.ts";
import { workSource } from "./views.ts";

export const NOTICE_TYPE = "job-ended";
const MAX_RUNNING = 32;
const MAX_KEPT = 64;
/** How much of a command's output is kept in case it becomes a job. */
const EARLY_BYTES = 1024 ** 2;
const EARLY_CHUNKS = 10_000;
/** For a shell, such as a remote one, that does not say when it has started. */
const START_WAIT_MS = 1_000;
const STOP_WAIT_MS = 10_000;

export class Jobs {
  readonly all: Job[] = [];
  /** How to let go of each command that a call is still waiting for. */
  readonly attached = new Set<() => void>();
  private readonly endings: Promise<unknown>[] = [];

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly ctx: ExtensionContext,
  ) {
    registerWork(pi, {
      ...workSource(this.all),
      leavingWarning: () => (this.running > 0 ? `That stops ${plural(this.running, "job")}.` : undefined),
      shutdown: () => {
        for (const job of this.all) if (job.isRunning) job.stop();
        // A sandbox cleans up after each command.
        return settleWithin(this.endings, STOP_WAIT_MS);
      },
    });
  }

  wrap(inner: BashOperations, toolCallId: string | undefined): BashOperations {
    const exec: BashOperations["exec"] = async (command, cwd, options) => {
      const { signal, timeout, background } = options;
      signal?.throwIfAborted();
      if (background && this.running >= MAX_RUNNING)
        throw new UserError(`${MAX_RUNNING} jobs are running already. Stop one first.`);
      // The call's limits are applied here, so that they can be lifted.
      const limits = new AbortController();
      const process: JobProcess = { command, early: [], kill: () => limits.abort(new Error("aborted")) };
      using _listener = onAbort(signal, process.kill);
      using _deadline = timeout
        ? setTimeout(() => limits.abort(new Error(`timeout:${timeout}`)), timeout * 1_000)
        : undefined;
      const { early } = process;
      let earlyBytes = 0;
      let job: Job | undefined;
      const detached = Promise.withResolvers<{ exitCode: number }>();
      const detach = (): void => {
        job ??= this.adopt(process, running, toolCallId);
        detached.resolve({ exitCode: 0 });
      };
      const running = inner.exec(command, cwd, {
        ...options,
        signal: limits.signal,
        timeout: undefined,
        onData(data) {
          if (job) return job.append(data);
          earlyBytes += data.length;
          early.push(data);
          while (early.length > EARLY_CHUNKS || earlyBytes - data.length > EARLY_BYTES)
            earlyBytes -= early.shift()?.length ?? 0;
          options.onData(data);
        },
        onStart(started) {
          Object.assign(process, started);
          options.onStart?.(started);
          if (background) queueMicrotask(detach);
        },
      });
      running.then(() => process.pid && noteLeftovers(process.pid, command)).catch(() => {});
      using _startWait = background ? setTimeout(detach, START_WAIT_MS) : undefined;
      if (toolCallId && !background) this.attached.add(detach);
      return await Promise.race([running, detached.promise]).finally(() => {
        this.attached.delete(detach);
        limits.signal.throwIfAborted();
      });
    };
    return { exec };
  }

  private get running(): number {
    return this.all.filter(({ isRunning }) => isRunning).length;
  }

  /** A script's run, and a child's, is over when the model stops. */
  private get isLasting(): boolean {
    return !this.pi.child && (this.ctx.mode === "tui" || this.ctx.mode === "rpc");
  }

  private adopt(process: JobProcess, running: Promise<{ exitCode: number | null }>, toolCallId?: string): Job {
    const job = new Job(String(this.endings.length + 1), process, this.ctx.maskSecrets);
    this.all.push(job);
    const oldest = this.all.findIndex(({ isRunning }) => !isRunning);
    if (this.all.length > MAX_KEPT && oldest >= 0) this.all.splice(oldest, 1);
    const unsubscribe = this.pi.on("tool_result", (result) => {
      if (result.toolCallId !== toolCallId) return undefined;
      unsubscribe();
      const fate = this.isLasting ? "You will be told when it ends" : "It is stopped when you finish";
      const note = `[Running in the background as job ${job.id}. ${fate}; job wait or output shows more.]`;
      return { content: [...result.content, textBlock(note)] };
    });
    const ending = running.catch(() => ({ exitCode: null })).then(({ exitCode }) => this.finish(job, exitCode));
    // The session may have ended meanwhile.
    this.endings.push(ending.catch(() => {}));
    this.showCount();
    return job;
  }

  private async finish(job: Job, exitCode: number | null): Promise<void> {
    const isNews = job.isRunning && job.waiters === 0;
    job.end(exitCode === 0 ? "done" : "failed", `exited with code ${exitCode ?? "unknown"}`);
    this.showCount();
    if (!isNews) return;
    const details = { heading: `Job ${job.id} ${job.status}: ${job.process.command}`, isFailure: exitCode !== 0 };
    const content = `[${details.heading}]\n${await job.peek()}`;
    const message = { customType: NOTICE_TYPE, content, display: true, details };
    this.pi.sendMessage(message, { triggerTurn: this.isLasting || undefined });
  }

  private showCount(): void {
    const count = this.running > 0 ? `${plural(this.running, "job")} · /tasks` : undefined;
    if (!this.pi.child) this.ctx.ui.setStatus("jobs", count);
  }
}
