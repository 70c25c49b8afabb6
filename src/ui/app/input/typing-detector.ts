import { EDITOR_ACTIONS } from "../../keys/actions.ts";
import type { Keybindings } from "../../keys/keybindings.ts";
import type { InputEvent } from "../../terminal/input-event.ts";

/** Long enough to tell a pause from the gap between two words. */
const PAUSE_MS = 700;
const POLL_MS = 20;

/** Knows whether the user is in the middle of writing something, whose rest a new dialog would take for its answer. */
export class TypingDetector {
  private busyUntil = 0;

  constructor(private readonly keys: Keybindings) {}

  /** Pasting, deleting and moving about are writing too. Enter and the application's shortcuts end it. */
  observe(event: InputEvent): void {
    if (event.type === "mouse") return;
    const edit = event.type === "key" ? this.keys.find(event.key, EDITOR_ACTIONS) : undefined;
    const writes = event.text !== undefined || (edit !== undefined && edit !== "tui.input.submit");
    this.busyUntil = writes ? performance.now() + PAUSE_MS : 0;
  }

  end(): void {
    this.busyUntil = 0;
  }

  /** It first lets what is waiting to be read come in. */
  async pause(): Promise<void> {
    await Bun.sleep(1);
    while (performance.now() < this.busyUntil) await Bun.sleep(POLL_MS);
  }
}
