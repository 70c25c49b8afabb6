// Reads a session file of any version, and makes a sound tree of whatever in it is whole. It never changes the file.

import { type Diagnostic, errorCode, isMissingFile, messageOf, tryOr, UserError } from "../../../platform/errors.ts";
import { isJsonObject, type JsonObject } from "../../../platform/json-file.ts";
import { EXPORT_VERSION, type SessionEntry, type SessionHeader } from "../entries.ts";
import { forEachLine, parseLine } from "./lines.ts";
import { completeEntry, toHeader } from "./records.ts";

export interface SessionContents {
  /** Undefined if the file is empty, or its first line was destroyed. */
  header: SessionHeader | undefined;
  /** In file order. Ids are unique, and a parent comes before its children. */
  entries: Map<string, SessionEntry>;
  /** What was skipped or repaired. */
  diagnostics: Diagnostic[];
  bytes: number;
}

const HEADER_START = '{"type":"session"';
const HEADER_CHUNK_BYTES = 2048;
const LINES_NAMED = 5;
/** What can stand where a line break was: zeros after a power cut, or nothing if a writer went on from a torn line. */
const LOST_LINE_BREAK = /\0+|(?=\{"type":"\w+","id":"[^"]*","parentId":)/;

export function readSession(path: string): SessionContents {
  const reader = new SessionReader(path);
  try {
    const size = forEachLine(path, (bytes, start, end) => void reader.readLine(bytes.toString("utf8", start, end)));
    return reader.finish(size);
  } catch (error) {
    if (isMissingFile(error)) throw new UserError(`There is no session file at ${path}. Check the path.`);
    if (errorCode(error) === undefined) throw error;
    throw new UserError(
      `${path} cannot be read (${messageOf(error)}). Check that it is a file and that you have read permission.`,
    );
  }
}

/** The header alone; undefined if the file has none or cannot be read. */
export function readHeader(path: string): SessionHeader | undefined {
  let line = "";
  const takeFirst = (bytes: Buffer, start: number, end: number): boolean => {
    line = bytes.toString("utf8", start, end).trim();
    return line !== "";
  };
  tryOr(() => forEachLine(path, takeFirst, HEADER_CHUNK_BYTES));
  return toHeader(parseLine(line));
}

class SessionReader {
  private readonly entries = new Map<string, SessionEntry>();
  /** An id that occurs twice means its newest holder from then on. */
  private readonly renamed = new Map<unknown, string>();
  private readonly faults = { damaged: new Set<number>(), orphaned: new Set<number>(), repeated: new Set<number>() };
  private header: SessionHeader | undefined;
  private firstText = "";
  private previousId: string | null = null;
  private lineNumber = 0;

  constructor(private readonly path: string) {}

  readLine(line: string): void {
    this.lineNumber++;
    this.firstText ||= line.trim();
    if (this.accept(parseLine(line)) || line.trim() === "") return;
    this.faults.damaged.add(this.lineNumber);
    for (const piece of line.split(LOST_LINE_BREAK)) this.accept(parseLine(piece));
  }

  finish(bytes: number): SessionContents {
    // Many a log has lines with a `type`, and must not be taken for a session that has lost its header.
    const holdsMessages = this.entries.values().some(({ type }) => type === "message");
    if (!this.header && !holdsMessages && !this.isBlankOrCutInHeader()) throw this.notASession();
    const { damaged, orphaned, repeated } = this.faults;
    const diagnostics = [
      this.report(damaged, "could not be read, and was skipped. The rest of the session is intact"),
      this.report(orphaned, "names a parent that is missing or comes later, so it now follows the entry before it"),
      this.report(repeated, "repeats an earlier id, and was given a new one"),
    ].flat();
    return { header: this.header, entries: this.entries, diagnostics, bytes };
  }

  private isBlankOrCutInHeader(): boolean {
    const text = this.firstText;
    const startsAsHeader = HEADER_START.startsWith(text.slice(0, HEADER_START.length));
    return text === "" || (this.lineNumber === 1 && startsAsHeader && !text.includes('"type"', HEADER_START.length));
  }

  private accept(record: unknown): boolean {
    if (!isJsonObject(record)) return false;
    if (!this.header && this.faults.damaged.size === 0) {
      this.header = this.checkHeader(record);
      return true;
    }
    if (record.id === undefined && (this.header?.version ?? 1) === 1) this.upgradeVersion1(record);
    if (!completeEntry(record)) return false;
    this.link(record);
    return true;
  }

  private checkHeader(record: JsonObject): SessionHeader {
    if (record.kind === "header") {
      throw new UserError(
        `${this.path} is a transaction log of pi's library, not a session. Export the session as JSONL and use that file.`,
      );
    }
    const header = toHeader(record);
    if (!header) throw this.notASession();
    if ((header.version ?? 1) > EXPORT_VERSION) {
      throw new UserError(
        `${this.path} is a version ${header.version} session, and this release reads up to ${EXPORT_VERSION}. Update atomic.`,
      );
    }
    return header;
  }

  /** Version 1 is a plain list. Ids come from positions, so that they are the same each time the file is read. */
  private upgradeVersion1(record: JsonObject): void {
    const idAt = (position: number): string => position.toString(16).padStart(8, "0");
    record.id = idAt(this.entries.size + 1);
    record.parentId = this.previousId;
    if (typeof record.firstKeptEntryIndex !== "number") return;
    record.firstKeptEntryId = idAt(record.firstKeptEntryIndex);
    delete record.firstKeptEntryIndex;
  }

  private link(entry: SessionEntry): void {
    if (this.renamed.size > 0) entry.parentId = this.renamed.get(entry.parentId) ?? entry.parentId;
    if (entry.parentId !== null && !this.entries.has(entry.parentId)) {
      this.faults.orphaned.add(this.lineNumber);
      entry.parentId = this.previousId;
    }
    if (this.entries.has(entry.id)) {
      this.faults.repeated.add(this.lineNumber);
      const id = `${entry.id}-${this.entries.size}`;
      this.renamed.set(entry.id, id);
      entry.id = id;
    }
    this.entries.set(entry.id, entry);
    this.previousId = entry.id;
  }

  private report(lines: Set<number>, fault: string): Diagnostic[] {
    if (lines.size === 0) return [];
    const more = lines.size > LINES_NAMED ? ` and ${lines.size - LINES_NAMED} more` : "";
    const subject = `${lines.size === 1 ? "Line" : "Each of lines"} ${[...lines].slice(0, LINES_NAMED).join(", ")}${more}`;
    return [{ type: "warning", path: this.path, message: `${subject} ${fault}.` }];
  }

  private notASession(): UserError {
    const cause = this.firstText.includes('\0"\0')
      ? "it is UTF-16 text. Save it as UTF-8"
      : "its first line is not a session header. Check the path";
    return new UserError(`${this.path} is not a session file: ${cause}. It has not been changed.`);
  }
}
