import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../../platform/errors.ts";
import { resolvePath } from "../../platform/paths.ts";
import type { ListProgress } from "./catalog/listing.ts";
import { homeOf, isForeignSession, type SessionLocation, type SessionScope } from "./catalog/locations.ts";
import { findById, findByPrefix, findRecent } from "./catalog/lookup.ts";
import type { SessionInfo } from "./catalog/session-info.ts";
import { adopt, readCopy, readFork, refuseTakenId } from "./catalog/transfer.ts";
import { lockSession, SessionBusyError } from "./file/lock.ts";
import type { NewSessionOptions } from "./header.ts";
import { SessionManager } from "./session-manager.ts";

export interface SessionStoreOptions extends SessionLocation {
  /** False keeps every session that is opened or made in memory, as `--no-session` does. */
  persist?: boolean;
}

/** The sessions of one project, as the command line and the picker name them. What it opens is already claimed. */
export class SessionStore {
  readonly #place: SessionLocation;
  readonly #persist: boolean;

  constructor({ persist = true, ...place }: SessionStoreOptions) {
    this.#place = place;
    this.#persist = persist;
  }

  create(options?: NewSessionOptions): SessionManager {
    const { cwd } = this.#place;
    if (!this.#persist) return SessionManager.inMemory(cwd, options);
    const session = SessionManager.create(cwd, homeOf(this.#place), options);
    if (options?.id !== undefined) session.reservation = this.#reserve(options.id);
    return session;
  }

  /** The newest session of this project, or a new one. */
  continueRecent(): SessionManager {
    const { recent, diagnostics } = findRecent(this.#place);
    return (recent ? this.resume(recent.path, this.#place.cwd) : this.create()).report(diagnostics);
  }

  /** The session of this project with exactly this id, if there is one. */
  openById(id: string): SessionManager | undefined {
    const [found] = findById(this.#place, "project", id);
    return found && this.resume(found.path, this.#place.cwd);
  }

  /** Opens a path in place, or else the session with that id or id prefix. `cwd` overrides the session's own. */
  open(reference: string, cwd?: string): SessionManager {
    const path = this.locate(reference);
    return isPath(reference) ? this.#openInPlace(path, cwd) : this.resume(path, cwd);
  }

  /** Opens a file from `list`. One of pi's is copied first. */
  resume(path: string, cwd?: string): SessionManager {
    if (!this.#persist) return this.#openInPlace(path, cwd);
    const adopted = adopt(path, this.#place);
    return this.#openInPlace(adopted.path, cwd).report(adopted.diagnostics);
  }

  /** Copies every branch of a session into a new one of this project. */
  fork(reference: string, id?: string): SessionManager {
    if (id !== undefined) refuseTakenId(this.#place, id);
    const fork = readFork(this.locate(reference), this.#place.cwd, id);
    using _reservation = id !== undefined && this.#persist ? this.#reserve(id) : undefined;
    return SessionManager.fromCopy(fork, this.#persist ? homeOf(this.#place) : undefined).claim();
  }

  /** Copies a file into storage under its own id. If its directory is not on this machine, it joins this project. */
  import(file: string, cwdOverride?: string): SessionManager {
    const copy = readCopy(resolvePath(file, this.#place.cwd), this.#place.cwd);
    if (this.#persist) refuseTakenId(this.#place, copy.header.id);
    const cwd = cwdOverride ?? (existsSync(copy.header.cwd) ? copy.header.cwd : this.#place.cwd);
    const home = this.#persist ? homeOf({ ...this.#place, cwd }) : undefined;
    return SessionManager.fromCopy({ ...copy, header: { ...copy.header, cwd } }, home).claim();
  }

  /** The file that a path, an id or an id prefix names. */
  locate(reference: string): string {
    return isPath(reference) ? resolvePath(reference, this.#place.cwd) : findByPrefix(this.#place, reference).path;
  }

  async list(scope: SessionScope, onProgress?: ListProgress): Promise<SessionInfo[]> {
    return (await import("./catalog/listing.ts")).listSessions(this.#place, scope, onProgress);
  }

  /** Names a session that is not open. */
  rename(path: string, name: string): void {
    const session = SessionManager.open(adopt(path, this.#place).path);
    try {
      session.appendSessionInfo(name);
      session.flush();
    } finally {
      session.close();
    }
  }

  /** Deletes a session that is not open. */
  delete(path: string): void {
    if (isForeignSession(path, this.#place))
      throw new UserError(`${path} belongs to pi, and atomic never changes pi's files. Delete it in pi.`);
    using _lock = lockSession(path);
    rmSync(path, { force: true });
  }

  /** A new session has no file until somebody speaks, so until then only this tells another process of its id. */
  #reserve(id: string): Disposable {
    const home = homeOf(this.#place);
    const taken = new UserError(`Another atomic has just started the session ${id}. Close it, or choose another id.`);
    let lock: Disposable;
    try {
      lock = lockSession(join(home, id));
    } catch (error) {
      if (error instanceof SessionBusyError) throw taken;
      throw new UserError(`The session cannot be saved in ${home} (${messageOf(error)}). Use --session-dir.`);
    }
    if (findById(this.#place, "project", id).every(({ path }) => isForeignSession(path, this.#place))) return lock;
    lock[Symbol.dispose]();
    throw taken;
  }

  #openInPlace(path: string, cwdOverride: string | undefined): SessionManager {
    const cwd = cwdOverride ?? (existsSync(path) ? undefined : this.#place.cwd);
    // A fork of a file among pi's must not be written beside it.
    const forkDir = isForeignSession(path, this.#place) ? homeOf(this.#place) : undefined;
    if (this.#persist) return SessionManager.open(path, forkDir, cwd).claim();
    const copy = readCopy(path, this.#place.cwd);
    return SessionManager.fromCopy({ ...copy, header: { ...copy.header, cwd: cwd ?? copy.header.cwd } });
  }
}

function isPath(reference: string): boolean {
  return /[\\/]|\.jsonl$/i.test(reference);
}
