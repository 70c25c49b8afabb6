import { type ExtensionAPI, type ExtensionContext, messageOf } from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";
import type { Project } from "./project.ts";
import { CHECKPOINT_ENTRY, HEARTBEAT_MS } from "./timeline.ts";

/** One stretch of work. Its span is begun once: one that began after some tools had run would miss their changes. */
interface Recording {
  /** The sessions, the parent or its children, that have called a tool and have not stopped since. */
  workers: Set<ExtensionAPI>;
  begun?: Promise<void>;
  span?: string;
  heartbeat?: Timer;
}

/**
 * Keeps a span open while a session's tools, or its children's, may change files.
 * A checkpoint that fails is reported once, and never stops the work.
 */
export class Recorder {
  readonly #pi: ExtensionAPI;
  readonly #project: Project;
  /** The parent's, from its first tool until it shuts down. */
  #ctx: ExtensionContext | undefined;
  #recording: Recording | undefined;
  #warned = false;

  constructor(pi: ExtensionAPI, project: Project) {
    this.#pi = pi;
    this.#project = project;
  }

  /** A process's first snapshot is the slow one. This takes it while the model is answering, before a tool waits. */
  warmUp(ctx: ExtensionContext): void {
    // If a fault matters, `join` meets it too, and reports it.
    this.#project.withCheckpoints(ctx, (checkpoints) => checkpoints.snapshot()).catch(() => undefined);
  }

  /** Called before a worker's tool runs. Resolves once the files are safe, or the worker is interrupted. */
  async join(worker: ExtensionAPI, ctx: ExtensionContext): Promise<void> {
    if (worker === this.#pi) this.#ctx = ctx;
    else if (!this.#ctx || !this.#project.holds(worker.cwd)) return;
    this.#recording ??= { workers: new Set() };
    const recording = this.#recording;
    recording.workers.add(worker);
    recording.begun ??= this.#begin(recording, ctx.signal);
    await recording.begun;
  }

  /** Called when a worker stops. The last one ends the span. */
  async leave(worker: ExtensionAPI): Promise<void> {
    const workers = this.#recording?.workers;
    if (workers?.delete(worker) && workers.size === 0) await this.end();
  }

  /** Ends the span now. The next tool of a child that is still at work begins another. */
  async end(): Promise<void> {
    const { span, heartbeat } = this.#recording ?? {};
    this.#recording = undefined;
    clearInterval(heartbeat);
    if (span !== undefined) await this.#attempt((checkpoints) => checkpoints.endSpan(span));
  }

  async close(): Promise<void> {
    const ended = this.end();
    this.#ctx = undefined;
    await ended;
  }

  async #begin(recording: Recording, signal: AbortSignal | undefined): Promise<void> {
    if (this.#project.root === undefined) return;
    const begun = this.#attempt(async (checkpoints) => {
      const span = await checkpoints.beginSpan();
      if (signal?.aborted || recording !== this.#recording) return;
      this.#pi.appendEntry(CHECKPOINT_ENTRY, { span });
      const beat = (): Promise<void> => this.#attempt(async ({ store }) => store.putHeartbeat(span));
      recording.span = span;
      recording.heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
      await beat();
    });
    await Promise.race([begun, new Promise((resolve) => signal?.addEventListener("abort", resolve, { once: true }))]);
  }

  async #attempt(work: (checkpoints: Checkpoints) => Promise<void>): Promise<void> {
    const ctx = this.#ctx;
    if (!ctx) return;
    try {
      await this.#project.withCheckpoints(ctx, work);
    } catch (error) {
      const closed = error instanceof DOMException && error.name === "AbortError";
      if (!this.#warned && !closed) {
        this.#pi.warn(`No checkpoint was taken, so /undo cannot restore files: ${messageOf(error)}`);
      }
      this.#warned = true;
    }
  }
}
