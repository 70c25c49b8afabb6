// Every way out of the interface. Each restores the terminal; the process's own exit then ends the children.

import { settleWithin } from "../../platform/concurrency.ts";
import { isInside } from "../../platform/paths.ts";
import { APP_NAME, VERSION } from "../../platform/product.ts";
import { sanitize, sanitizeLine } from "../../render/sanitize.ts";
import type { App } from "./app.ts";
import type { TerminalUI } from "./terminal-ui.ts";

const SIGNAL_EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 } as const;
/** What a run and the extensions get to wind up in. */
const SHUTDOWN_LIMIT_MS = 3_000;

export class ExitHandler {
  private readonly ended = Promise.withResolvers<number>();
  /** The exit code, once the terminal has been given back. */
  readonly code = this.ended.promise;
  /** Set once there is a session. */
  app: App | undefined;
  private exiting = false;

  constructor(private readonly ui: TerminalUI) {
    ui.terminal.lost.subscribe(() => void this.exit(SIGNAL_EXIT_CODES.SIGHUP));
    ui.startupInterrupted.subscribe(() => void this.exit(SIGNAL_EXIT_CODES.SIGINT));
    for (const [signal, code] of Object.entries(SIGNAL_EXIT_CODES)) {
      // While another program has the terminal, the signals that keys send are meant for it.
      const fromKeyboard = signal === "SIGINT" || signal === "SIGQUIT";
      process.on(signal, () => (ui.terminal.isRunning || !fromKeyboard) && this.exit(code));
    }
    const blameExtension = (error: unknown): unknown => this.app?.session.extensionHost.reportStrayError(error);
    process.on("uncaughtException", (error) => blameExtension(error) || this.crash(error));
    // Nothing was left half done on the stack, so the session is worth more than the restart.
    process.on("unhandledRejection", (error) => blameExtension(error) || (this.app?.report ?? this.crash)(error));
  }

  /** Holds the terminal until `work` gives an exit code, or there is another way out. */
  run(work: () => Promise<number>): Promise<number> {
    this.ui.open();
    return Promise.race([work(), this.code]).finally(() => this.ui.screen.close());
  }

  async exit(code: number): Promise<void> {
    if (this.exiting) return;
    this.exiting = true;
    this.ui.detachSession();
    if (this.app) await settleWithin([this.app.session.dispose()], SHUTDOWN_LIMIT_MS);
    this.ui.screen.close();
    this.printResumeHint();
    this.ended.resolve(code);
  }

  /** Nothing more is drawn or awaited, since either may be what failed. */
  private readonly crash = (error: unknown): void => {
    this.exiting = true;
    this.ui.screen.dispose();
    this.ui.terminal.stop();
    const stack = (error instanceof Error && error.stack) || String(error);
    const details = sanitize(this.app?.session.secrets.maskOutput(stack) ?? stack);
    process.stderr.write(
      `${APP_NAME} ${VERSION} stopped because of an internal error. Please report it:\n${details}\n`,
    );
    this.printResumeHint();
    this.ended.resolve(1);
  };

  private printResumeHint(): void {
    const session = this.app?.session;
    if (!session?.sessionManager.isPersisted() || session.sessionManager.totals.userMessages === 0) return;
    const { terminal, theme } = this.ui;
    const { sessionFile = "", sessionId, agentDir } = session;
    // An id is looked for only where sessions are usually kept.
    const reference = isInside(agentDir, sessionFile) ? sessionId : Bun.$.escape(sessionFile);
    terminal.write(`\n${theme.fg("dim", "To continue:")} ${APP_NAME} --session ${sanitizeLine(reference)}\n`);
  }
}
