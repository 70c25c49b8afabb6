// Commands that the user runs for themselves, with `!` or over RPC.

import type { ToolEnvironment } from "../../tools/environment.ts";
import type { BashOperations } from "../../tools/shell/operations.ts";
import type { BashExecutionMessage, BashResult } from "../session/messages.ts";
import type { SessionScope } from "./scope.ts";

export interface BashOptions {
  /** Keeps it from the model, as `!!` does. */
  excludeFromContext?: boolean;
  /** Names it for `abort`. */
  id?: string;
  operations?: BashOperations;
}

interface Job extends BashOptions {
  command: string;
  signal: AbortSignal;
  onChunk?(delta: string): void;
}

export class UserShell {
  readonly #scope: SessionScope;
  readonly #environment: ToolEnvironment;
  readonly #note: (message: BashExecutionMessage) => void;
  readonly #running = new Map<AbortController, { id: string | undefined; done: Promise<unknown> }>();

  constructor(scope: SessionScope, environment: ToolEnvironment, note: (message: BashExecutionMessage) => void) {
    this.#scope = scope;
    this.#environment = environment;
    this.#note = note;
  }

  get isRunning(): boolean {
    return this.#running.size > 0;
  }

  execute(command: string, onChunk?: (delta: string) => void, options: BashOptions = {}): Promise<BashResult> {
    const controller = new AbortController();
    const job = { ...options, command, onChunk, signal: controller.signal };
    const done = this.#perform(job).finally(() => this.#running.delete(controller));
    this.#running.set(controller, { id: options.id, done });
    return done;
  }

  /** Stops the command of that id, or every one. */
  abort(id?: string): void {
    for (const [controller, job] of this.#running) if (id === undefined || id === job.id) controller.abort();
  }

  /** Stops every command, and waits until what each printed has been noted. */
  async close(): Promise<void> {
    this.abort();
    await Promise.allSettled(this.#running.values().map(({ done }) => done));
  }

  /** Runs a command for an extension. It is not noted. */
  capture(command: string, signal: AbortSignal = new AbortController().signal): Promise<BashResult> {
    return this.#resultOf({ command, signal });
  }

  async #perform(job: Job): Promise<BashResult> {
    const { command, excludeFromContext } = job;
    const result = await this.#resultOf(job);
    this.#note({
      role: "bashExecution",
      command,
      ...result,
      ...(excludeFromContext && { excludeFromContext }),
      timestamp: Date.now(),
    });
    return result;
  }

  async #resultOf(job: Job): Promise<BashResult> {
    const { command, excludeFromContext = false } = job;
    const { host, cwd, secrets } = this.#scope;
    secrets.known.learnCommand(command);
    const taken = await host.emit({ type: "user_bash", command, excludeFromContext, cwd });
    const raw = taken?.result ?? (await this.#run({ ...job, operations: taken?.operations ?? job.operations }));
    return { ...raw, output: secrets.mask(raw.output) };
  }

  async #run({ command, operations, signal, onChunk }: Job): Promise<BashResult> {
    const { localShell } = await import("../../tools/shell/local-shell.ts");
    const { commandEnvironment, runCommand, withCommandPrefix } = await import("../../tools/shell/run-command.ts");
    const { cwd, settings, spills, secrets } = this.#environment;
    const { output, exitCode, ending, truncation, fullOutputPath } = await runCommand({
      command: withCommandPrefix(command, settings.shellCommandPrefix),
      operations: this.#environment.wrapShell(operations ?? localShell({ shellPath: settings.shellPath })),
      env: commandEnvironment(this.#environment),
      cwd,
      signal,
      spills,
      maskSecrets: secrets.mask,
      onOutput: onChunk,
    });
    return { output, exitCode, cancelled: ending === "aborted", truncated: truncation !== undefined, fullOutputPath };
  }
}
