import type { ReactNode } from "react";
import { messageOf, UserError } from "../../../platform/errors.ts";
import { abbreviateHome } from "../../../platform/paths.ts";
import { plural } from "../../../platform/plural.ts";
import { sanitize, sanitizeLine } from "../../../render/sanitize.ts";
import { spread } from "../../../render/text/width.ts";
import type { SessionInfo } from "../../../runtime/session/catalog/session-info.ts";
import { SessionBusyError } from "../../../runtime/session/file/lock.ts";
import type { SessionStore } from "../../../runtime/session/session-store.ts";
import { idsOf } from "../../keys/actions.ts";
import { excerpt } from "../../widgets/excerpt.ts";
import { emphasize, GUTTER_WIDTH, type Hint, pointer } from "../../widgets/rows.ts";
import type { SelectList } from "../../widgets/select-list.ts";
import { formatAge } from "../age.ts";
import { confirm } from "../choice.tsx";
import { type Dialog, type DialogContext, type DialogHost, type DialogInput, openDialog } from "../dialog.tsx";
import { Rows, type Size } from "../panel.tsx";
import { SearchList } from "../search-list.ts";
import { TextPane } from "../text-pane.ts";
import { askText } from "../text-prompt.tsx";
import { type FoundSession, SessionFinder } from "./session-finder.ts";

const BUSY = "This session is open in another atomic. Close that one first.";
const NOTE_ROWS = 4;
const DEEPEST_INDENT = 8;

export interface SessionsOptions {
  store: SessionStore;
  /** The open session, which is renamed through its own writer and cannot be deleted. */
  current?: { path: string | undefined; rename(name: string): void };
}

export function pickSession(host: DialogHost, options: SessionsOptions): Promise<SessionInfo | undefined> {
  return openDialog<SessionInfo>(host, (context) => new SessionsDialog(context, options));
}

class SessionsDialog implements Dialog {
  readonly #context: DialogContext<SessionInfo>;
  readonly #options: SessionsOptions;
  readonly #finder: SessionFinder;
  readonly #search: SearchList<FoundSession>;
  readonly #note: TextPane;
  #showsPaths = false;
  #problem = "";
  #scheduled: Timer | undefined;

  constructor(context: DialogContext<SessionInfo>, options: SessionsOptions) {
    this.#context = context;
    this.#options = options;
    this.#finder = new SessionFinder(
      options.store,
      () => this.#refreshSoon(),
      (error) => this.#report(error),
    );
    this.#search = new SearchList(context, (query) => this.#finder.find(query));
    this.#note = new TextPane(context);
    void this.#finder.load();
  }

  get title(): string {
    return this.#finder.scope === "project" ? "Resume a session of this folder" : "Resume any session";
  }

  get list(): SelectList<FoundSession> {
    return this.#search.list;
  }

  get aside(): string {
    const { order, namedOnly } = this.#finder;
    return [namedOnly && "named", order.name, this.list.position].filter(Boolean).join(" · ");
  }

  get hints(): Hint[] {
    const { keys } = this.#context;
    return [
      [keys.text("tui.select.confirm"), "resume"],
      [keys.text("tui.input.tab"), this.#finder.scope === "project" ? "all folders" : "this folder"],
      [keys.text("app.session.rename"), "rename"],
      [keys.text("app.session.delete"), "delete"],
      [keys.text("app.session.toggleSort"), "order"],
      [keys.text("app.session.toggleNamedFilter"), "named"],
      [keys.text("app.session.togglePath"), "path"],
    ];
  }

  readonly #actions = {
    "tui.select.confirm": () => this.#selected && this.#context.done(this.#selected),
    "tui.input.tab": () => {
      this.#finder.scope = this.#finder.scope === "project" ? "all" : "project";
      void this.#finder.load();
    },
    "app.session.toggleSort": () => {
      this.#finder.cycleOrder();
      this.#search.refresh();
    },
    "app.session.toggleNamedFilter": () => {
      this.#finder.namedOnly = !this.#finder.namedOnly;
      this.#search.refresh();
    },
    "app.session.togglePath": () => {
      this.#showsPaths = !this.#showsPaths;
    },
    "app.session.rename": () => void this.#change((session) => this.#rename(session)),
    "app.session.delete": () => void this.#change((session) => this.#delete(session)),
  };

  handleInput(event: DialogInput): void {
    const { keys } = this.#context;
    const key = event.type === "key" ? event.key : "";
    if (this.#note.scroll(key)) return;
    const deletes = this.#search.query === "" && keys.matches(key, "app.session.deleteNoninvasive");
    const action = deletes ? "app.session.delete" : keys.find(key, idsOf(this.#actions));
    this.#problem = "";
    if (action) this.#actions[action]();
    else this.#search.handleInput(event);
  }

  body({ width, height }: Size): ReactNode {
    const { theme } = this.#context;
    const path = this.#showsPaths && this.#selected ? sanitizeLine(abbreviateHome(this.#selected.path)) : "";
    const note = this.#problem ? theme.fg("error", this.#problem) : theme.fg("dim", path);
    const noteRows = this.#note.paragraph(note, { width, height: Math.min(NOTE_ROWS, height - 2) });
    const rows = this.#search.rows(
      { width, height: height - noteRows.length },
      {
        row: ({ item, selected }) => this.#draw(item, selected, width - GUTTER_WIDTH - 1),
        empty: this.#emptyText(),
        rowsAbove: noteRows.length,
      },
    );
    return <Rows rows={[...noteRows, ...rows]} />;
  }

  dispose(): void {
    this.#finder.stop();
    clearTimeout(this.#scheduled);
  }

  get #selected(): SessionInfo | undefined {
    return this.list.selected?.session;
  }

  #emptyText(): string | undefined {
    if (this.#finder.loading) return "Reading sessions…";
    return this.#search.query || this.#finder.namedOnly ? undefined : "No sessions yet.";
  }

  #draw({ session, excerpt: match, depth = 0 }: FoundSession, selected: boolean, width: number): string {
    const { theme } = this.#context;
    const title = emphasize(theme, excerpt(session.name ?? session.firstMessage) || "(no messages)", selected);
    const tick = session.path === this.#options.current?.path ? theme.fg("success", " ✓") : "";
    const opening = session.name ? session.firstMessage : "";
    const detail = match ? `…${match}` : opening;
    const joint = depth > 0 ? theme.fg("dim", `${"  ".repeat(Math.min(depth, DEEPEST_INDENT) - 1)}└ `) : "";
    const folder =
      this.#finder.scope === "all" && sanitizeLine(abbreviateHome(session.cwd)).slice(-Math.ceil(width / 4));
    const facts = [
      session.parentSessionPath && "fork",
      folder,
      plural(session.messageCount, "msg").padStart(8),
      formatAge(session.modified).padStart(8),
    ];
    const left = `${joint}${title}${tick}  ${theme.fg("dim", excerpt(detail))}`.trimEnd();
    return pointer(theme, selected) + spread(left, theme.fg("dim", facts.filter(Boolean).join("  ")), width);
  }

  /** Matches stream in by the hundred, and are sorted in together. */
  #refreshSoon(): void {
    this.#scheduled ??= setTimeout(() => {
      const selected = this.#selected;
      this.#scheduled = undefined;
      this.#search.refresh(({ session }) => session.id === selected?.id);
      this.#context.redraw();
    });
  }

  #report(error: unknown): void {
    this.#problem = error instanceof SessionBusyError ? BUSY : sanitize(messageOf(error));
    this.#context.redraw();
  }

  async #change(change: (session: SessionInfo) => Promise<void>): Promise<void> {
    try {
      if (this.#selected) await change(this.#selected);
      await this.#finder.load();
    } catch (error) {
      this.#report(error);
    }
  }

  async #rename({ path, name }: SessionInfo): Promise<void> {
    const { store, current } = this.#options;
    const answer = await askText(this.#context, { title: "Rename the session", initial: name });
    if (answer === undefined) return;
    if (path === current?.path) current.rename(answer.trim());
    else store.rename(path, answer.trim());
  }

  async #delete({ path, name, firstMessage, messageCount }: SessionInfo): Promise<void> {
    const { store, current } = this.#options;
    if (path === current?.path) throw new UserError("This session is open. Leave it with /new, then delete it.");
    const text = `${excerpt(name ?? firstMessage)}\nIts ${plural(messageCount, "message")} cannot be brought back.`;
    if (await confirm(this.#context, { title: "Delete this session?", text, initial: false })) store.delete(path);
  }
}
