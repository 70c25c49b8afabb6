import { existsSync, truncateSync } from "node:fs";
import { Emitter } from "../../platform/emitter.ts";
import { type Diagnostic, messageOf } from "../../platform/errors.ts";
import type { EntryDraft, SessionEntry, SessionHeader } from "./entries.ts";
import { toLine } from "./file/lines.ts";
import { readSession } from "./file/read.ts";
import { SessionWriter } from "./file/writer.ts";
import { newHeader } from "./header.ts";
import { SessionTree } from "./tree.ts";

/** One session's tree, kept in step with its file if it has one. */
export class SessionLog {
  readonly header: SessionHeader;
  events = { appended: new Emitter<SessionEntry>(), saveFailed: new Emitter<Diagnostic>() };
  diagnostics: readonly Diagnostic[] = [];
  #tree: SessionTree;
  readonly #writer: SessionWriter | undefined;
  /**
   * A draft, in which nobody has spoken, leaves no file behind; once somebody has, its file is due. A stub is a file
   * cut short inside its header.
   */
  #stage: "draft" | "due" | "stub" | "stored";
  #failing = false;

  constructor(header: SessionHeader, entries?: Map<string, SessionEntry>, path?: string, bytes = 0) {
    this.header = header;
    this.#tree = new SessionTree(entries);
    if (bytes > 0) this.#stage = "stored";
    else this.#stage = entries?.values().some(isSpeech) ? "due" : "draft";
    this.#writer =
      path === undefined ? undefined : new SessionWriter(path, bytes, () => [header, ...this.#tree.entries.values()]);
  }

  /** A file that is missing or empty is a new session of the project at `cwd`. */
  static read(path: string, cwd: string): SessionLog {
    if (!existsSync(path)) {
      const started = new SessionLog(newHeader(cwd), undefined, path);
      started.diagnostics = [
        { type: "warning", path, message: "There is no such file, so a new session starts there." },
      ];
      return started;
    }
    const { header, entries, diagnostics, bytes } = readSession(path);
    const log = new SessionLog(header ?? newHeader(cwd), entries, path, bytes);
    log.diagnostics = diagnostics;
    if (bytes > 0 && !header && entries.size === 0) log.#stage = "stub";
    return log;
  }

  get tree(): SessionTree {
    return this.#tree;
  }

  get path(): string | undefined {
    return this.#writer?.path;
  }

  /** Becomes the file's only writer, and takes in whatever was added to it since it was read. */
  claim(): void {
    if (!this.#writer || this.#stage === "draft" || this.#stage === "due") return;
    if (this.#writer.lock()) this.#tree = new SessionTree(readSession(this.#writer.path).entries);
    else if (this.#stage === "stub") truncateSync(this.#writer.path);
    this.#stage = "stored";
  }

  /**
   * Adds an entry under `parentId`, or else under the leaf. A write that fails is reported, and tried
   * again with the next.
   */
  append(draft: EntryDraft, parentId?: string | null): SessionEntry {
    this.claim();
    const tree = this.#tree;
    const link = {
      id: tree.unusedId(),
      parentId: parentId === undefined ? tree.leafId : parentId,
      timestamp: new Date().toISOString(),
    };
    // The type and the link come first in the line, where a listing can see them without parsing it.
    const entry: SessionEntry = Object.assign({ type: draft.type }, link, draft, link);
    // Before the tree is touched, so that data which JSON cannot hold is refused whole.
    const line = this.#writer && toLine(entry);
    tree.add(entry);
    if (line) this.#writer?.enqueue(line);
    if (this.#stage === "draft" && isSpeech(entry)) this.#stage = "due";
    this.#trySave();
    this.events.appended.emit(entry);
    return entry;
  }

  /** Throws a UserError unless every entry is on disk. */
  flush(): void {
    if (this.#stage === "draft" || this.#stage === "stub") return;
    this.#writer?.flush();
    this.#stage = "stored";
    this.#failing = false;
  }

  sync(): void {
    void this.#writer?.sync();
  }

  close(): void {
    this.#trySave();
    this.#writer?.release();
  }

  #trySave(): void {
    try {
      this.flush();
    } catch (error) {
      if (!this.#failing) this.events.saveFailed.emit({ type: "error", message: messageOf(error), path: this.path });
      this.#failing = true;
    }
  }
}

function isSpeech(entry: SessionEntry): boolean {
  return entry.type === "message" && entry.message.role !== "system";
}
