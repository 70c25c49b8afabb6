import { join } from "node:path";
import { Limiter } from "../../platform/concurrency.ts";
import { Emitter } from "../../platform/emitter.ts";
import { getAgentDir } from "../../platform/paths.ts";
import { Theme } from "../../render/theme/theme.ts";
import { ThemeManager } from "../../render/theme/theme-manager.ts";
import type { Settings } from "../../runtime/config/settings.ts";
import type { DialogHost } from "../dialogs/open-dialog.ts";
import { Keybindings } from "../keys/keybindings.ts";
import { Screen } from "../screen/screen.ts";
import { WAITING } from "../screen/status-row.ts";
import type { View } from "../screen/view.ts";
import type { InputEvent } from "../terminal/input-event.ts";
import { Terminal } from "../terminal/terminal.ts";
import { InputQueue } from "./input/input-queue.ts";
import { TypingDetector } from "./input/typing-detector.ts";

/** Where input goes once there is a session. */
interface SessionInput {
  settings(): Settings;
  /** Sees each event first, and gives those to go on with. */
  intercept(event: InputEvent): readonly InputEvent[];
  /** Gets what neither the screen nor a dialog took. */
  handleInput(event: InputEvent): void;
}

/** The terminal and what draws on it. It is there before any session, so that start-up can ask questions. */
export class TerminalUI implements DialogHost {
  readonly terminal = new Terminal();
  readonly theme = new Theme();
  readonly themes = new ThemeManager(this.theme);
  readonly keys = new Keybindings();
  readonly settings = (): Settings => this.sessionInput?.settings() ?? this.startupSettings;
  readonly screen = new Screen(this.terminal, this.theme, this.settings, this.keys);
  readonly requestRender = this.screen.requestRender;
  readonly dock = this.screen.dock;
  readonly present = (view: View): (() => void) => this.dock.present(view);
  readonly input = new InputQueue(
    (event) => this.deliver(event),
    () => this.screen.drawNow(),
  );
  readonly typing = new TypingDetector(this.keys);
  /** Ctrl+C while there is nothing else for it to stop. */
  readonly startupInterrupted = new Emitter<void>();
  private readonly questions = new Limiter(1);
  private sessionInput: SessionInput | undefined;
  private typedAhead: InputEvent[] = [];

  constructor(private readonly startupSettings: Settings) {
    this.themes.select(startupSettings.theme);
    this.terminal.appearanceChanged.subscribe((appearance) => this.themes.setTerminalAppearance(appearance));
  }

  open(): void {
    this.keys.load(join(getAgentDir(), "keybindings.json"));
    this.terminal.start();
    this.terminal.input.subscribe(this.input.receive);
    this.screen.drawNow();
  }

  attachSession(sessionInput: SessionInput): void {
    this.sessionInput = sessionInput;
    this.input.replay(this.typedAhead.splice(0));
  }

  /** On the way out only a dialog still takes keys, such as an extension's last question. */
  detachSession(): void {
    this.sessionInput &&= { ...this.sessionInput, handleInput() {} };
  }

  /**
   * Opens a dialog that the user did not ask for. It waits for a pause in typing, and for the question before it, so
   * that keys meant for something else never answer it.
   */
  ask<Module, Result>(loading: Promise<Module>, open: (module: Module) => Promise<Result>): Promise<Result> {
    const { status } = this.screen;
    return this.questions.run(async () => {
      const module = await loading;
      await this.typing.pause();
      status.notifyDesktop(WAITING);
      status.isWaiting = true;
      return open(module).finally(() => {
        status.isWaiting = false;
        this.requestRender();
      });
    });
  }

  private deliver(received: InputEvent): void {
    for (const event of this.sessionInput?.intercept(received) ?? [received]) {
      const { dialog } = this.dock;
      const key = event.type === "key" ? event.key : "";
      this.typing.observe(event);
      if (this.screen.handleInput(event)) continue;
      if (this.keys.matches(key, "app.suspend")) this.terminal.suspend();
      else if (dialog) this.deliverToDialog(dialog, event);
      else if (this.sessionInput) this.sessionInput.handleInput(event);
      else if (this.keys.matches(key, "app.clear")) this.startupInterrupted.emit();
      else this.typedAhead.push(event);
    }
  }

  private deliverToDialog(dialog: View, event: InputEvent): void {
    dialog.handleInput?.(event);
    if (this.dock.dialog === dialog) return;
    // An answer often leads to the next dialog, which the following keys are for.
    this.typing.end();
    void this.input.hold(Promise.resolve());
  }
}
