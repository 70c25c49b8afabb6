import { shownText } from "../../../render/text/line.ts";
import { padEnd, truncate } from "../../../render/text/width.ts";
import type { InputEvent, MouseEvent } from "../../terminal/input-event.ts";
import type { Placement } from "../../terminal/pictures.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import type { ViewContext } from "../../widgets/view-context.ts";
import type { PlacedRow } from "../block-list.ts";
import type { Transcript } from "../transcript.ts";
import { MouseHandler } from "./mouse-handler.ts";
import { thumbOf } from "./scrollbar.ts";
import { SearchBar } from "./search-bar.ts";
import { type Point, repaint } from "./selection.ts";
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
  top: (viewport) => viewport.scrollToStart(),
  bottom: (viewport) => viewport.follow(),
  lastBlock: (viewport) => viewport.scrollTo({ block: viewport.blocks.length - 1, row: 0 }),
  previousPrompt: (viewport) => viewport.jumpToPrompt(-1),
  nextPrompt: (viewport) => viewport.jumpToPrompt(1),
} satisfies Record<string, (viewport: Viewport) => void>;

export type BrowseAction = keyof typeof MOVES | "search";

export interface TranscriptViewHost extends ViewContext {
  terminal: Pick<Terminal, "columns" | "cellSize">;
  copy(text: string): void;
  paste(): void;
}

/** The reader's view of one list of blocks: where it is scrolled to, what is selected and what is searched for. */
export class TranscriptView {
  readonly viewport: Viewport;
  searchBar: SearchBar | undefined;
  readonly #transcript: Transcript;
  readonly #host: TranscriptViewHost;
  readonly #pointer: MouseHandler;
  #shown: readonly PlacedRow[] = [];
  #width = 0;
  /** How many frames in succession have each added more rows than are in view. */
  #floodedFrames = 0;

  constructor(transcript: Transcript, host: TranscriptViewHost) {
    this.#transcript = transcript;
    this.#host = host;
    this.viewport = new Viewport(transcript.blocks);
    this.#pointer = new MouseHandler(this.viewport, {
      shownRows: () => this.#shown,
      columns: () => ({
        text: host.settings().outputPad,
        scrollbar: host.settings().fullscreenScrollbar === "hidden" ? undefined : host.terminal.columns - 1,
      }),
      selected: () => host.settings().copyOnSelect && this.#copySelection(),
      clicked: (point) => this.#toggleAt(point),
      requestRender: () => host.requestRender(),
    });
  }

  run(action: BrowseAction): void {
    if (action !== "search") MOVES[action](this.viewport);
    else if (this.searchBar) this.#closeSearch();
    else this.#openSearch();
  }

  /** Whether the event was used up here. */
  handleInput(event: InputEvent): boolean {
    if (event.type === "mouse") {
      this.#handleMouse(event);
      return true;
    }
    if (this.searchBar) return this.searchBar.handleInput(event);
    if (event.text !== undefined) this.#pointer.cancel();
    return false;
  }

  /** Fits the viewport to a frame, which is then drawn by `render`. */
  prepare(height: number): void {
    const { terminal, settings } = this.#host;
    const width = Math.max(1, terminal.columns - settings().outputPad - 1);
    const rowsBefore = this.viewport.blocks.totalRows;
    const prepare = (): void => this.#transcript.prepare(width, terminal.cellSize);
    if (width === this.#width) {
      prepare();
    } else {
      this.#pointer.cancel();
      this.viewport.keepPlace(prepare);
    }
    this.#width = width;
    this.viewport.height = Math.max(1, height);
    const flooded = this.viewport.isFollowing && this.viewport.blocks.totalRows - rowsBefore > height;
    this.#floodedFrames = flooded ? this.#floodedFrames + 1 : 0;
    this.searchBar?.settle();
  }

  /** The rows in view, and `extra` more below them. */
  render(extra: number): { rows: string[]; pictures: Placement[] } {
    const { theme, settings } = this.#host;
    const { outputPad, fullscreenScrollbar } = settings();
    this.#shown = this.viewport.rows(extra);
    const showBar = fullscreenScrollbar === "always" || (fullscreenScrollbar === "auto" && !this.viewport.isFollowing);
    const thumb = showBar ? thumbOf(this.viewport) : undefined;
    // Code that is gone by the next frame is not worth its colours. If it stays, that frame gives them.
    const fleeting = this.#floodedFrames > 1;
    if (fleeting) this.#host.requestRender();
    const rows = this.#shown.map((placed, y) => {
      const text = fleeting ? placed.line.text : this.#marked(placed);
      const pad = " ".repeat(outputPad);
      if (!thumb || y >= this.viewport.height) return text === "" ? "" : pad + text;
      const onThumb = y >= thumb.top && y < thumb.top + thumb.size;
      const bar = onThumb ? theme.fg("scrollbarThumb", "┃") : theme.fg("scrollbarTrack", "│");
      return `${pad}${padEnd(truncate(text, this.#width, ""), this.#width)}\x1b[0m${bar}`;
    });
    return { rows, pictures: placementsIn(this.#shown, outputPad) };
  }

  dispose(): void {
    this.#pointer.cancel();
  }

  #openSearch(): void {
    this.searchBar = new SearchBar(this.viewport, {
      theme: this.#host.theme,
      keys: this.#host.keys,
      toggle: (block) => this.#transcript.toggle(block),
      close: () => this.#closeSearch(),
    });
  }

  #closeSearch(): void {
    this.searchBar?.settle();
    this.searchBar = undefined;
  }

  #marked(placed: PlacedRow): string {
    const shown = shownText(placed.line);
    const text = this.searchBar?.mark(placed, shown) ?? shown;
    const columns = this.#pointer.selection?.columnsOf(placed);
    return columns ? repaint(text, columns.from, columns.to, (plain) => this.#host.theme.inverse(plain)) : text;
  }

  #handleMouse(event: MouseEvent): void {
    if (event.action === "wheelUp" || event.action === "wheelDown") {
      this.viewport.scrollBy(this.#host.settings().wheelScrollLines * (event.action === "wheelUp" ? -1 : 1));
      this.#pointer.scrolled();
    } else if (event.button === "left") {
      this.#pointer.handle(event);
    } else if (event.button === "right" && event.action === "press") {
      if (this.#pointer.selection) this.#copySelection();
      else this.#host.paste();
      this.#pointer.cancel();
    }
  }

  #copySelection(): void {
    const text = this.#pointer.selection?.text();
    if (text) this.#host.copy(text);
  }

  /** Only a block's first row and its hints are handles, so that clicking the window to focus it folds nothing. */
  #toggleAt({ block: index, row }: Point): void {
    const { blocks } = this.viewport;
    const block = blocks.at(index);
    const rows = blocks.rowsOf(index);
    const isHandle = row === rows.findIndex(({ text }) => text !== "") || rows[row]?.ornament;
    if (block?.fold && isHandle) this.viewport.keepTop(() => this.#transcript.toggle(block));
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
