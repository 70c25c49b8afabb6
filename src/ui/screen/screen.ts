import { Emitter, type Unsubscribe } from "../../platform/emitter.ts";
import { messageOf } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { Settings } from "../../runtime/config/settings.ts";
import type { Keybindings } from "../keys/keybindings.ts";
import { copyText } from "../terminal/clipboard.ts";
import { Differ, type Frame } from "../terminal/differ.ts";
import type { InputEvent } from "../terminal/input-event.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { type BrowseAction, TranscriptView } from "../transcript/browse/transcript-view.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { ViewContext } from "../widgets/view-context.ts";
import { keepCaretInView, takeCaret, withoutCaret } from "./caret.ts";
import { FrameScheduler } from "./frame-scheduler.ts";
import { Overlays } from "./overlays.ts";
import { scrollbackOf } from "./scrollback.ts";
import { StatusRow } from "./status-row.ts";
import type { View } from "./view.ts";

/** In a window lower than this, the empty row above the status row is given to the transcript. */
const ROOMY_HEIGHT = 20;
/** What the dock must leave for the transcript and the status row, if the window has them to spare. */
const RESERVED_ROWS = 2;
const MIN_DOCK_ROWS = 4;

interface DockView extends View {
  /** Set while a dialog has the keys. */
  readonly dialog?: View | undefined;
}

/** Puts frames together: the transcript, the status row and the dock, with overlays above them. */
export class Screen {
  readonly status: StatusRow;
  readonly overlays: Overlays;
  /** The user clicked the right button with nothing selected. */
  readonly pasteRequested = new Emitter<void>();
  /** The row of the screen at which the dock was last drawn. */
  dockTop = 0;
  readonly #terminal: Terminal;
  readonly #context: ViewContext;
  readonly #differ = new Differ();
  readonly #scheduler = new FrameScheduler(() => {
    const before = this.#transcript?.blocks.totalRows ?? 0;
    this.#draw();
    return { rowsAdded: (this.#transcript?.blocks.totalRows ?? 0) - before };
  });
  readonly #subscriptions: Unsubscribe[];
  #dock: DockView | undefined;
  #transcript: Transcript | undefined;
  #currentViewer: TranscriptView | undefined;
  #disposed = false;

  constructor(terminal: Terminal, theme: Theme, settings: () => Settings, keys: Keybindings) {
    this.#terminal = terminal;
    const { requestRender } = this;
    this.#context = { theme, settings, keys, requestRender };
    this.status = new StatusRow({ ...this.#context, terminal });
    this.overlays = new Overlays(terminal, requestRender);
    this.#subscriptions = [
      terminal.invalidated.subscribe(() => this.repaint()),
      terminal.inputHandled.subscribe(() => this.drawNow()),
      theme.changed.subscribe(requestRender),
    ];
  }

  readonly requestRender = (): void => this.#scheduler.request();

  /** Draws without waiting for the next frame's turn, as after a key. */
  drawNow(): void {
    this.#scheduler.drawNow();
  }

  /** Paints the next frame whole, whatever the terminal is believed to show. */
  repaint(): void {
    this.#differ.reset();
    this.requestRender();
  }

  setDock(view: DockView): void {
    this.#dock = view;
    this.drawNow();
  }

  setTranscript(transcript: Transcript): void {
    this.#transcript = transcript;
    this.requestRender();
  }

  browse(action: BrowseAction): void {
    this.#viewer?.run(action);
    this.requestRender();
  }

  /** Takes the mouse, and the keys while an overlay or the search bar has them. False leaves the event to the dock. */
  handleInput(event: InputEvent): boolean {
    const overlay = this.overlays.focused;
    if (overlay && event.type !== "mouse") {
      overlay.handleInput?.(event);
      return true;
    }
    const viewer = this.#dock?.dialog?.fullscreen ? undefined : this.#viewer;
    if (viewer?.handleInput(event)) return true;
    if (event.type === "mouse") return true;
    // Typing brings back a dock that has scrolled away.
    if (event.text !== undefined && this.#context.settings().editorDocking === "scroll") viewer?.run("bottom");
    return false;
  }

  /** Stops drawing. */
  dispose(): void {
    this.#disposed = true;
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    this.#scheduler.cancel();
    this.#currentViewer?.dispose();
  }

  /** Gives the terminal back, with the conversation in its scrollback if the settings say so. */
  close(): void {
    if (this.#disposed) return;
    this.dispose();
    this.#terminal.stop();
    if (!this.#transcript || this.#context.settings().fullscreenExitOutput !== "transcript") return;
    this.#viewer?.prepare(this.#terminal.rows);
    this.#terminal.write(scrollbackOf(this.#transcript.blocks, this.#context.theme));
  }

  /** A new list of blocks, after a change of session or branch, is read from its end. */
  get #viewer(): TranscriptView | undefined {
    const transcript = this.#transcript;
    if (this.#currentViewer?.viewport.blocks === transcript?.blocks) return this.#currentViewer;
    this.#currentViewer?.dispose();
    this.#currentViewer =
      transcript &&
      new TranscriptView(transcript, {
        ...this.#context,
        terminal: this.#terminal,
        copy: (text) => void this.#copy(text),
        paste: () => this.pasteRequested.emit(),
      });
    return this.#currentViewer;
  }

  async #copy(text: string): Promise<void> {
    try {
      await copyText(this.#terminal, text);
      const lines = text.split("\n").length;
      this.status.flash(`Copied ${lines > 1 ? plural(lines, "line") : plural([...text].length, "character")}`);
    } catch (error) {
      this.status.flash(messageOf(error));
    }
  }

  #draw(): void {
    if (this.#disposed || !this.#terminal.isRunning) return;
    const { columns, rows: height } = this.#terminal;
    const viewer = this.#dock?.dialog?.fullscreen ? undefined : this.#viewer;
    const room = Math.max(Math.min(height, MIN_DOCK_ROWS), height - (viewer ? RESERVED_ROWS : 0));
    const dock = keepCaretInView(this.#dock?.render(columns, room) ?? [], room);
    const { rows, scrollingRows, pictures } = viewer
      ? this.#stack(viewer, viewer.searchBar ? withoutCaret(dock) : dock)
      : { rows: [...dock], scrollingRows: 0, pictures: [] };
    this.dockTop = rows.length - dock.length;

    const padded = Array.from({ length: height }, (_, y) => rows[y] ?? "");
    const shown = this.overlays.focused ? withoutCaret(padded) : padded;
    this.overlays.paint(shown);
    const cursor = takeCaret(shown, this.#context.settings().showHardwareCursor);
    const frame = { columns, rows: shown, scrollingRows, pictures: this.overlays.isShowing ? [] : pictures, cursor };
    const output = this.#differ.update(frame);
    if (output !== "") this.#terminal.write(output);
  }

  #stack(viewer: TranscriptView, dock: readonly string[]): Pick<Frame, "rows" | "scrollingRows" | "pictures"> {
    const { columns, rows: height } = this.#terminal;
    const { outputPad, editorDocking } = this.#context.settings();
    const free = height - dock.length;
    const between = Math.max(0, Math.min(height >= ROOMY_HEIGHT ? 2 : 1, free));
    const viewportRows = free - between;
    viewer.prepare(viewportRows);

    const docked = editorDocking === "fixed";
    const transcript = viewportRows > 0 ? viewer.render(docked ? 0 : dock.length) : { rows: [], pictures: [] };
    const rows = docked ? Array.from({ length: viewportRows }, (_, y) => transcript.rows[y] ?? "") : transcript.rows;
    const width = Math.max(1, columns - outputPad - 1);
    const rowsBelow = Math.max(0, viewer.viewport.rowsBelow - Math.max(0, rows.length - viewportRows));
    const interruptible = !this.#dock?.dialog && !this.overlays.focused;
    const status = viewer.searchBar?.render(width) ?? this.status.render(width, { rowsBelow, interruptible });
    const statusRows = ["", status && " ".repeat(outputPad) + status].slice(2 - between);
    return { rows: [...rows, ...statusRows, ...dock], scrollingRows: rows.length, pictures: transcript.pictures };
  }
}
