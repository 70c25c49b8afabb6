import { describeDiagnostic } from "../../platform/errors.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { SessionEvent } from "../../runtime/agent/events.ts";
import type { Settings } from "../../runtime/config/settings.ts";
import type { SessionEntry } from "../../runtime/session/entries.ts";
import type { AgentMessage } from "../../runtime/session/messages.ts";
import type { View } from "../screen/view.ts";
import { type Block, type BlockContext, FoldGroup } from "./block.ts";
import { BlockList } from "./block-list.ts";
import { HeaderBlock } from "./blocks/header.ts";
import { NoticeBlock, type NoticeLevel } from "./blocks/notice.ts";
import { ProseBlock } from "./blocks/prose.ts";
import { Conversation } from "./conversation.ts";
import type { Renderers } from "./renderers.ts";
import { type LiveShell, shellCard } from "./tools/shell-card.ts";

export interface TranscriptOptions {
  theme: Theme;
  readonly cwd: string;
  settings(): Settings;
  /** The key that runs an action, for a hint; empty if it has none. */
  keyText(action: string): string;
  requestRender(): void;
}

/** What the session has said, as blocks. It is fed entries and events, and knows nothing of what is in view. */
export class Transcript {
  readonly dispose: () => void;
  readonly #options: TranscriptOptions;
  readonly #context: BlockContext;
  readonly #header = new HeaderBlock();
  #ownHeader: View | undefined;
  #extensionHeader: View | undefined;
  #blocks = new BlockList();
  #conversation: Conversation;
  #settings: Settings;
  /** Stored entries are measured only once they are seen. */
  #restoring = false;

  constructor(options: TranscriptOptions) {
    this.#options = options;
    this.#settings = options.settings();
    this.#context = {
      theme: options.theme,
      get cwd() {
        return options.cwd;
      },
      renderers: undefined,
      details: new FoldGroup(false),
      thinking: new FoldGroup(!this.#settings.hideThinkingBlock),
      hiddenThinkingLabel: undefined,
      cellSize: { width: 1, height: 2 },
      settings: () => options.settings(),
      keyText: (action) => options.keyText(action),
      changed: (block) => this.#changed(block),
    };
    this.#blocks.push(this.#header);
    this.#conversation = new Conversation(this.#context, (block) => this.#add(block));
    this.dispose = options.theme.changed.subscribe(() => this.refresh());
  }

  /** An empty transcript that draws as this one does, for another conversation. */
  sibling(requestRender: () => void): Transcript {
    const sibling = new Transcript({ ...this.#options, requestRender });
    sibling.#context.renderers = this.#context.renderers;
    return sibling;
  }

  /** Replaced by `showEntries`. */
  get blocks(): BlockList {
    return this.#blocks;
  }

  get toolsExpanded(): boolean {
    return this.#context.details.open;
  }

  set toolsExpanded(expanded: boolean) {
    this.#context.details.open = expanded;
    this.refresh();
  }

  get thinkingHidden(): boolean {
    return !this.#context.thinking.open;
  }

  set thinkingHidden(hidden: boolean) {
    this.#context.thinking.open = !hidden;
    this.refresh();
  }

  setRenderers(renderers: Renderers): void {
    this.#context.renderers = renderers;
    this.refresh();
  }

  setHiddenThinkingLabel(label: string | undefined): void {
    this.#context.hiddenThinkingLabel = label;
    this.refresh();
  }

  setHeader(view: View | undefined): void {
    this.#ownHeader = view;
    this.replaceHeader(this.#extensionHeader);
  }

  /** Shows an extension's header in place of ours; undefined brings ours back. */
  replaceHeader(view: View | undefined): void {
    this.#extensionHeader = view;
    this.#header.view = view ?? this.#ownHeader;
    this.#changed(this.#header);
  }

  /** Starts afresh from a branch of the session, root first. */
  showEntries(entries: readonly SessionEntry[]): void {
    this.#blocks.release();
    this.#blocks = new BlockList();
    this.#blocks.push(this.#header);
    this.#conversation = new Conversation(this.#context, (block) => this.#add(block));
    this.#restoring = true;
    for (const entry of entries) this.#conversation.addEntry(entry);
    this.#restoring = false;
    this.#options.requestRender();
  }

  /** Adds finished messages. The first lot may be long, so it counts as stored. */
  addMessages(messages: readonly AgentMessage[]): void {
    this.#restoring = this.#blocks.length === 1;
    for (const message of messages) this.#conversation.addMessage(message);
    this.#restoring = false;
  }

  handleEvent(event: SessionEvent): void {
    switch (event.type) {
      case "message_update":
        this.#conversation.receive(event.assistantMessageEvent);
        break;
      case "message_end":
        this.#conversation.addMessage(event.message);
        break;
      case "tool_execution_start":
      case "tool_execution_update":
      case "tool_execution_end":
        this.#conversation.follow(event);
        break;
      case "entry_appended":
        this.#conversation.addEntry(event.entry);
        break;
      case "compaction_end":
        this.#showCompaction(event);
        break;
      case "model_fallback_start":
        this.notice("warning", sanitize(`Trying ${event.to} in place of ${event.from}.`));
        break;
      case "notice":
        this.notice(event.notice.type, sanitize(describeDiagnostic(event.notice)));
        break;
    }
  }

  notice(level: NoticeLevel, text: string): void {
    this.#add(new NoticeBlock(this.#context.theme, level, text));
  }

  appendMarkdown(text: string): void {
    this.#add(new ProseBlock(this.#context, "text", text));
  }

  /** Shows a command of the user's own while it runs. */
  startShell(command: string, excluded: boolean): LiveShell {
    const { card, shell } = shellCard(this.#context, command, excluded);
    this.#add(card);
    return shell;
  }

  /** Opens a folded block, or folds an open one. */
  toggle(block: Block): void {
    block.fold?.toggle();
    this.#changed(block);
  }

  /** Has everything drawn again, after a change to what it is drawn with. */
  refresh(): void {
    this.#blocks.release();
    this.#options.requestRender();
  }

  /** Readies the blocks for a frame. */
  prepare(width: number, cellSize: BlockContext["cellSize"]): void {
    const settings = this.#options.settings();
    if (settings !== this.#settings || cellSize !== this.#context.cellSize) this.#blocks.release();
    this.#settings = settings;
    this.#context.cellSize = cellSize;
    this.#blocks.prepare(width);
  }

  #showCompaction({ result, aborted, errorMessage }: SessionEvent & { type: "compaction_end" }): void {
    if (result) {
      const { summary, tokensBefore, estimatedTokensAfter, compactedText } = result;
      this.#conversation.addCompaction(summary, compactedText !== undefined, tokensBefore, estimatedTokensAfter);
    }
    if (result?.warning) this.notice("warning", sanitize(result.warning));
    if (aborted) this.notice("info", "Compaction cancelled");
    else if (errorMessage) this.notice("error", sanitize(errorMessage));
  }

  #add(block: Block): void {
    this.#blocks.push(block);
    this.#changed(block);
  }

  #changed(block: Block): void {
    if (this.#restoring) return;
    this.#blocks.changed(block);
    this.#options.requestRender();
  }
}
