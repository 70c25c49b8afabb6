import { shownText } from "../../../render/text/line.ts";
import { padEnd, truncate } from "../../../render/text/width.ts";
import type { InputEvent } from "../../terminal/input-event.ts";
import type { Placement } from "../../terminal/pictures.ts";
import type { PlacedRow } from "../block-list.ts";
import type { Transcript } from "../transcript.ts";
import { type BrowseContext, MouseHandler } from "./mouse-handler.ts";
import { SearchBar } from "./search-bar.ts";
import { repaint } from "./selection.ts";
import { Viewport } from "./viewport.ts";

/** Rows that stay in view across a page, for the eye to hold on to. */
const PAGE_OVERLAP = 2;

const MOVES = {
  pageUp: (viewport) => viewport.scrollBy(-Math.max(1, viewport.height - PAGE_OVERLAP)),
  pageDown: (viewport) => viewport.scrollBy(Math.max(1, viewport.height - PAGE_OVERLAP)),
  halfPageUp: (viewport) => viewport.scrollBy(-Math.ceil(viewport.height / 2)),
  halfPageDown: (viewport) => viewport.scrollBy(Math.ceil(viewport.height / 2)),
  lineUp: (viewport) => viewport.scrollBy(-1),
  lineDown: (viewport) => viewport.scrollBy(1),
  top: (viewport) => viewport.scrollTo({ block: 0, row: 0 }),
  bottom: (viewport) => viewport.follow(),
  lastBlock: (viewport) => viewport.scrollTo({ block: viewport.blocks.length - 1, row: 0 }),
  previousPrompt: (viewport) => viewport.jumpToPrompt(-1),
  nextPrompt: (viewport) => viewport.jumpToPrompt(1),
} satisfies Record<string, (viewport: Viewport) => void>;

export type BrowseAction = keyof typeof MOVES | "search";

/** The reader's view of one list of blocks: where it is scrolled to, what is selected and what is searched for. */
export class TranscriptView {
  readonly viewport: Viewport;
  readonly mouse: MouseHandler;
  searchBar: SearchBar | undefined;
  /** How many rows the transcript grew by for the last frame. */
  rowsAdded = 0;
  private width = 0;
  /** How many frames in succession have each added more rows than are in view. */
  private floodedFrames = 0;

  constructor(
    private readonly transcript: Transcript,
    private readonly context: BrowseContext,
  ) {
    this.viewport = new Viewport(transcript.blocks);
    this.mouse = new MouseHandler(this.viewport, context);
  }

  run(action: BrowseAction): void {
    if (action === "search") this.toggleSearch();
    else MOVES[action](this.viewport);
  }

  /** Whether the event was used up here. */
  handleInput(event: InputEvent): boolean {
    if (event.type === "mouse") this.mouse.handle(event);
    else if (this.searchBar) return this.searchBar.handleInput(event);
    else if (event.text !== undefined) this.mouse.cancel();
    return event.type === "mouse";
  }

  /** Fits the viewport to a frame, which is then drawn by `render`. */
  prepare(height: number): void {
    const { viewport, transcript } = this;
    const { terminal, settings } = this.context;
    const width = Math.max(1, terminal.columns - settings().outputPad - 1);
    const rowsBefore = viewport.blocks.totalRows;
    if (width !== this.width) {
      this.mouse.cancel();
      viewport.keepPlace(() => transcript.prepare(width, terminal.cellSize));
    } else {
      transcript.prepare(width, terminal.cellSize);
    }
    this.width = width;
    viewport.height = Math.max(1, height);
    this.rowsAdded = viewport.blocks.totalRows - rowsBefore;
    this.floodedFrames = viewport.isFollowing && this.rowsAdded > height ? this.floodedFrames + 1 : 0;
    this.searchBar?.settle();
  }

  /** The rows in view, and `extra` more below them. */
  render(extra: number): { rows: string[]; pictures: Placement[] } {
    const { viewport, width } = this;
    const { theme, settings } = this.context;
    const { outputPad, fullscreenScrollbar } = settings();
    const pad = " ".repeat(outputPad);
    const shown = viewport.rows(extra);
    this.mouse.shown = shown;
    const showBar = fullscreenScrollbar === "always" || (fullscreenScrollbar === "auto" && !viewport.isFollowing);
    const thumb = showBar && viewport.rowsAbove + viewport.rowsBelow > 0 && viewport.thumb;
    // Code that is gone by the next frame is not worth its colours. If it stays, that frame gives them.
    const fleeting = this.floodedFrames > 1;
    if (fleeting) this.transcript.changed.emit();
    const rows = shown.map((placed, y) => {
      const text = fleeting ? placed.line.text : this.marked(placed);
      if (!thumb || y >= viewport.height) return text === "" ? "" : pad + text;
      const onThumb = y >= thumb.top && y < thumb.top + thumb.size;
      const bar = onThumb ? theme.fg("scrollbarThumb", "┃") : theme.fg("scrollbarTrack", "│");
      return `${pad}${padEnd(truncate(text, width, ""), width)}\x1b[0m${bar}`;
    });
    return { rows, pictures: placementsIn(shown, outputPad) };
  }

  private toggleSearch(): void {
    this.searchBar?.settle();
    this.searchBar = this.searchBar ? undefined : new SearchBar(this.viewport, this.context, () => this.toggleSearch());
  }

  private marked(placed: PlacedRow): string {
    const shown = shownText(placed.line);
    const text = this.searchBar?.mark(placed, shown) ?? shown;
    const columns = this.mouse.selection?.columnsOf(placed);
    return columns ? repaint(text, columns.from, columns.to, (plain) => this.context.theme.inverse(plain)) : text;
  }
}

function placementsIn(rows: readonly PlacedRow[], left: number): Placement[] {
  const placements: Placement[] = [];
  for (const [y, { line }] of rows.entries()) {
    if (!line.strip) continue;
    const last = placements.at(-1);
    const { picture, row } = line.strip;
    if (last?.picture === picture) last.rows++;
    else placements.push({ picture, x: left + (line.margin ?? 0), y, firstRow: row, rows: 1 });
  }
  return placements;
}
