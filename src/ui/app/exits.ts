// Every way out of the interface. Each restores the terminal; the process's own exit then ends the children.

import { settleWithin } from "../../platform/concurrency.ts";
import { isInside } from "../../platform/paths.ts";
import { APP_NAME, VERSION } from "../../platform/product.ts";
import { sanitize, sanitizeLine } from "../../render/sanitize.ts";
import type { AgentSessionRuntime } from "../../runtime/agent/session-runtime.ts";
import type { Stage } from "./stage.ts";

const SIGNAL_EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 } as const;
/** What a run and the extensions get to wind up in. */
const SHUTDOWN_LIMIT_MS = 3_000;

export interface Occupancy {
  runtime: AgentSessionRuntime;
  report(error: unknown): void;
}

export class Exits {
  readonly #stage: Stage;
  readonly #ended = Promise.withResolvers<number>();
  /** The exit code, once the terminal has been given back. */
  readonly code = this.#ended.promise;
  /** Set once there is a session. */
  occupancy: Occupancy | undefined;
  #leaving = false;

  constructor(stage: Stage) {
    this.#stage = stage;
    stage.terminal.lost.subscribe(() => void this.leave(SIGNAL_EXIT_CODES.SIGHUP));
    stage.startupInterrupted.subscribe(() => void this.leave(SIGNAL_EXIT_CODES.SIGINT));
    for (const [signal, code] of Object.entries(SIGNAL_EXIT_CODES)) {
      // While another program has the terminal, the signals that keys send are meant for it.
      const fromKeyboard = signal === "SIGINT" || signal === "SIGQUIT";
      process.on(signal, () => (stage.terminal.isRunning || !fromKeyboard) && this.leave(code));
    }
    process.on("uncaughtException", (error) => this.#isExtensions(error) || this.#crash(error));
    // Nothing was left half done on the stack, so the session is worth more than the restart.
    process.on("unhandledRejection", (error) => this.#isExtensions(error) || this.#reportOrCrash(error));
  }

  async leave(code: number): Promise<void> {
    if (this.#leaving) return;
    this.#leaving = true;
    const session = this.occupancy?.runtime.session;
    this.#stage.vacate();
    if (session) await settleWithin([session.dispose()], SHUTDOWN_LIMIT_MS);
    this.#stage.screen.close();
    this.#printResumeHint();
    this.#ended.resolve(code);
  }

  #isExtensions(error: unknown): boolean {
    return this.occupancy?.runtime.session.extensionHost.reportStrayError(error) ?? false;
  }

  #reportOrCrash(error: unknown): void {
    if (this.occupancy) this.occupancy.report(error);
    else this.#crash(error);
  }

  /** Nothing more is drawn or awaited, since either may be what failed. */
  #crash(error: unknown): void {
    this.#leaving = true;
    this.#stage.screen.dispose();
    this.#stage.terminal.stop();
    const details = sanitize((error instanceof Error && error.stack) || String(error));
    process.stderr.write(`${APP_NAME} ${VERSION} stopped on an error of its own. Please report it:\n${details}\n`);
    this.#printResumeHint();
    this.#ended.resolve(1);
  }

  #printResumeHint(): void {
    const session = this.occupancy?.runtime.session;
    if (!session?.sessionManager.isPersisted() || session.sessionManager.totals.userMessages === 0) return;
    const { terminal, theme } = this.#stage;
    const { sessionFile = "", sessionId, agentDir } = session;
    // An id is looked for only where sessions are usually kept.
    const reference = isInside(agentDir, sessionFile) ? sessionId : Bun.$.escape(sessionFile);
    terminal.write(`\n${theme.fg("dim", "To continue:")} ${APP_NAME} --session ${sanitizeLine(reference)}\n`);
  }
}
