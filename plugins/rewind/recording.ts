// Writes tool calls into the ledger. Its methods are called one at a time.

import { dirname, isAbsolute } from "node:path";
import type { FileChange, FileVersion } from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";
import { readNamedFiles } from "./named-files.ts";
import { type Change, MAX_FILE_BYTES, type State, sameState, statusOf } from "./snapshots/file-state.ts";

/** How often a command notes that it is alive. After a crash, what changed since the last note is in doubt. */
const HEARTBEAT_MS = 250;

/** What is remembered of a tool call until it ends. */
export interface Call {
  toolName?: string;
  /** The files that it names, as they were last known to be. */
  watched: Map<string, State>;
  /** Writes that are in the ledger, in case of a crash, but are not known to have been made. */
  unconfirmed: number[];
  /** The files that its command line names, as they were before it. */
  named?: Map<string, FileVersion | undefined>;
}

export class Recording {
  private readonly running = new Set<Call>();
  /** Commands are watched for their effect on these too, even if git ignores them. */
  private readonly written = new Set<string>();
  private span: string | undefined;
  /** Calls that overlap share one. */
  private command: { id: number; before: number; alsoPaths: string[]; heartbeat: Timer } | undefined;

  constructor(
    private readonly checkpoints: Checkpoints,
    private readonly announce: (span: string) => void,
  ) {}

  get isCommandOpen(): boolean {
    return this.command !== undefined;
  }

  endSpan(): void {
    this.span = undefined;
  }

  /** `text` is the command line, where there is one. */
  async beginCommand(call: Call, text = "", cwd = "."): Promise<void> {
    const span = await this.currentSpan();
    this.running.add(call);
    if (!this.command) await this.open(span);
    call.named = readNamedFiles(text, cwd);
  }

  /** For what an editing tool changes without the writer, such as a database row, or a formatter's work after it. */
  watch(call: Call, files: readonly string[]): void {
    // While another program has a database open, a row is written to its log.
    for (const file of files.flatMap((each) => [each, `${each}-wal`])) {
      const path = this.checkpoints.tree.pathOf(file);
      call.watched.set(path, this.checkpoints.stateOf(path));
    }
  }

  async beginWrite(call: Call, files: readonly FileChange[]): Promise<void> {
    const { store, tree } = this.checkpoints;
    // Another tool may have taken the content from anywhere, and a patch that deletes one file may have moved it.
    const isAuthor = call.toolName === "edit" || call.toolName === "write";
    const mayMove = files.some(({ after }) => !after);
    const changes = files.map(({ path, before, after }) => ({
      path: tree.pathOf(path),
      before: store.stateOf(before),
      after: store.stateOf(after, before),
      byWriter: isAuthor && !(mayMove && !before),
    }));
    store.ledger.removeWrites(call.unconfirmed);
    call.unconfirmed = await this.add(changes);
  }

  confirmWrite(call: Call, files: readonly FileChange[]): void {
    const { store, tree } = this.checkpoints;
    call.unconfirmed = [];
    for (const { path, before, after } of files) {
      const own = tree.pathOf(path);
      call.watched.delete(own);
      // A command's snapshots show what follows the write.
      if (this.running.has(call) || (after && after.bytes.length > MAX_FILE_BYTES)) continue;
      call.watched.set(own, store.stateOf(after, before));
    }
  }

  async end(call: Call, failed: boolean): Promise<void> {
    if (call.unconfirmed.length > 0) this.checkpoints.store.ledger.removeWrites(call.unconfirmed);
    const { removed, ignored } = this.namedBy(call);
    // An edit often fails just because somebody else has changed its file.
    await this.addChanged([...(failed ? [] : call.watched), ...removed]);
    if (this.running.delete(call) && this.running.size === 0) await this.close();
    // After `cp .env x; echo > .env`, the snapshot just taken holds the only copy. Undoing x must then put .env back.
    const { store } = this.checkpoints;
    const copied = [...ignored].filter(([, version]) => store.holds(version));
    await this.addChanged(copied.map(([path, version]) => [path, store.stateOf(version)]));
  }

  /** Ends the open command. */
  async close(): Promise<void> {
    const { command, checkpoints } = this;
    if (!command) return;
    try {
      checkpoints.store.ledger.updateCommand(command.id, await checkpoints.snapshot(command.alsoPaths));
    } finally {
      clearInterval(command.heartbeat);
      this.command = undefined;
    }
  }

  /** Of the files that a command named, those that are gone and the ignored ones that are not, as they were before. */
  private namedBy({ named }: Call): { removed: Map<string, State>; ignored: Map<string, FileVersion> } {
    const found = { removed: new Map<string, State>(), ignored: new Map<string, FileVersion>() };
    if (!named?.size) return found;
    const { store, tree } = this.checkpoints;
    const isIgnored = store.wasIgnored(this.command?.before ?? 0);
    for (const [file, version] of named) {
      const path = tree.pathOf(file);
      const isUnscanned = isIgnored(path) && !this.written.has(path);
      if (statusOf(file)) {
        if (isUnscanned && version?.bytes.length) found.ignored.set(path, version);
      } else if (version) found.removed.set(path, store.stateOf(version));
      else if (isUnscanned || isAbsolute(path)) found.removed.set(path, { kind: "left-out", mode: 0, hash: "" });
    }
    return found;
  }

  /** Records those of the files that are no longer as given. */
  private async addChanged(files: [string, State][]): Promise<void> {
    const changes = files
      .map(([path, before]) => ({ path, before, after: this.checkpoints.stateOf(path) }))
      .filter(({ before, after }) => !sameState(before, after));
    if (changes.length > 0) await this.add(changes);
  }

  private async open(span: string): Promise<void> {
    const { checkpoints } = this;
    const { ledger } = checkpoints.store;
    const alsoPaths = [...this.written];
    const before = await checkpoints.snapshot(alsoPaths);
    await checkpoints.noteBranches(span, checkpoints.repositories);
    const id = ledger.beginCommand(span, before);
    // A store that cannot be written is reported when the command ends.
    const beat = (): unknown => Promise.try(() => ledger.updateCommand(id)).catch(() => undefined);
    this.command = { id, before, alsoPaths, heartbeat: setInterval(beat, HEARTBEAT_MS).unref() };
  }

  private async add(changes: readonly Change[]): Promise<number[]> {
    const { store, tree } = this.checkpoints;
    const span = await this.currentSpan();
    for (const { path } of changes) if (!isAbsolute(path)) this.written.add(path);
    const folders = changes.map(({ path }) => dirname(tree.absolute(path)));
    await this.checkpoints.noteBranches(span, folders);
    return store.ledger.addWrites(span, changes);
  }

  private async currentSpan(): Promise<string> {
    if (this.span) return this.span;
    const span = this.checkpoints.store.ledger.addSpan();
    this.announce(span);
    this.span = span;
    // A child's command from an earlier prompt belongs to this one from here on.
    await this.close();
    if (this.running.size > 0) await this.open(span);
    return span;
  }
}
