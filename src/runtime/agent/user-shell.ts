// Commands that the user runs for themselves, with `!` or over RPC.

import type { ToolEnvironment } from "../../tools/environment.ts";
import type { BashOperations } from "../../tools/shell/operations.ts";
import type { BashResult } from "../session/messages.ts";
import type { Inbox } from "./inbox.ts";
import type { SessionScope } from "./scope.ts";

export interface BashOptions {
  /** Keeps it from the model, as `!!` does. */
  excludeFromContext?: boolean;
  /** Names it for `abort`. */
  id?: string;
  operations?: BashOperations;
}

interface RunOptions extends BashOptions {
  signal?: AbortSignal;
  onChunk?(delta: string): void;
}

export class UserShell {
  readonly running = new Map<AbortController, { id: string | undefined; done: Promise<unknown> }>();

  constructor(private readonly parts: SessionScope & { environment: ToolEnvironment; inbox: Inbox }) {}

  /** Runs a command, and adds it to the conversation. */
  execute(command: string, options: RunOptions): Promise<BashResult> {
    const controller = new AbortController();
    const hidden = options.excludeFromContext && { excludeFromContext: true };
    const done = this.run(command, { ...options, signal: controller.signal })
      .then((result) => {
        this.parts.inbox.note({ role: "bashExecution", command, ...result, ...hidden, timestamp: Date.now() });
        return result;
      })
      .finally(() => this.running.delete(controller));
    this.running.set(controller, { id: options.id, done });
    return done;
  }

  /** Stops the command of that id, or every one. */
  abort(id?: string): void {
    for (const [controller, job] of this.running) if (id === undefined || id === job.id) controller.abort();
  }

  /** Stops every command, and waits until what each printed has been noted. */
  async close(): Promise<void> {
    this.abort();
    await Promise.allSettled(this.running.values().map(({ done }) => done));
  }

  async run(command: string, options: RunOptions): Promise<BashResult> {
    const { excludeFromContext = false, signal = new AbortController().signal } = options;
    const { host, cwd, secrets, environment } = this.parts;
    secrets.known.learnCommand(command);
    const taken = await host.emit({ type: "user_bash", command, excludeFromContext, cwd });
    if (taken?.result) return { ...taken.result, output: secrets.mask(taken.result.output) };

    const { localShell } = await import("../../tools/shell/local-shell.ts");
    const { commandEnvironment, runCommand, withCommandPrefix } = await import("../../tools/shell/run-command.ts");
    const { shellCommandPrefix, shellPath } = environment.settings;
    const { output, exitCode, ending, truncation, fullOutputPath } = await runCommand({
      command: withCommandPrefix(command, shellCommandPrefix),
      operations: environment.wrapShell(taken?.operations ?? options.operations ?? localShell({ shellPath })),
      env: commandEnvironment(environment),
      cwd,
      signal,
      spills: environment.spills,
      maskSecrets: secrets.mask,
      onOutput: options.onChunk,
    });
    const cut = { truncated: truncation !== undefined, fullOutputPath };
    return { output: secrets.mask(output), exitCode, cancelled: ending === "aborted", ...cut };
  }
}
