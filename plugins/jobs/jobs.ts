// A session's jobs. Each of the model's commands passes through here, and can be let go of while it runs.

import { plural, registerWork, settleWithin } from "atomic-agent/internal";
import {
  type BashOperations,
  type ExtensionAPI,
  type ExtensionContext,
  type StartedCommand,
  textBlock,
  UserError,
} from "atomic-agent/plugin";
import { Job } from "./job.ts";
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
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  /** How to let go of each command that a call is still waiting for. */
  readonly #attached = new Set<() => void>();
  readonly #endings = new Set<Promise<unknown>>();
  #count = 0;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
    this.#pi = pi;
    this.#ctx = ctx;
    registerWork(pi, {
      ...workSource(this.all),
      leavingWarning: () => this.leavingWarning(),
      shutdown: () => this.shutdown(),
    });
  }

  wrap(inner: BashOperations, toolCallId: string | undefined): BashOperations {
    return {
      exec: async (command, cwd, options) => {
        const { signal, timeout, background } = options;
        signal?.throwIfAborted();
        if (background && this.#running.length >= MAX_RUNNING) {
          throw new UserError(`${MAX_RUNNING} jobs are running already. Stop one first.`);
        }
        // The call's limits are applied here, so that they can be lifted.
        const controller = new AbortController();
        const abort = (): void => controller.abort("aborted");
        const timer = timeout ? setTimeout(() => controller.abort(`timeout:${timeout}`), timeout * 1_000) : undefined;
        signal?.addEventListener("abort", abort);
        const early: Buffer[] = [];
        let earlyBytes = 0;
        let job: Job | undefined;
        let started: StartedCommand | undefined;
        const running = inner.exec(command, cwd, {
          ...options,
          signal: controller.signal,
          timeout: undefined,
          onData(data) {
            if (job) return job.append(data);
            earlyBytes += data.length;
            early.push(data);
            while (early.length > EARLY_CHUNKS || earlyBytes - data.length > EARLY_BYTES) {
              earlyBytes -= early.shift()?.length ?? 0;
            }
            options.onData(data);
          },
          onStart(process) {
            started = process;
            options.onStart?.(process);
            if (background) queueMicrotask(() => detach());
          },
        });
        const detached = Promise.withResolvers<{ exitCode: number }>();
        const detach = (): void => {
          if (job) return;
          const process = {
            stop: abort,
            get write() {
              return started?.write;
            },
          };
          job = new Job(String(++this.#count), command, process, this.#ctx.maskSecrets);
          job.inherit(early);
          this.#adopt(job, running, toolCallId);
          detached.resolve({ exitCode: 0 });
        };
        const startWait = background ? setTimeout(detach, START_WAIT_MS) : undefined;
        if (toolCallId && !background) this.#attached.add(detach);
        void running.then(
          () => started && noteLeftovers(started.pid, command),
          () => {},
        );
        try {
          const outcome = await Promise.race([running, detached.promise]);
          if (controller.signal.aborted) throw new Error(controller.signal.reason);
          return outcome;
        } catch (error) {
          throw controller.signal.aborted ? new Error(controller.signal.reason) : error;
        } finally {
          this.#attached.delete(detach);
          signal?.removeEventListener("abort", abort);
          clearTimeout(timer);
          clearTimeout(startWait);
        }
      },
    };
  }

  /** False if there was nothing to send to the background. */
  detachRunning(): boolean {
    const attached = [...this.#attached];
    this.#attached.clear();
    for (const detach of attached) detach();
    return attached.length > 0;
  }

  leavingWarning(): string | undefined {
    return this.#running.length > 0 ? `That stops ${plural(this.#running.length, "job")}.` : undefined;
  }

  /** Waits, since a sandbox cleans up after each command. */
  async shutdown(): Promise<void> {
    for (const job of this.#running) job.stop();
    await settleWithin([...this.#endings], STOP_WAIT_MS);
  }

  get #running(): Job[] {
    return this.all.filter(({ isRunning }) => isRunning);
  }

  #adopt(job: Job, running: Promise<{ exitCode: number | null }>, toolCallId: string | undefined): void {
    this.all.push(job);
    this.#endings.add(running);
    const oldest = this.all.findIndex(({ isRunning }) => !isRunning);
    if (this.all.length > MAX_KEPT && oldest >= 0) this.all.splice(oldest, 1);
    const unsubscribe = this.#pi.on("tool_result", (result) => {
      if (result.toolCallId !== toolCallId) return undefined;
      unsubscribe();
      const note = `[Running in the background as job ${job.id}. You will be told when it ends; job wait or output shows more.]`;
      return { content: [...result.content, textBlock(note)] };
    });
    job.changes.subscribe((text) => text === "" && this.#onEnd(job));
    running.then(
      ({ exitCode }) => job.end({ status: "exited", code: exitCode }),
      () => job.end({ status: "exited", code: null }),
    );
    this.#showCount();
  }

  #onEnd(job: Job): void {
    this.#showCount();
    if (job.state.status === "exited" && job.waiters === 0) {
      // The session may have ended meanwhile.
      this.#report(job).catch(() => {});
    }
  }

  async #report(job: Job): Promise<void> {
    const heading = `Job ${job.id} ${job.status}: ${job.command}`;
    const content = `[${heading}]\n${await job.peek()}`;
    // A script's run, and a child's, is over when the model stops.
    const isLasting = !this.#pi.child && (this.#ctx.mode === "tui" || this.#ctx.mode === "rpc");
    const details = { heading, isFailure: job.state.status === "exited" && job.state.code !== 0 };
    this.#pi.sendMessage(
      { customType: NOTICE_TYPE, content, display: true, details },
      { triggerTurn: isLasting || undefined },
    );
  }

  #showCount(): void {
    const { length } = this.#running;
    if (!this.#pi.child) this.#ctx.ui.setStatus("jobs", length > 0 ? `${plural(length, "job")} · /tasks` : undefined);
  }
}
