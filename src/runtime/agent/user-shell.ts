// Commands that the user runs for themselves, with `!` or over RPC.

import type { ToolEnvironment } from "../../tools/environment.ts";
import type { BashOperations } from "../../tools/shell/operations.ts";
import type { BashExecutionMessage } from "../session/messages.ts";
import type { SessionScope } from "./scope.ts";

export type BashResult = Pick<
  BashExecutionMessage,
  "output" | "exitCode" | "cancelled" | "truncated" | "fullOutputPath"
>;

export interface BashOptions {
  /** Keeps it from the model, as `!!` does. */
  excludeFromContext?: boolean;
  /** Names it for `abort`. */
  id?: string;
  operations?: BashOperations;
}

export class UserShell {
  readonly #scope: SessionScope;
  readonly #environment: ToolEnvironment;
  readonly #note: (message: BashExecutionMessage) => void;
  readonly #running = new Map<AbortController, string | undefined>();

  constructor(scope: SessionScope, environment: ToolEnvironment, note: (message: BashExecutionMessage) => void) {
    this.#scope = scope;
    this.#environment = environment;
    this.#note = note;
  }

  get isRunning(): boolean {
    return this.#running.size > 0;
  }

  async execute(command: string, onChunk?: (delta: string) => void, options: BashOptions = {}): Promise<BashResult> {
    const { excludeFromContext = false, id } = options;
    const controller = new AbortController();
    this.#running.set(controller, id);
    try {
      const taken = await this.#scope.host.emit({
        type: "user_bash",
        command,
        excludeFromContext,
        cwd: this.#scope.cwd,
      });
      const raw =
        taken?.result ??
        (await this.#run(command, taken?.operations ?? options.operations, controller.signal, onChunk));
      const result = { ...raw, output: this.#environment.maskSecrets(raw.output) };
      this.#note({
        role: "bashExecution",
        command,
        ...result,
        ...(excludeFromContext && { excludeFromContext }),
        timestamp: Date.now(),
      });
      return result;
    } finally {
      this.#running.delete(controller);
    }
  }

  /** Stops the command of that id, or every one. */
  abort(id?: string): void {
    for (const [controller, own] of this.#running) if (id === undefined || id === own) controller.abort();
  }

  async #run(
    command: string,
    operations: BashOperations | undefined,
    signal: AbortSignal,
    onOutput?: (delta: string) => void,
  ): Promise<BashResult> {
    const { localShell } = await import("../../tools/shell/local-shell.ts");
    const { commandEnvironment, runCommand, withCommandPrefix } = await import("../../tools/shell/run-command.ts");
    const { cwd, settings, spills, maskSecrets } = this.#environment;
    const { output, exitCode, ending, truncation, fullOutputPath } = await runCommand({
      command: withCommandPrefix(command, settings.shellCommandPrefix),
      operations: operations ?? localShell({ shellPath: settings.shellPath }),
      env: commandEnvironment(this.#environment),
      cwd,
      signal,
      spills,
      maskSecrets,
      onOutput,
    });
    return { output, exitCode, cancelled: ending === "aborted", truncated: truncation !== undefined, fullOutputPath };
  }
}
