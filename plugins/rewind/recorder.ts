import { abortable } from "atomic-agent/internal";
import {
  canonicalPath,
  type ExtensionAPI,
  type ExtensionContext,
  type FileChange,
  messageOf,
  resolvePath,
  type ToolKind,
} from "atomic-agent/plugin";
import type { Project } from "./project.ts";
import type { Call, Recording } from "./recording.ts";
import { CHECKPOINT_ENTRY } from "./timeline.ts";

interface ToolRun {
  toolName: string;
  input: Record<string, unknown>;
  kind: ToolKind;
  readOnly: boolean;
  paths: readonly string[];
}

/**
 * Follows the tool calls of a session and its children, and records them one at a time.
 * A checkpoint that fails is reported once, and never stops the work.
 */
export class Recorder {
  readonly #pi: ExtensionAPI;
  readonly #project: Project;
  /** The parent's, from its first tool until it shuts down. */
  #ctx: ExtensionContext | undefined;
  #recording: Recording | undefined;
  #queue = Promise.resolve();
  #warned = false;

  constructor(pi: ExtensionAPI, project: Project) {
    this.#pi = pi;
    this.#project = project;
  }

  /** Listens to the parent, or to one of its children. */
  follow(worker: ExtensionAPI): void {
    const calls = new Map<string, Call>();
    const callOf = (id: string): Call => calls.getOrInsertComputed(id, () => ({ watched: new Map(), unconfirmed: [] }));

    worker.on("before_tool_run", (run, ctx) => {
      if (worker === this.#pi) this.#ctx = ctx;
      const reach = this.#reachOf(worker, run);
      if (!reach) return;
      const call = callOf(run.toolCallId);
      const paths = run.paths.map((path) => canonicalPath(resolvePath(path, worker.cwd)));
      if (reach === "paths") return this.#record(ctx, (it) => it.watch(call, paths));
      const { command, cwd } = run.input;
      const folder = resolvePath(typeof cwd === "string" ? cwd : ".", worker.cwd);
      return this.#record(ctx, (it) => it.beginCommand(call, typeof command === "string" ? command : "", folder));
    });
    worker.on("before_file_change", ({ toolCallId, changes }, ctx) => {
      const ours = ({ path }: FileChange): boolean => this.#project.holds(worker.cwd) || this.#project.holds(path);
      if (toolCallId === undefined || !changes.some(ours)) return;
      const call = callOf(toolCallId);
      return this.#record(ctx, (it) => it.beginWrite(call, changes.filter(ours))).then(() => undefined);
    });
    worker.on("file_change", ({ toolCallId = "", changes }, ctx) => {
      const call = calls.get(toolCallId);
      return call && this.#record(ctx, (it) => it.confirmWrite(call, changes));
    });
    worker.on("tool_execution_end", ({ toolCallId, isError }, ctx) => {
      const call = calls.get(toolCallId);
      calls.delete(toolCallId);
      return call && this.#record(ctx, (it) => it.end(call, isError));
    });
  }

  /** A process's first snapshot is the slow one. This takes it while the model is answering, before a tool waits. */
  warmUp(ctx: ExtensionContext): void {
    if (!this.#project.isScanned) return;
    // If a fault matters, the first command meets it too, and reports it.
    this.#project.withCheckpoints(ctx, (checkpoints) => checkpoints.snapshot()).catch(() => undefined);
  }

  /** Resolves once all that has happened is recorded. */
  get settled(): Promise<void> {
    return this.#queue;
  }

  /** The next call, also of a child that is still at work, begins a new span. */
  endSpan(): void {
    this.#queue = this.#queue.then(() => this.#recording?.endSpan());
  }

  async close(): Promise<void> {
    // A snapshot for a command that never started is not worth waiting for.
    const closed = this.#recording?.isCommandOpen ? this.#enqueue((it) => it.close()) : undefined;
    this.#ctx = undefined;
    this.#warned = true;
    await closed;
  }

  /** What a call may change: the paths that it names, anything, or nothing of this project's. */
  #reachOf(
    worker: ExtensionAPI,
    { toolName, input, kind, readOnly, paths }: ToolRun,
  ): "paths" | "anything" | undefined {
    const typesIntoJob = toolName === "job" && input.action === "input";
    const isInert = readOnly || kind === "delegate" || (kind === "control" && !typesIntoJob);
    if (isInert || !this.#project.holds(worker.cwd)) return undefined;
    if (kind === "edit" && paths.length > 0) return "paths";
    return this.#project.isScanned ? "anything" : undefined;
  }

  /** Resolves once it is recorded, or the worker is interrupted. */
  async #record({ signal }: ExtensionContext, work: (recording: Recording) => unknown): Promise<void> {
    const recorded = this.#enqueue(work);
    await (signal ? abortable(recorded, signal).catch(() => undefined) : recorded);
  }

  #enqueue(work: (recording: Recording) => unknown): Promise<void> {
    const ctx = this.#ctx;
    if (!ctx) return this.#queue;
    const job = (): Promise<void> =>
      this.#project.withCheckpoints(ctx, async (checkpoints) => {
        const announce = (span: string): unknown => this.#pi.appendEntry(CHECKPOINT_ENTRY, { span });
        this.#recording ??= new (await import("./recording.ts")).Recording(checkpoints, announce);
        await work(this.#recording);
      });
    this.#queue = this.#queue.then(job).catch((error: unknown) => {
      if (!this.#warned) this.#pi.warn(`No checkpoint was taken, so /undo cannot restore files: ${messageOf(error)}`);
      this.#warned = true;
    });
    return this.#queue;
  }
}
