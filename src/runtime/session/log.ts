import { truncateSync } from "node:fs";
import { Emitter, type Unsubscribe } from "../../platform/emitter.ts";
import { type Diagnostic, messageOf } from "../../platform/errors.ts";
import type { EntryDraft, EntryLink, SessionEntry, SessionHeader } from "./entries.ts";
import { toLine } from "./file/lines.ts";
import { readSession, type SessionContents } from "./file/read.ts";
import { SessionWriter } from "./file/writer.ts";
import { newHeader } from "./header.ts";
import { SessionTree } from "./tree.ts";

/**
 * A session's tree, kept in step with its file if it has one.
 *
 * Any number of readers may open a file. The first write, or `claim`, locks it until `close` or the end of the process.
 */
export class SessionLog extends SessionTree {
  /** What was skipped or repaired when the file was found and read. */
  diagnostics: Diagnostic[];
  /** Freed by `close`. */
  reservation: Disposable | undefined;
  readonly #appended = new Emitter<SessionEntry>();
  readonly #saveFailed = new Emitter<Diagnostic>();
  #header: SessionHeader;
  #writer: SessionWriter | undefined;
  /**
   * A draft, in which nobody has spoken, leaves no file behind; once somebody has, its file is due. A stub is a file
   * cut short inside its header.
   */
  #stage: "draft" | "due" | "stub" | "stored";
  #failing = false;

  constructor(cwd: string, contents: Partial<SessionContents>, path: string | undefined) {
    super();
    const { header, entries = new Map<string, SessionEntry>(), diagnostics = [], bytes = 0 } = contents;
    this.replaceEntries(entries);
    this.diagnostics = diagnostics;
    this.#header = header ?? newHeader(cwd);
    this.#writer = path === undefined ? undefined : new SessionWriter(path, bytes);
    if (bytes > 0) this.#stage = header || entries.size > 0 ? "stored" : "stub";
    else this.#stage = entries.values().some(isSpeech) ? "due" : "draft";
  }

  getHeader(): SessionHeader {
    return this.#header;
  }

  /** Known before the file exists; undefined for a session in memory. */
  getSessionFile(): string | undefined {
    return this.#writer?.path;
  }

  onAppend(listener: (entry: SessionEntry) => void): Unsubscribe {
    return this.#appended.subscribe(listener);
  }

  /** Called when writing starts to fail, and not again until it has worked. */
  onSaveError(listener: (diagnostic: Diagnostic) => void): Unsubscribe {
    return this.#saveFailed.subscribe(listener);
  }

  /** Becomes the file's only writer, and takes in whatever was added to it since it was read. */
  claim(): this {
    if (!this.#writer || this.#stage === "draft" || this.#stage === "due") return this;
    if (this.#writer.lock()) this.replaceEntries(readSession(this.#writer.path).entries);
    else if (this.#stage === "stub") truncateSync(this.#writer.path);
    this.#stage = "stored";
    return this;
  }

  /** An append outlives a full disk, holding its entry in memory. This writes what is held, or throws a UserError. */
  flush(): this {
    if (this.#stage === "draft" || this.#stage === "stub") return this;
    this.#writer?.flush(() => [this.#header, ...this.getEntries()]);
    this.#stage = "stored";
    this.#failing = false;
    return this;
  }

  /** Starts to force what is written onto the disk, which otherwise happens within a second, and on closing. */
  sync(): void {
    this.#writer?.sync();
  }

  close(): void {
    this.#trySave();
    this.#writer?.release();
    this.reservation?.[Symbol.dispose]();
    this.reservation = undefined;
  }

  /** Adds an entry under `parentId`, or else under the leaf. A write that fails is reported, and tried again later. */
  protected write<Draft extends EntryDraft>(draft: Draft, parentId?: string | null): Draft & EntryLink {
    if (typeof parentId === "string") this.requireEntry(parentId);
    this.claim();
    const link = {
      id: this.#unusedId(),
      parentId: parentId === undefined ? this.getLeafId() : parentId,
      timestamp: new Date().toISOString(),
    };
    // The type and the link come first in the line, where a listing can see them without parsing it.
    const entry = Object.assign({ type: draft.type }, link, draft, link);
    // Before the tree is touched, so that data which JSON cannot hold is refused whole.
    const line = this.#writer && toLine(entry);
    this.add(entry);
    if (line) this.#writer?.enqueue(line);
    if (this.#stage === "draft" && isSpeech(entry)) this.#stage = "due";
    this.#trySave();
    this.#appended.emit(entry);
    return entry;
  }

  /** Takes over another's file and entries, with the listeners of this one. Returns the file. */
  protected become(other: SessionLog): string | undefined {
    this.close();
    this.replaceEntries(new Map(other.getEntries().map((entry) => [entry.id, entry])));
    this.diagnostics = other.diagnostics;
    this.#header = other.#header;
    this.#writer = other.#writer;
    this.#stage = other.#stage;
    this.#failing = false;
    return this.getSessionFile();
  }

  #unusedId(): string {
    const id = crypto.randomUUID().slice(0, 8);
    return this.getEntry(id) ? this.#unusedId() : id;
  }

  #trySave(): void {
    try {
      this.flush();
    } catch (error) {
      if (!this.#failing) this.#saveFailed.emit({ type: "error", message: messageOf(error), path: this.#writer?.path });
      this.#failing = true;
    }
  }
}

function isSpeech(entry: SessionEntry): boolean {
  return entry.type === "message" && entry.message.role !== "system";
}
