import type { AgentSession } from "../runtime/agent/agent-session.ts";
import type { ExtensionFactory } from "../runtime/extensions/api/extension-api.ts";

/** What the command line lends to a plugin's subcommand. */
export interface CommandHost {
  /**
   * Makes a session as `atomic -p` does, with the user's trust decisions, extensions and plugins, and starts its
   * extensions. `args` are options of the command line, such as `--approve`. Dispose of it when done.
   */
  startSession(options?: {
    cwd?: string;
    args?: readonly string[];
    extensionFactories?: readonly ExtensionFactory[];
  }): Promise<AgentSession>;
  /** From here on, whatever else prints goes to stderr. */
  takeStdout(): Promise<{ write(text: string): void; flush(): Promise<void> }>;
}
