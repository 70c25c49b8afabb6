import { type ExtensionAPI, type ExtensionContext, messageOf } from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";
import { say } from "./say.ts";
import { CHECKPOINT_ENTRY } from "./timeline.ts";

type Open = (ctx: ExtensionContext) => Promise<Checkpoints>;

/** Keeps a span open while a prompt's tools run. A checkpoint that fails is reported once, and never stops the work. */
export class Recorder {
  readonly #pi: ExtensionAPI;
  readonly #open: Open;
  #beginning: Promise<void> | undefined;
  #span: string | undefined;
  #warned = false;

  constructor(pi: ExtensionAPI, open: Open) {
    this.#pi = pi;
    this.#open = open;
  }

  /** Reads a project's files for the first time while the model is still thinking, so that no tool has to wait as long. */
  warmUp(ctx: ExtensionContext): void {
    this.#open(ctx)
      .then((checkpoints) => (checkpoints.store.head === 0 ? checkpoints.snapshot() : undefined))
      .catch(() => undefined); // `begin` meets the same fault, and reports it.
  }

  /** Resolves once the files are safe, or the run is interrupted. */
  async begin(ctx: ExtensionContext): Promise<void> {
    const { signal } = ctx;
    this.#beginning ??= this.#attempt(ctx, async (checkpoints) => {
      const span = await checkpoints.beginSpan();
      if (signal?.aborted) return;
      this.#pi.appendEntry(CHECKPOINT_ENTRY, { span });
      this.#span = span;
    });
    const interrupted = Promise.withResolvers<unknown>();
    signal?.addEventListener("abort", interrupted.resolve, { once: true });
    await Promise.race([this.#beginning, interrupted.promise]);
    signal?.removeEventListener("abort", interrupted.resolve);
  }

  async end(ctx: ExtensionContext): Promise<void> {
    const span = this.#span;
    this.#beginning = undefined;
    this.#span = undefined;
    if (span !== undefined) await this.#attempt(ctx, (checkpoints) => checkpoints.endSpan(span));
  }

  async #attempt(ctx: ExtensionContext, work: (checkpoints: Checkpoints) => Promise<void>): Promise<void> {
    try {
      await work(await this.#open(ctx));
    } catch (error) {
      const closed = error instanceof DOMException && error.name === "AbortError";
      if (!this.#warned && !closed)
        say(ctx, `No checkpoint was taken, so /undo cannot restore files: ${messageOf(error)}`, "warning");
      this.#warned = true;
    }
  }
}
