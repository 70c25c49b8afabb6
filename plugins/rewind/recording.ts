// Writes tool calls into the ledger. Its methods are called one at a time.

import { dirname, isAbsolute } from "node:path";
import type { FileChange, FileVersion } from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";
import { type Change, type FileState, MAX_FILE_BYTES, sameState, statusOf } from "./snapshots/file-state.ts";
import { IgnoredFiles, readNamedFiles } from "./unscanned-files.ts";

/** How often a command notes that it is alive. After a crash, what changed since the last note is in doubt. */
const HEARTBEAT_MS = 250;

/** What is remembered of a tool call until it ends. */
export interface Call {
  /** The files that it names, as they were last known to be. */
  watched: Map<string, FileState | undefined>;
  /** Writes that are in the ledger, in case of a crash, but are not known to have been made. */
  unconfirmed: number[];
  /** Ignored files, as they were before it. Their contents are not stored. */
  ignored?: Map<string, FileState>;
  /** The files that its command line names, as they were before it. */
  named?: Map<string, FileVersion>;
}

export class Recording {
  readonly #checkpoints: Checkpoints;
  readonly #announce: (span: string) => void;
  readonly #running = new Set<Call>();
  /** Commands are watched for their effect on these too, even if git ignores them. */
  readonly #written = new Set<string>();
  #span: string | undefined;
  /** Listed once in a span: those that come later are mostly its own work. */
  #ignored: IgnoredFiles | undefined;
  /** Calls that overlap share one. */
  #command: { id: number; alsoPaths: string[]; heartbeat: Timer } | undefined;

  constructor(checkpoints: Checkpoints, announce: (span: string) => void) {
    this.#checkpoints = checkpoints;
    this.#announce = announce;
  }

  get isCommandOpen(): boolean {
    return this.#command !== undefined;
  }

  endSpan(): void {
    this.#span = undefined;
    this.#ignored = undefined;
  }

  /** `text` is the command line, where there is one. */
  async beginCommand(call: Call, text = "", cwd = "."): Promise<void> {
    const span = await this.#currentSpan();
    this.#running.add(call);
    if (!this.#command) await this.#open(span);
    call.named = readNamedFiles(text, cwd);
    this.#ignored ??= await IgnoredFiles.list(this.#checkpoints.tree);
    call.ignored = this.#ignored.states();
  }

  /** For what an editing tool changes without the writer, such as a database row, or a formatter's work after it. */
  watch(call: Call, files: readonly string[]): void {
    // While another program has a database open, a row is written to its log.
    for (const file of files.flatMap((each) => [each, `${each}-wal`])) {
      const path = this.#checkpoints.tree.pathOf(file);
      call.watched.set(path, this.#stateOf(path));
    }
  }

  async beginWrite(call: Call, files: readonly FileChange[]): Promise<void> {
    const { store, tree } = this.#checkpoints;
    const changes = files.map(({ path, before, after }) => ({
      path: tree.pathOf(path),
      before: store.stateOf(before),
      after: store.stateOf(after, before),
    }));
    store.ledger.removeWrites(call.unconfirmed);
    call.unconfirmed = await this.#add(changes);
  }

  confirmWrite(call: Call, files: readonly FileChange[]): void {
    const { store, tree } = this.#checkpoints;
    call.unconfirmed = [];
    for (const { path, before, after } of files) {
      const own = tree.pathOf(path);
      call.watched.delete(own);
      // A command's snapshots show what follows the write.
      if (this.#running.has(call) || (after && after.bytes.length > MAX_FILE_BYTES)) continue;
      call.watched.set(own, store.stateOf(after, before));
    }
  }

  async end(call: Call, failed: boolean): Promise<void> {
    const { store, tree } = this.#checkpoints;
    if (call.unconfirmed.length > 0) store.ledger.removeWrites(call.unconfirmed);
    // An edit often fails just because somebody else has changed its file.
    const watched = failed ? [] : [...call.watched];
    const changes = watched
      .map(([path, before]) => ({ path, before, after: this.#stateOf(path) }))
      .filter(({ before, after }) => !sameState(before, after));
    for (const [file, version] of call.named ?? []) {
      if (!statusOf(file)) changes.push({ path: tree.pathOf(file), before: store.stateOf(version), after: undefined });
    }
    if (changes.length > 0) await this.#add(changes);
    if (this.#running.delete(call) && this.#running.size === 0) await this.close();
    await this.#addCopiedFiles(call, new Set(changes.map(({ path }) => path)));
  }

  /** After `cp .env x; echo > .env`, a snapshot's x is the only copy. Undoing x must then put .env back. */
  async #addCopiedFiles({ ignored }: Call, recorded: ReadonlySet<string>): Promise<void> {
    const now = ignored && this.#ignored?.states();
    const changes = [...(ignored ?? [])]
      .filter(([path]) => !recorded.has(path) && !this.#written.has(path))
      .filter(([path, before]) => !sameState(before, now?.get(path)) && this.#checkpoints.store.hasBlob(before.hash))
      .map(([path, before]) => ({ path, before, after: this.#stateOf(path) }))
      .filter(({ before, after }) => !sameState(before, after));
    if (changes.length > 0) await this.#add(changes);
  }

  /** Ends the open command. */
  async close(): Promise<void> {
    const command = this.#command;
    if (!command) return;
    try {
      this.#checkpoints.store.ledger.updateCommand(command.id, await this.#checkpoints.snapshot(command.alsoPaths));
    } finally {
      clearInterval(command.heartbeat);
      this.#command = undefined;
    }
  }

  async #open(span: string): Promise<void> {
    const checkpoints = this.#checkpoints;
    const { ledger } = checkpoints.store;
    const alsoPaths = [...this.#written];
    const before = await checkpoints.snapshot(alsoPaths);
    await checkpoints.noteBranches(span, checkpoints.repositories);
    const id = ledger.beginCommand(span, before);
    // A store that cannot be written is reported when the command ends.
    const beat = (): unknown => Promise.try(() => ledger.updateCommand(id)).catch(() => undefined);
    this.#command = { id, alsoPaths, heartbeat: setInterval(beat, HEARTBEAT_MS).unref() };
  }

  async #add(changes: readonly Change[]): Promise<number[]> {
    const { store, tree } = this.#checkpoints;
    const span = await this.#currentSpan();
    for (const { path } of changes) if (!isAbsolute(path)) this.#written.add(path);
    await this.#checkpoints.noteBranches(
      span,
      changes.map(({ path }) => dirname(tree.absolute(path))),
    );
    return store.ledger.addWrites(span, changes);
  }

  async #currentSpan(): Promise<string> {
    if (this.#span) return this.#span;
    const span = this.#checkpoints.store.ledger.addSpan();
    this.#announce(span);
    this.#span = span;
    // A child's command from an earlier prompt belongs to this one from here on.
    await this.close();
    if (this.#running.size > 0) await this.#open(span);
    return span;
  }

  #stateOf(path: string): FileState | undefined {
    const { store, tree } = this.#checkpoints;
    return tree.stateOf(path, (bytes) => store.putBlob(bytes));
  }
}
