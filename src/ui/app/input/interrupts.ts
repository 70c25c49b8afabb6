import { runCommand } from "../../commands/builtin-commands.ts";
import type { App } from "../app.ts";
import type { Submitter } from "./submitter.ts";

const DOUBLE_ESCAPE_MS = 500;
const QUIT_WINDOW_MS = 1_500;

/** Escape and Ctrl+C: each stops the work in hand, and means something else when pressed twice with none. */
export class Interrupts {
  readonly #app: App;
  readonly #submitter: Submitter;
  readonly #pressedAt = new Map<"escape" | "clear", number>();

  constructor(app: App, submitter: Submitter) {
    this.#app = app;
    this.#submitter = submitter;
  }

  async escape(): Promise<void> {
    if (this.#stopWork() || !this.#app.editor.isEmpty || !this.#isRepeat("escape", DOUBLE_ESCAPE_MS)) return;
    this.#pressedAt.clear();
    const { doubleEscapeAction } = this.#app.ui.settings();
    if (doubleEscapeAction !== "none") await runCommand(this.#app, doubleEscapeAction);
  }

  clear(): void {
    if (this.#stopWork()) return;
    const { editor, ui, quit } = this.#app;
    if (this.#isRepeat("clear", QUIT_WINDOW_MS) && editor.isEmpty) {
      quit();
      return;
    }
    // Taken, not dropped: it is in the history if the key was a mistake.
    editor.take();
    ui.screen.status.flash(`Press ${ui.keys.text("app.clear")} again to quit`, QUIT_WINDOW_MS);
  }

  #stopWork(): boolean {
    const { session, attempt } = this.#app;
    const hadPrompt = this.#submitter.abandon();
    if (!hadPrompt && session.isIdle && !session.isBashRunning) return false;
    this.#pressedAt.clear();
    session.abortBash();
    attempt(() => session.abort());
    return true;
  }

  #isRepeat(key: "escape" | "clear", windowMs: number): boolean {
    const now = performance.now();
    const before = this.#pressedAt.get(key) ?? Number.NEGATIVE_INFINITY;
    this.#pressedAt.set(key, now);
    return now - before < windowMs;
  }
}
