import { type ExtensionAPI, type ExtensionContext, messageOf } from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";
import type { Project } from "./project.ts";
import { say } from "./say.ts";
import { CHECKPOINT_ENTRY, HEARTBEAT_MS } from "./timeline.ts";

/** Keeps a span open while a prompt's tools run. A checkpoint that fails is reported once, and never stops the work. */
export class Recorder {
  readonly #pi: ExtensionAPI;
  readonly #project: Project;
  /** Made by a prompt's first tool alone: a span that began after others had run would miss their changes. */
  #beginning: Promise<unknown> | undefined;
  #span: string | undefined;
  #heartbeat: Timer | undefined;
  #warned = false;

  constructor(pi: ExtensionAPI, project: Project) {
    this.#pi = pi;
    this.#project = project;
  }

  /** A process's first snapshot is the slow one. This takes it while the model is answering, before a tool waits. */
  warmUp(ctx: ExtensionContext): void {
    // If a fault matters, `begin` meets it too, and reports it.
    this.#project.withCheckpoints(ctx, (checkpoints) => checkpoints.snapshot()).catch(() => undefined);
  }

  /** Resolves once the files are safe, or the run is interrupted. */
  async begin(ctx: ExtensionContext): Promise<void> {
    this.#beginning ??= this.#project.root === undefined ? Promise.resolve() : this.#beginSpan(ctx);
    await this.#beginning;
  }

  async end(ctx: ExtensionContext): Promise<void> {
    const span = this.#span;
    clearInterval(this.#heartbeat);
    this.#beginning = undefined;
    this.#span = undefined;
    if (span !== undefined) await this.#attempt(ctx, (checkpoints) => checkpoints.endSpan(span));
  }

  #beginSpan(ctx: ExtensionContext): Promise<unknown> {
    const { signal } = ctx;
    const begun = this.#attempt(ctx, async (checkpoints) => {
      const span = await checkpoints.beginSpan();
      if (signal?.aborted) return;
      this.#pi.appendEntry(CHECKPOINT_ENTRY, { span });
      this.#span = span;
      const beat = (): Promise<void> => this.#attempt(ctx, async ({ store }) => store.putHeartbeat(span));
      this.#heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
      await beat();
    });
    return Promise.race([begun, new Promise((resolve) => signal?.addEventListener("abort", resolve, { once: true }))]);
  }

  async #attempt(ctx: ExtensionContext, work: (checkpoints: Checkpoints) => Promise<void>): Promise<void> {
    try {
      await this.#project.withCheckpoints(ctx, work);
    } catch (error) {
      const closed = error instanceof DOMException && error.name === "AbortError";
      if (!this.#warned && !closed)
        say(ctx, `No checkpoint was taken, so /undo cannot restore files: ${messageOf(error)}`, "warning");
      this.#warned = true;
    }
  }
}
