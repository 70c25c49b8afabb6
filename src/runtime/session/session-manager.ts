import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Diagnostic, UserError } from "../../platform/errors.ts";
import { getAgentDir } from "../../platform/paths.ts";
import type { InputContent, Usage } from "../../providers/messages.ts";
import type { ListProgress } from "./catalog/listing.ts";
import { fileNameOf, homeOf, type SessionLocation } from "./catalog/locations.ts";
import { findRecent } from "./catalog/lookup.ts";
import type { SessionInfo } from "./catalog/session-info.ts";
import { adopt, readFork, type SessionCopy, store } from "./catalog/transfer.ts";
import {
  type EntryDraft,
  type EntryLink,
  LEAF_MARKER,
  messageOfEntry,
  type Replacement,
  type SessionEntry,
} from "./entries.ts";
import { readSession, type SessionContents } from "./file/read.ts";
import { forkedHeader, type NewSessionOptions, newHeader } from "./header.ts";
import { SessionLog } from "./log.ts";
import type { AgentMessage } from "./messages.ts";
import { contextEntriesOf, projectionOf, type SessionContext, type SessionProjection } from "./projection.ts";
import { collapseSystem, EMPTY_SYSTEM } from "./system-state.ts";
import { chain } from "./tree.ts";

/** What extensions are given. */
export type ReadonlySessionManager = Pick<
  SessionManager,
  Extract<keyof SessionManager, `get${string}` | `build${string}`> | "isPersisted"
>;

export interface CreateOptions extends NewSessionOptions {
  /** The path to use, in place of a name made from the time and the id. */
  file?: string;
  /** Entries to start with, oldest first, such as another session's `getBranch()`. */
  branch?: readonly SessionEntry[];
}

const EDITABLE_ROLES: readonly (string | undefined)[] = ["user", "assistant", "toolResult", "custom"];

const NO_FILE = "There is no such file, so a new session starts there.";

/**
 * A session: an append-only tree of entries, with a current leaf. Each `append` adds a child of the leaf, makes it
 * the leaf, writes it and returns its id.
 */
export class SessionManager extends SessionLog {
  readonly #cwd: string;
  readonly #directory: string;

  private constructor(cwd: string, contents: Partial<SessionContents>, path?: string, directory?: string) {
    super(cwd, contents, path);
    this.#cwd = resolve(cwd);
    this.#directory = directory ?? (path === undefined ? "" : dirname(path));
  }

  static create(
    cwd: string,
    sessionDir?: string,
    { file, branch = [], ...options }: CreateOptions = {},
  ): SessionManager {
    const header = newHeader(cwd, options);
    if (file !== undefined && existsSync(file))
      throw new UserError(`${file} already exists. Open it, or choose another path.`);
    const path = resolve(file ?? join(homeOf(placeOf(cwd, sessionDir)), fileNameOf(header)));
    return new SessionManager(cwd, { header, entries: chain(branch) }, path).flush();
  }

  /** Opens a file in place, or starts a session there. `sessionDir` is where forks go; `cwd` overrides the header's. */
  static open(file: string, sessionDir?: string, cwd?: string): SessionManager {
    const path = resolve(file);
    const contents: Partial<SessionContents> = existsSync(path)
      ? readSession(path)
      : { diagnostics: [{ type: "warning", path, message: NO_FILE }] };
    return new SessionManager(cwd ?? contents.header?.cwd ?? process.cwd(), contents, path, sessionDir);
  }

  static continueRecent(cwd: string, sessionDir?: string): SessionManager {
    const place = placeOf(cwd, sessionDir);
    const { recent, diagnostics } = findRecent(place);
    if (!recent) return SessionManager.create(cwd, sessionDir).report(diagnostics);
    const adopted = adopt(recent.path, place);
    return SessionManager.open(adopted.path, undefined, cwd).report([...diagnostics, ...adopted.diagnostics]);
  }

  static inMemory(cwd = process.cwd(), { file: _, branch = [], ...options }: CreateOptions = {}): SessionManager {
    return new SessionManager(cwd, { header: newHeader(cwd, options), entries: chain(branch) });
  }

  /** Copies every branch of a file into a new session of the project at `cwd`. */
  static forkFrom(path: string, cwd: string, sessionDir?: string, options?: { id?: string }): SessionManager {
    return SessionManager.fromCopy(readFork(resolve(path), cwd, options?.id), homeOf(placeOf(cwd, sessionDir)));
  }

  /** Stores a copy in `directory`, or without one keeps it in memory. */
  static fromCopy({ header, entries, diagnostics }: SessionCopy, directory?: string): SessionManager {
    if (directory === undefined) return new SessionManager(header.cwd, { header, entries, diagnostics });
    return SessionManager.open(store({ header, entries }, directory)).report(diagnostics);
  }

  static async list(cwd: string, sessionDir?: string, onProgress?: ListProgress): Promise<SessionInfo[]> {
    return (await import("./catalog/listing.ts")).listSessions(placeOf(cwd, sessionDir), "project", onProgress);
  }

  static async listAll(sessionDir?: string, onProgress?: ListProgress): Promise<SessionInfo[]> {
    return (await import("./catalog/listing.ts")).listSessions(placeOf(process.cwd(), sessionDir), "all", onProgress);
  }

  /** Adds to `diagnostics` what was noticed while the file was being found. */
  report(diagnostics: readonly Diagnostic[]): this {
    this.diagnostics.unshift(...diagnostics);
    return this;
  }

  isPersisted(): boolean {
    return this.getSessionFile() !== undefined;
  }

  getSessionId(): string {
    return this.getHeader().id;
  }

  getSessionDir(): string {
    return this.#directory;
  }

  getCwd(): string {
    return this.#cwd;
  }

  buildSessionContext(): SessionContext {
    const { messages, thinkingLevel, model } = this.context;
    return { messages: [...messages], thinkingLevel, model };
  }

  buildContextEntries(): SessionEntry[] {
    return contextEntriesOf(this.getBranch());
  }

  buildSessionProjection(): SessionProjection {
    return projectionOf(this.getBranch());
  }

  append<Draft extends EntryDraft>(draft: Draft): Draft & EntryLink {
    if (draft.type === "context_edit") this.#requireEditable(draft.targetId);
    const system = draft.type === "compaction" ? this.context.system : EMPTY_SYSTEM;
    const entry = this.write(
      system === EMPTY_SYSTEM ? draft : { systemMessage: collapseSystem(system, Date.now()), ...draft },
    );
    // pi does not know this field, and would send the text.
    if (draft.type === "custom_message" && draft.excludeFromContext) this.appendContextEdit(entry.id, null);
    return entry;
  }

  appendMessage(message: AgentMessage): string {
    return this.append({ type: "message", message }).id;
  }

  appendModelChange(provider: string, modelId: string): string {
    return this.append({ type: "model_change", provider, modelId }).id;
  }

  appendThinkingLevelChange(thinkingLevel: string): string {
    return this.append({ type: "thinking_level_change", thinkingLevel }).id;
  }

  appendCompaction(
    summary: string,
    firstKeptEntryId: string | null,
    tokensBefore: number,
    details?: unknown,
    fromHook = false,
    usage?: Usage,
  ): string {
    return this.append({ type: "compaction", summary, firstKeptEntryId, tokensBefore, details, usage, fromHook }).id;
  }

  appendContextEdit(targetId: string, replacement: Replacement): string {
    return this.append({ type: "context_edit", targetId, replacement }).id;
  }

  appendCustomEntry(customType: string, data?: unknown): string {
    return this.append({ type: "custom", customType, data }).id;
  }

  appendCustomMessageEntry(
    customType: string,
    content: string | InputContent[],
    display: boolean,
    details?: unknown,
    excludeFromContext = false,
  ): string {
    const hidden = excludeFromContext && { excludeFromContext };
    return this.append({ type: "custom_message", customType, content, display, details, ...hidden }).id;
  }

  appendLabelChange(targetId: string, label: string | undefined): string {
    this.requireEntry(targetId);
    return this.append({ type: "label", targetId, label: label?.trim() || undefined }).id;
  }

  appendSessionInfo(name: string): string {
    return this.append({ type: "session_info", name: name.replace(/[\r\n]+/g, " ").trim() }).id;
  }

  appendUsage(kind: string, provider: string, model: string, usage: Usage, note?: string): string {
    return this.append({ type: "usage", kind, provider, model, usage, note }).id;
  }

  /** Moves the leaf, and records the move so that it survives a restart. */
  moveLeaf(id: string | null): void {
    this.write({ type: "custom", customType: LEAF_MARKER }, id);
  }

  branchWithSummary(id: string | null, summary: string, details?: unknown, fromHook = false, usage?: Usage): string {
    const fromId = this.getLeafId() ?? "root";
    return this.write({ type: "branch_summary", fromId, summary, details, usage, fromHook }, id).id;
  }

  /** A new session that holds the path to `leafId`. This one is unchanged. */
  forkBranch(leafId: string | null): SessionManager {
    const file = this.getSessionFile();
    const header = forkedHeader(this.getHeader(), file, this.#cwd);
    const path = file && join(this.#directory, fileNameOf(header));
    return new SessionManager(this.#cwd, { header, entries: this.copyBranch(leafId) }, path).flush();
  }

  /** Turns this session into `forkBranch(leafId)`, with the same listeners, and returns its file. */
  createBranchedSession(leafId: string): string | undefined {
    return this.become(this.forkBranch(leafId));
  }

  /** Turns this session into an empty one, and returns its file. */
  newSession(options?: NewSessionOptions): string | undefined {
    if (!this.isPersisted()) return this.become(SessionManager.inMemory(this.#cwd, options));
    return this.become(SessionManager.create(this.#cwd, this.#directory, options));
  }

  setSessionFile(path: string): void {
    this.become(SessionManager.open(path, this.#directory, this.#cwd));
  }

  #requireEditable(targetId: string): void {
    let target = this.getLeafEntry();
    while (target && target.id !== targetId) target = this.getEntry(target.parentId);
    if (target && EDITABLE_ROLES.includes(messageOfEntry(target)?.role)) return;
    throw new UserError(
      `"${targetId}" cannot be edited: it must be a user, assistant, tool result or custom message on the active branch.`,
    );
  }
}

function placeOf(cwd: string, sessionDir: string | undefined): SessionLocation {
  return { cwd: resolve(cwd), agentDir: getAgentDir(), sessionDir };
}
