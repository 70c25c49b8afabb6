import { Emitter } from "../../platform/emitter.ts";
import { messageOf } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import { shownText } from "../../render/text/line.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { Settings } from "../../runtime/config/settings.ts";
import { Dock } from "../dock/dock.ts";
import type { Keybindings } from "../keys/keybindings.ts";
import { copyText } from "../terminal/clipboard.ts";
import { Differ, type Frame, printable } from "../terminal/differ.ts";
import type { InputEvent } from "../terminal/input-event.ts";
import type { Terminal } from "../terminal/terminal.ts";
import type { BlockList } from "../transcript/block-list.ts";
import { type BrowseAction, TranscriptView } from "../transcript/browse/transcript-view.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { ViewContext } from "../widgets/view-context.ts";
import { keepCaretInView, takeCaret, withoutCaret } from "./caret.ts";
import { FrameScheduler } from "./frame-scheduler.ts";
import { Overlays } from "./overlays.ts";
import { StatusRow } from "./status-row.ts";

/** In a window lower than this, the empty row above the status row is given to the transcript. */
const ROOMY_HEIGHT = 20;
/** What the dock must leave for the transcript and the status row, if the window has them to spare. */
const RESERVED_ROWS = 2;
const MIN_DOCK_ROWS = 4;
/** Terminals keep about this much by default, and quitting a long session should not take seconds. */
const MAX_SCROLLBACK_ROWS = 2000;

/** Puts frames together: the transcript, the status row and the dock, with overlays above them. */
export class Screen {
  readonly dock = new Dock(() => this.requestRender());
  readonly status: StatusRow;
  readonly overlays: Overlays;
  /** The user clicked the right button with nothing selected. */
  readonly pasteRequested = new Emitter<void>();
  /** The row of the screen at which the dock was last drawn. */
  private dockTop = 0;
  private readonly context: ViewContext;
  private readonly differ = new Differ();
  private readonly scheduler = new FrameScheduler(() => this.draw());
  private transcript: Transcript | undefined;
  private lastViewer: TranscriptView | undefined;
  private disposed = false;

  constructor(
    private readonly terminal: Terminal,
    theme: Theme,
    settings: () => Settings,
    keys: Keybindings,
  ) {
    this.context = { theme, settings, keys, requestRender: this.requestRender };
    this.status = new StatusRow({ ...this.context, terminal, requestFrame: () => this.scheduler.request() });
    this.overlays = new Overlays(terminal, this.requestRender);
    terminal.invalidated.subscribe(() => this.repaint());
    terminal.inputHandled.subscribe(() => this.drawNow());
    theme.changed.subscribe(this.requestRender);
  }

  /** Anything may have changed. The transcript and the spinner ask for their frames without this, and leave the dock be. */
  readonly requestRender = (): void => {
    this.dock.invalidate();
    this.scheduler.request();
  };

  /** Draws without waiting for the next frame's turn, as after a key. */
  drawNow(): void {
    this.dock.invalidate();
    this.scheduler.drawNow();
  }

  /** Paints the next frame whole, whatever the terminal is believed to show. */
  repaint(): void {
    this.differ.reset();
    this.requestRender();
  }

  setTranscript(transcript: Transcript): void {
    this.transcript = transcript;
    transcript.changed.subscribe(() => this.scheduler.request());
    this.requestRender();
  }

  browse(action: BrowseAction): void {
    this.viewer?.run(action);
    this.requestRender();
  }

  /** Takes the mouse, and the keys while an overlay or the search bar has them. False leaves a key to the caller. */
  handleInput(event: InputEvent): boolean {
    const overlay = this.overlays.focused;
    if (overlay && event.type !== "mouse") {
      overlay.view.handleInput?.(event);
      return true;
    }
    if (!overlay && event.type === "mouse" && this.dock.point({ ...event, y: event.y - this.dockTop })) return true;
    const viewer = this.dock.dialog?.fullscreen ? undefined : this.viewer;
    if (viewer?.handleInput(event) || event.type === "mouse") return true;
    // Typing brings back a dock that has scrolled away.
    if (event.text !== undefined && this.context.settings().editorDocking === "scroll") viewer?.run("bottom");
    return false;
  }

  /** Stops drawing. */
  dispose(): void {
    this.disposed = true;
    this.lastViewer?.mouse.cancel();
  }

  /** Gives the terminal back, with the conversation in its scrollback if the settings say so. */
  close(): void {
    if (this.disposed) return;
    this.dispose();
    this.terminal.stop();
    if (!this.viewer || this.context.settings().fullscreenExitOutput !== "transcript") return;
    this.viewer.prepare(this.terminal.rows);
    this.terminal.write(scrollbackOf(this.viewer.viewport.blocks, this.context.theme));
  }

  /** A new list of blocks, after a change of session or branch, is read from its end. */
  private get viewer(): TranscriptView | undefined {
    const { transcript, terminal } = this;
    if (!transcript || this.lastViewer?.viewport.blocks === transcript.blocks) return this.lastViewer;
    this.lastViewer?.mouse.cancel();
    const copy = async (text: string): Promise<void> => this.status.flash(await this.copy(text).catch(messageOf));
    const paste = (): void => this.pasteRequested.emit();
    this.lastViewer = new TranscriptView(transcript, { ...this.context, terminal, copy, paste });
    return this.lastViewer;
  }

  private async copy(text: string): Promise<string> {
    await copyText(this.terminal, text);
    const lines = text.split("\n").length;
    return `Copied ${lines > 1 ? plural(lines, "line") : plural([...text].length, "character")}`;
  }

  private draw(): { rowsAdded: number } {
    if (this.disposed || !this.terminal.isRunning) return { rowsAdded: 0 };
    const { columns, rows: height } = this.terminal;
    const viewer = this.dock.dialog?.fullscreen ? undefined : this.viewer;
    const room = Math.max(Math.min(height, MIN_DOCK_ROWS), height - (viewer ? RESERVED_ROWS : 0));
    const dock = keepCaretInView(this.dock.render(columns, room), room);
    const above = viewer ? this.drawAboveDock(viewer, dock.length) : { rows: [], scrollingRows: 0, pictures: [] };
    this.dockTop = above.rows.length;

    const stacked = [...above.rows, ...(viewer?.searchBar ? withoutCaret(dock) : dock)];
    const rows = fit(this.overlays.focused ? withoutCaret(stacked) : stacked, height);
    this.overlays.paint(rows);
    const cursor = takeCaret(rows, this.context.settings().showHardwareCursor);
    const pictures = this.overlays.isShowing ? [] : above.pictures;
    this.terminal.write(this.differ.update({ ...above, columns, rows, pictures, cursor }));
    return { rowsAdded: viewer?.rowsAdded ?? 0 };
  }

  private drawAboveDock(viewer: TranscriptView, dockRows: number): Pick<Frame, "rows" | "scrollingRows" | "pictures"> {
    const { columns, rows: height } = this.terminal;
    const { outputPad, editorDocking } = this.context.settings();
    const between = Math.max(0, Math.min(height >= ROOMY_HEIGHT ? 2 : 1, height - dockRows));
    const viewportRows = height - dockRows - between;
    viewer.prepare(viewportRows);

    const docked = editorDocking === "fixed";
    const transcript = viewportRows > 0 ? viewer.render(docked ? 0 : dockRows) : { rows: [], pictures: [] };
    const rows = docked ? fit(transcript.rows, viewportRows) : transcript.rows;
    const width = Math.max(1, columns - outputPad - 1);
    const rowsBelow = Math.max(0, viewer.viewport.rowsBelow - Math.max(0, rows.length - viewportRows));
    const interruptible = !this.dock.dialog && !this.overlays.focused;
    const status = viewer.searchBar?.render(width) ?? this.status.render(width, rowsBelow, interruptible);
    const statusRows = ["", status && " ".repeat(outputPad) + status].slice(2 - between);
    return { rows: [...rows, ...statusRows], scrollingRows: rows.length, pictures: transcript.pictures };
  }
}

function fit(rows: readonly string[], height: number): string[] {
  return rows.concat(Array(Math.max(0, height - rows.length)).fill("")).slice(0, height);
}

/** The end of the conversation, without the header, as text to print. */
function scrollbackOf(blocks: BlockList, theme: Theme): string {
  const start = blocks.move(blocks.end, -MAX_SCROLLBACK_ROWS);
  const shown = [...blocks.rowsFrom(start)].filter(({ block, line }) => block > 0 && !line.strip);
  const rows = shown.map(({ line }) => `${printable(shownText(line))}\n`).join("");
  return start.block === 0 ? rows : `${theme.fg("dim", "… the rest is in the session")}\n${rows}`;
}
