import { abortable } from "atomic-agent/internal";
import { canonicalPath, type ExtensionAPI, type ExtensionContext, messageOf, resolvePath } from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";
import { canScan, workTreeOf } from "./locate.ts";
import type { Call, Recording } from "./recording.ts";
import { CHECKPOINT_ENTRY } from "./timeline.ts";

/**
 * Follows the tool calls of a session and its children, and records them one at a time.
 * A checkpoint that fails is reported once, and never stops the work.
 */
export class Recorder {
  /** The parent's, from its first tool until it shuts down. */
  private ctx: ExtensionContext | undefined;
  private checkpoints: Promise<Checkpoints> | undefined;
  private recording: Recording | undefined;
  private queue = Promise.resolve();
  private warned = false;

  constructor(private readonly pi: ExtensionAPI) {}

  /** Listens to the parent, or to one of its children. */
  follow(worker: ExtensionAPI): void {
    const calls = new Map<string, Call>();
    const callOf = (id: string): Call => calls.getOrInsertComputed(id, () => ({ watched: new Map(), unconfirmed: [] }));

    worker.on("before_tool_run", ({ toolCallId, toolName, input, kind, readOnly, paths }, ctx) => {
      if (worker === this.pi) this.ctx = ctx;
      const typesIntoJob = toolName === "job" && input.action === "input";
      if (readOnly || kind === "delegate" || (kind === "control" && !typesIntoJob) || !this.holds(worker.cwd)) return;
      const call = Object.assign(callOf(toolCallId), { toolName });
      const files = paths.map((path) => canonicalPath(resolvePath(path, worker.cwd)));
      if (kind === "edit" && files.length > 0) return this.record(ctx, (it) => it.watch(call, files));
      // Asked each time, since the user may run `git init` at any moment.
      if (!canScan(this.pi.cwd)) return;
      const { command, cwd } = input;
      const folder = resolvePath(typeof cwd === "string" ? cwd : ".", worker.cwd);
      return this.record(ctx, (it) => it.beginCommand(call, typeof command === "string" ? command : "", folder));
    });
    worker.on("before_file_change", ({ toolCallId, changes }, ctx) => {
      const ours = changes.filter(({ path }) => this.holds(worker.cwd) || this.holds(path));
      if (toolCallId === undefined || ours.length === 0) return;
      const call = callOf(toolCallId);
      return this.record(ctx, (it) => it.beginWrite(call, ours)).then(() => undefined);
    });
    worker.on("file_change", ({ toolCallId = "", changes }, ctx) => {
      const call = calls.get(toolCallId);
      return call && this.record(ctx, (it) => it.confirmWrite(call, changes));
    });
    worker.on("tool_execution_end", ({ toolCallId, isError }, ctx) => {
      const call = calls.get(toolCallId);
      calls.delete(toolCallId);
      // Outside git, a session that only runs commands never opens a store.
      return call && this.checkpoints && this.record(ctx, (it) => it.end(call, isError));
    });
  }

  /** A process's first snapshot is the slow one. This takes it while the model is answering, before a tool waits. */
  warmUp(ctx: ExtensionContext): void {
    // If a fault matters, the first command meets it too, and reports it.
    if (canScan(this.pi.cwd)) this.withCheckpoints(ctx, (checkpoints) => checkpoints.snapshot()).catch(() => undefined);
  }

  /** Resolves once all of the span is recorded. The next call, also of a child that is still at work, begins a new one. */
  endSpan(): Promise<void> {
    this.queue = this.queue.then(() => this.recording?.endSpan());
    return this.queue;
  }

  /** The checkpoints are loaded on first use. A failure of their store becomes a UserError. */
  async withCheckpoints(ctx: ExtensionContext, work: (checkpoints: Checkpoints) => Promise<unknown>): Promise<void> {
    const { cwd, agentDir } = this.pi;
    this.checkpoints ??= import("./checkpoints.ts")
      .then(({ Checkpoints }) => {
        const root = workTreeOf(cwd) ?? canonicalPath(cwd);
        return new Checkpoints({ root, agentDir, sessionFile: ctx.sessionManager.getSessionFile() });
      })
      .catch((error: unknown) => {
        this.checkpoints = undefined;
        throw error;
      });
    const checkpoints = await this.checkpoints;
    await work(checkpoints).catch((error: unknown) => Promise.reject(checkpoints.store.explain(error)));
  }

  async close(): Promise<void> {
    // A snapshot for a command that never started is not worth waiting for.
    const closed = this.recording?.isCommandOpen ? this.enqueue((it) => it.close()) : undefined;
    this.ctx = undefined;
    this.warned = true;
    await closed;
    await (await this.checkpoints?.catch(() => undefined))?.close();
  }

  /** Whether a path is in this work tree, and not in one of its own. */
  private holds(path: string): boolean {
    return path === this.pi.cwd || workTreeOf(path) === workTreeOf(this.pi.cwd);
  }

  /** Resolves once it is recorded, or the worker is interrupted. */
  private async record({ signal }: ExtensionContext, work: (recording: Recording) => unknown): Promise<void> {
    const recorded = this.enqueue(work);
    await (signal ? abortable(recorded, signal).catch(() => undefined) : recorded);
  }

  private enqueue(work: (recording: Recording) => unknown): Promise<void> {
    const { ctx } = this;
    if (!ctx) return this.queue;
    const job = (): Promise<void> =>
      this.withCheckpoints(ctx, async (checkpoints) => {
        const announce = (span: string): unknown => this.pi.appendEntry(CHECKPOINT_ENTRY, { span });
        this.recording ??= new (await import("./recording.ts")).Recording(checkpoints, announce);
        await work(this.recording);
      });
    this.queue = this.queue.then(job).catch((error: unknown) => {
      if (!this.warned) this.pi.warn(`No checkpoint was taken, so /undo cannot restore files: ${messageOf(error)}`);
      this.warned = true;
    });
    return this.queue;
  }
}
