import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Unsubscribe } from "../../platform/emitter.ts";
import { type Diagnostic, UserError } from "../../platform/errors.ts";
import { getAgentDir } from "../../platform/paths.ts";
import type { InputContent, SystemMessage, Usage } from "../../providers/messages.ts";
import { chain, copyBranch } from "./branch-copy.ts";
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
  type SessionHeader,
} from "./entries.ts";
import { forkedHeader, type NewSessionOptions, newHeader } from "./header.ts";
import { SessionLog } from "./log.ts";
import type { AgentMessage } from "./messages.ts";
import {
  contextEntriesOf,
  type ProjectedContext,
  projectionOf,
  type SessionContext,
  type SessionProjection,
} from "./projection.ts";
import { collapseSystem, EMPTY_SYSTEM } from "./system-state.ts";
import type { SessionTotals } from "./totals.ts";
import type { SessionTreeNode } from "./tree.ts";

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

/**
 * A session: an append-only tree of entries, with a current leaf. Each `append` adds a child of the leaf, makes it
 * the leaf, writes it and returns its id.
 *
 * Any number of readers may open a file. The first write, or `claim`, locks it until `close` or the end of the process.
 */
export class SessionManager {
  #log: SessionLog;
  #reservation: Disposable | undefined;
  readonly #cwd: string;
  readonly #directory: string;

  private constructor(log: SessionLog, cwd: string, directory?: string) {
    this.#log = log;
    this.#cwd = resolve(cwd);
    this.#directory = directory ?? (log.path === undefined ? "" : dirname(log.path));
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
    const log = new SessionLog(header, chain(branch), path);
    log.flush();
    return new SessionManager(log, cwd);
  }

  /**
   * Opens a file in place, or starts a session there. `sessionDir` is where its forks go, and `cwd`
   * overrides the header's.
   */
  static open(path: string, sessionDir?: string, cwd?: string): SessionManager {
    const log = SessionLog.read(resolve(path), cwd ?? process.cwd());
    return new SessionManager(log, cwd ?? log.header.cwd, sessionDir);
  }

  static continueRecent(cwd: string, sessionDir?: string): SessionManager {
    const place = placeOf(cwd, sessionDir);
    const { recent, diagnostics } = findRecent(place);
    if (!recent) return SessionManager.create(cwd, sessionDir).report(diagnostics);
    const adopted = adopt(recent.path, place);
    return SessionManager.open(adopted.path, undefined, cwd).report([...diagnostics, ...adopted.diagnostics]);
  }

  static inMemory(
    cwd: string = process.cwd(),
    { file: _, branch = [], ...options }: CreateOptions = {},
  ): SessionManager {
    return new SessionManager(new SessionLog(newHeader(cwd, options), chain(branch)), cwd);
  }

  /** Copies every branch of a file into a new session of the project at `cwd`. */
  static forkFrom(
    path: string,
    cwd: string,
    sessionDir?: string,
    { id }: Pick<NewSessionOptions, "id"> = {},
  ): SessionManager {
    return SessionManager.fromCopy(readFork(resolve(path), cwd, id), homeOf(placeOf(cwd, sessionDir)));
  }

  /** Stores a copy in `directory`, or without one keeps it in memory. */
  static fromCopy(copy: SessionCopy, directory?: string): SessionManager {
    const { header, entries, diagnostics } = copy;
    const log =
      directory === undefined ? new SessionLog(header, entries) : SessionLog.read(store(copy, directory), header.cwd);
    log.diagnostics = diagnostics;
    return new SessionManager(log, header.cwd);
  }

  static async list(cwd: string, sessionDir?: string, onProgress?: ListProgress): Promise<SessionInfo[]> {
    return (await import("./catalog/listing.ts")).listSessions(placeOf(cwd, sessionDir), "project", onProgress);
  }

  static async listAll(sessionDir?: string, onProgress?: ListProgress): Promise<SessionInfo[]> {
    return (await import("./catalog/listing.ts")).listSessions(placeOf(process.cwd(), sessionDir), "all", onProgress);
  }

  /** What the model sees. It is kept up to date, so reading it is free. */
  get context(): ProjectedContext {
    return this.#log.tree.context;
  }

  get totals(): Readonly<SessionTotals> {
    return this.#log.tree.totals;
  }

  /** What was skipped or repaired when the file was read. */
  get diagnostics(): readonly Diagnostic[] {
    return this.#log.diagnostics;
  }

  /** Adds to `diagnostics` what was noticed while the file was being found. */
  report(diagnostics: readonly Diagnostic[]): this {
    this.#log.diagnostics = [...diagnostics, ...this.#log.diagnostics];
    return this;
  }

  /** Takes the lock now, so that a session which is open elsewhere is refused before any work is done. */
  claim(): void {
    this.#log.claim();
  }

  /** An append outlives a full disk, holding its entry in memory. This writes what is held, or throws a UserError. */
  flush(): void {
    this.#log.flush();
  }

  /** Starts to force what is written onto the disk, which otherwise happens within a second, and on closing. */
  sync(): void {
    this.#log.sync();
  }

  holdUntilClosed(reservation: Disposable): void {
    this.#reservation = reservation;
  }

  close(): void {
    this.#log.close();
    this.#reservation?.[Symbol.dispose]();
    this.#reservation = undefined;
  }

  onAppend(listener: (entry: SessionEntry) => void): Unsubscribe {
    return this.#log.events.appended.subscribe(listener);
  }

  /** Called when writing starts to fail, and not again until it has worked. */
  onSaveError(listener: (diagnostic: Diagnostic) => void): Unsubscribe {
    return this.#log.events.saveFailed.subscribe(listener);
  }

  isPersisted(): boolean {
    return this.#log.path !== undefined;
  }

  getHeader(): SessionHeader {
    return this.#log.header;
  }

  getSessionId(): string {
    return this.#log.header.id;
  }

  /** Known before the file exists; undefined for a session in memory. */
  getSessionFile(): string | undefined {
    return this.#log.path;
  }

  getSessionDir(): string {
    return this.#directory;
  }

  getSessionName(): string | undefined {
    return this.#log.tree.name;
  }

  getCwd(): string {
    return this.#cwd;
  }

  /** Every branch, in file order. */
  getEntries(): SessionEntry[] {
    return [...this.#log.tree.entries.values()];
  }

  getEntryCount(): number {
    return this.#log.tree.entries.size;
  }

  getEntry(id: string): SessionEntry | undefined {
    return this.#log.tree.entries.get(id);
  }

  requireEntry(id: string): SessionEntry {
    return this.#log.tree.require(id);
  }

  getLeafId(): string | null {
    return this.#log.tree.leafId;
  }

  getLeafEntry(): SessionEntry | undefined {
    return this.getEntry(this.getLeafId() ?? "");
  }

  /** The path from the root to an entry, or to the leaf. */
  getBranch(id: string | null = this.getLeafId()): SessionEntry[] {
    return this.#log.tree.pathTo(id);
  }

  getChildren(parentId: string): SessionEntry[] {
    return this.getEntries().filter((entry) => entry.parentId === parentId);
  }

  getTree(): SessionTreeNode[] {
    return this.#log.tree.roots();
  }

  getLabel(id: string): string | undefined {
    return this.#log.tree.labels.get(id)?.label;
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

  append<Draft extends EntryDraft>(draft: Draft): Draft & EntryLink;
  append(draft: EntryDraft): SessionEntry {
    if (draft.type === "context_edit") this.#requireEditable(draft.targetId);
    const entry = this.#log.append(
      draft.type === "compaction" ? { systemMessage: this.#systemSoFar(), ...draft } : draft,
    );
    // pi does not know this field, and would send the text.
    if (entry.type === "custom_message" && entry.excludeFromContext) this.appendContextEdit(entry.id, null);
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
    this.#log.tree.require(targetId);
    return this.append({ type: "label", targetId, label: label?.trim() || undefined }).id;
  }

  appendSessionInfo(name: string): string {
    return this.append({ type: "session_info", name: name.replace(/[\r\n]+/g, " ").trim() }).id;
  }

  appendUsage(kind: string, provider: string, model: string, usage: Usage, note?: string): string {
    return this.append({ type: "usage", kind, provider, model, usage, note }).id;
  }

  /** Moves the leaf in memory only: the move is kept once something is appended there. */
  branch(id: string): void {
    this.#log.tree.moveTo(id);
  }

  resetLeaf(): void {
    this.#log.tree.moveTo(null);
  }

  /** Moves the leaf, and records the move so that it survives a restart. */
  moveLeaf(id: string | null): void {
    this.#appendUnder(id, { type: "custom", customType: LEAF_MARKER });
  }

  branchWithSummary(id: string | null, summary: string, details?: unknown, fromHook = false, usage?: Usage): string {
    const fromId = this.getLeafId() ?? "root";
    return this.#appendUnder(id, { type: "branch_summary", fromId, summary, details, usage, fromHook });
  }

  /** A new session that holds the path to `leafId`. This one is unchanged. */
  forkBranch(leafId: string | null): SessionManager {
    const { header: parent, path, tree } = this.#log;
    if (leafId !== null) tree.require(leafId);
    const header = forkedHeader(parent, path, this.#cwd);
    const log = new SessionLog(header, copyBranch(tree, leafId), path && join(this.#directory, fileNameOf(header)));
    log.flush();
    return new SessionManager(log, this.#cwd);
  }

  /** Turns this session into `forkBranch(leafId)`, with the same listeners, and returns its file. */
  createBranchedSession(leafId: string): string | undefined {
    return this.#become(this.forkBranch(leafId));
  }

  /** Turns this session into an empty one, and returns its file. */
  newSession(options?: NewSessionOptions): string | undefined {
    if (!this.isPersisted()) return this.#become(SessionManager.inMemory(this.#cwd, options));
    return this.#become(SessionManager.create(this.#cwd, this.#directory, options));
  }

  setSessionFile(path: string): void {
    this.#become(SessionManager.open(path, this.#directory, this.#cwd));
  }

  #become(other: SessionManager): string | undefined {
    this.close();
    other.#log.events = this.#log.events;
    this.#log = other.#log;
    return this.getSessionFile();
  }

  #requireEditable(targetId: string): void {
    const target = this.#log.tree.onBranch(targetId);
    if (target && EDITABLE_ROLES.includes(messageOfEntry(target)?.role)) return;
    throw new UserError(
      `"${targetId}" cannot be edited: it must be a user, assistant, tool result or custom message on the active branch.`,
    );
  }

  #systemSoFar(): SystemMessage | undefined {
    const { system } = this.context;
    return system === EMPTY_SYSTEM ? undefined : collapseSystem(system, Date.now());
  }

  #appendUnder(parentId: string | null, draft: EntryDraft): string {
    if (parentId !== null) this.#log.tree.require(parentId);
    return this.#log.append(draft, parentId).id;
  }
}

function placeOf(cwd: string, sessionDir: string | undefined): SessionLocation {
  return { cwd: resolve(cwd), agentDir: getAgentDir(), sessionDir };
}
