import { Emitter } from "../../platform/emitter.ts";
import { Memo } from "../../platform/memo.ts";
import type { SessionEvent } from "../../runtime/agent/events.ts";
import type { NoticeType } from "../../runtime/extensions/api/ui.ts";
import type { SessionEntry } from "../../runtime/session/entries.ts";
import type { AgentMessage } from "../../runtime/session/messages.ts";
import type { View } from "../screen/view.ts";
import type { CellSize } from "../terminal/pictures.ts";
import type { Block, BlockContext } from "./block.ts";
import { BlockList } from "./block-list.ts";
import { NoticeBlock } from "./blocks/notice.ts";
import { ProseBlock } from "./blocks/prose.ts";
import { Conversation } from "./conversation.ts";
import type { Renderers } from "./renderers.ts";
import { ShellCard } from "./tools/shell-card.ts";

/** What the session has said, as blocks. It is fed entries and events, and knows nothing of what is in view. */
export class Transcript implements BlockContext {
  /** It needs a frame. A block that only grows asks for no more than that, so the dock is not drawn again for it. */
  readonly changed = new Emitter<void>();
  readonly dispose: () => void;
  /** Replaced by `showEntries`. */
  blocks = new BlockList();
  /** Call `refresh` after changing any of these three. */
  renderers: Renderers | undefined;
  hiddenThinkingLabel: string | undefined;
  extensionHeader: View | undefined;
  cellSize: CellSize = { width: 1, height: 2 };
  private ownHeader: View | undefined;
  /** The first block, which scrolls away with the rest. An extension's may animate. */
  private readonly header: Block = {
    isVolatile: true,
    estimatedRows: 4,
    searchText: () => "",
    layOut: (width) =>
      (this.extensionHeader ?? this.ownHeader)?.render(width, Number.MAX_SAFE_INTEGER).map((text) => ({ text })) ?? [],
  };
  private conversation = new Conversation(this);
  private readonly drawnWith = new Memo<void>();
  /** Stored entries are measured only once they are seen. */
  private restoring = false;

  constructor(readonly view: BlockContext["view"]) {
    this.blocks.push(this.header);
    this.thinkingHidden = view.settings().hideThinkingBlock;
    this.dispose = view.theme.changed.subscribe(() => this.refresh());
  }

  /** An empty transcript that draws as this one does, for another conversation. */
  sibling(requestRender: () => void): Transcript {
    const sibling = new Transcript(this.view);
    sibling.renderers = this.renderers;
    sibling.changed.subscribe(requestRender);
    return sibling;
  }

  get toolsExpanded(): boolean {
    return this.blocks.open.details;
  }

  set toolsExpanded(expanded: boolean) {
    this.blocks.setAllOpen("details", expanded);
    this.refresh();
  }

  get thinkingHidden(): boolean {
    return !this.blocks.open.thinking;
  }

  set thinkingHidden(hidden: boolean) {
    this.blocks.setAllOpen("thinking", !hidden);
    this.refresh();
  }

  setHeader(view: View | undefined): void {
    this.ownHeader = view;
    this.redraw(this.header);
  }

  /** Starts afresh from a branch of the session, root first. */
  showEntries(entries: readonly SessionEntry[]): void {
    this.refresh();
    this.blocks = new BlockList(this.blocks.open);
    this.blocks.push(this.header);
    this.conversation = new Conversation(this);
    this.restoring = true;
    for (const entry of entries) this.conversation.addEntry(entry);
    this.restoring = false;
  }

  /** Adds finished messages. The first lot may be long, so it counts as stored. */
  addMessages(messages: readonly AgentMessage[]): void {
    this.restoring = this.blocks.length === 1;
    for (const message of messages) this.conversation.addMessage(message);
    this.restoring = false;
  }

  handleEvent(event: SessionEvent): void {
    this.conversation.handleEvent(event);
  }

  notice(level: NoticeType, text: string): void {
    this.add(new NoticeBlock(this.view.theme, level, text));
  }

  appendMarkdown(text: string): void {
    this.add(new ProseBlock(this, "text", text));
  }

  /** Shows a command of the user's own while it runs. */
  startShell(command: string, excluded: boolean): ShellCard {
    const card = new ShellCard(this, command, excluded);
    this.add(card);
    return card;
  }

  add(block: Block): void {
    this.blocks.push(block);
    this.redraw(block);
    if (!this.restoring) this.view.requestRender();
  }

  redraw(block: Block): void {
    if (this.restoring) return;
    this.blocks.redraw(block);
    this.changed.emit();
  }

  /** Has everything drawn again, after a change to what it is drawn with. */
  refresh(): void {
    this.blocks.release();
    this.changed.emit();
    this.view.requestRender();
  }

  /** Readies the blocks for a frame. */
  prepare(width: number, cellSize: CellSize): void {
    this.cellSize = cellSize;
    this.drawnWith.get([this.view.settings(), cellSize], () => this.blocks.release());
    this.blocks.prepare(width);
  }
}
