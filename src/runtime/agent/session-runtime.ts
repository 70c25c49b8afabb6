// Holds the current session, and replaces it with a new one, another one or a fork.

import { existsSync } from "node:fs";
import { messageOf, UserError } from "../../platform/errors.ts";
import { canonicalPath } from "../../platform/paths.ts";
import { textOf } from "../../providers/messages.ts";
import type { ModelChoice } from "../../providers/model.ts";
import type { Cancellable, NewSessionOptions, ReplacementOptions, SessionActions } from "../extensions/api/context.ts";
import type { SessionManager } from "../session/session-manager.ts";
import { SessionStore, type SessionStoreOptions } from "../session/session-store.ts";
import type { AgentSession } from "./agent-session.ts";
import type { StartEvent } from "./extension-lifecycle.ts";

export interface SessionRequest {
  cwd: string;
  agentDir: string;
  sessionManager: SessionManager;
  sessionStartEvent?: StartEvent;
  /** The model of the session before, which a new session or a fork goes on with. */
  carriedModel?: ModelChoice;
}

export type SessionFactory<CreatedSession extends { session: AgentSession }> = (
  request: SessionRequest,
) => Promise<CreatedSession>;

export interface SwitchOptions extends ReplacementOptions {
  /** Where to work, in place of the folder that the session was started in. */
  cwdOverride?: string;
}

/** The session's folder no longer exists. Open it again with a `cwdOverride`, or fork it. */
export class MissingCwdError extends UserError {
  override readonly name = "MissingCwdError";
  readonly sessionFile: string | undefined;
  readonly cwd: string;

  constructor(log: SessionManager) {
    super(
      `This session was started in ${log.getCwd()}, which no longer exists. Continue it here with --fork ${log.getSessionFile() ?? log.getSessionId()}.`,
    );
    this.sessionFile = log.getSessionFile();
    this.cwd = log.getCwd();
  }
}

/** `log`, unless its folder is gone; then it is closed again. */
export function requireCwd(log: SessionManager): SessionManager {
  if (existsSync(log.getCwd())) return log;
  log.close();
  throw new MissingCwdError(log);
}

type ReplacementReason = "new" | "resume" | "fork";

interface Swap {
  session: AgentSession;
  /** Later commands do not wait for this: a `session_start` handler may be waiting for the user. */
  bound: Promise<void> | void;
  /** Why `session` is the old one again. */
  failure: UserError | undefined;
}

const CANCELLED: Cancellable = { cancelled: true };

export class AgentSessionRuntime<
  CreatedSession extends { session: AgentSession; services?: unknown } = { session: AgentSession },
> {
  private rebind: ((session: AgentSession) => Promise<void> | void) | undefined;
  private replacing: Promise<unknown> = Promise.resolve();

  constructor(
    private current: CreatedSession,
    private readonly factory: SessionFactory<CreatedSession>,
    private readonly storage: Omit<SessionStoreOptions, "cwd">,
  ) {}

  /** Replaced by each of the methods below, so subscribe again in `setRebindSession`. */
  get session(): AgentSession {
    return this.current.session;
  }

  get services(): CreatedSession["services"] {
    return this.current.services;
  }

  /** Resolves once no replacement is under way, so that `session` is one that can be used. */
  async whenReady(): Promise<void> {
    await this.replacing;
  }

  /** The sessions of the current project. */
  get store(): SessionStore {
    return new SessionStore({ ...this.storage, cwd: this.session.cwd });
  }

  /** What a frontend hands to `bindExtensions`, so that commands can change session. */
  get actions(): SessionActions {
    return {
      newSession: (options) => this.newSession(options),
      fork: (entryId, options) => this.fork(entryId, options),
      switchSession: (path, options) => this.switchSession(path, options),
      navigateTree: (targetId, options) => this.session.navigateTree(targetId, options),
      reload: () => this.session.reload(),
    };
  }

  /** `rebind` is given each later session, to subscribe to it and to call its `bindExtensions`. */
  setRebindSession(rebind: (session: AgentSession) => Promise<void> | void): void {
    this.rebind = rebind;
  }

  async newSession({ parentSession, setup, withSession }: NewSessionOptions = {}): Promise<Cancellable> {
    if (await this.isRefused({ reason: "new" })) return CANCELLED;
    const log = this.store.create({ parentSession });
    await setup?.(log);
    return this.replace("new", () => log, withSession);
  }

  /** `reference` is a file, an id or the start of one. */
  async switchSession(reference: string, { cwdOverride, withSession }: SwitchOptions = {}): Promise<Cancellable> {
    const path = this.store.locate(reference);
    if (!existsSync(path)) throw new UserError(`There is no session at ${path}. Check the path.`);
    const { sessionFile } = this.session;
    if (sessionFile !== undefined && canonicalPath(path) === canonicalPath(sessionFile)) return { cancelled: false };
    if (await this.isRefused({ reason: "resume", targetSessionFile: path })) return CANCELLED;
    const log = requireCwd(this.store.resume(path, cwdOverride));
    return this.replace("resume", () => log, withSession);
  }

  async importFromJsonl(file: string, cwdOverride?: string): Promise<Cancellable> {
    if (await this.isRefused({ reason: "resume", targetSessionFile: file })) return CANCELLED;
    const log = requireCwd(this.store.import(file, cwdOverride));
    return this.replace("resume", () => log);
  }

  /** `before` takes a user message, and gives its text back to be changed; `at` takes any entry, and keeps it. */
  async fork(
    entryId: string,
    { position = "before", withSession }: ReplacementOptions & { position?: "before" | "at" } = {},
  ): Promise<Cancellable & { selectedText?: string }> {
    const { sessionManager, extensionHost } = this.session;
    const entry = sessionManager.requireEntry(entryId);
    const prompt = entry.type === "message" && entry.message.role === "user" ? entry.message : undefined;
    if (position === "before" && !prompt) {
      throw new UserError(`"${entryId}" is not a user message. Fork from one that is.`);
    }
    if ((await extensionHost.emit({ type: "session_before_fork", entryId, position }))?.cancel) return CANCELLED;
    const leafId = position === "at" ? entryId : entry.parentId;
    await this.replace("fork", () => sessionManager.forkBranch(leafId), withSession);
    return { cancelled: false, selectedText: position === "before" && prompt ? textOf(prompt.content) : undefined };
  }

  /** Forks at the current position. */
  clone(): Promise<Cancellable> {
    const leafId = this.session.sessionManager.getLeafId();
    return leafId === null ? this.newSession() : this.fork(leafId, { position: "at" });
  }

  async dispose(): Promise<void> {
    await this.whenReady();
    await this.session.dispose();
  }

  private async isRefused(event: { reason: "new" | "resume"; targetSessionFile?: string }): Promise<boolean> {
    return (await this.session.extensionHost.emit({ type: "session_before_switch", ...event }))?.cancel === true;
  }

  /** One at a time, since RPC commands run concurrently. */
  private async replace(
    reason: ReplacementReason,
    open: () => SessionManager,
    withSession?: ReplacementOptions["withSession"],
  ): Promise<Cancellable> {
    const swapping = this.replacing.then(() => this.swap(reason, open));
    this.replacing = Promise.allSettled([swapping]);
    const { session, bound, failure } = await swapping;
    await bound;
    if (failure) throw failure;
    if (withSession) {
      if (!this.rebind) await session.bindExtensions({ actions: this.actions });
      await withSession(session.extensionHost.createReplacedContext());
    }
    return { cancelled: false };
  }

  /** The old session must end before the new one is made. If the new one cannot be, the old one is opened again. */
  private async swap(reason: ReplacementReason, open: () => SessionManager): Promise<Swap> {
    const previous = this.session;
    await previous.abort();
    const log = open();
    const { agentDir, modelChoice, sessionManager: old, sessionFile: previousSessionFile } = previous;
    await previous.dispose({ reason, targetSessionFile: log.getSessionFile() });

    const request = (sessionManager: SessionManager, why: ReplacementReason): SessionRequest => {
      const sessionStartEvent = { reason: why, previousSessionFile };
      return { cwd: sessionManager.getCwd(), agentDir, sessionManager, sessionStartEvent };
    };
    let failure: UserError | undefined;
    try {
      const carriedModel = reason === "resume" ? undefined : modelChoice;
      this.current = await this.factory({ ...request(log, reason), carriedModel });
    } catch (error) {
      log.close();
      failure = new UserError(`${messageOf(error)}\nThe session has not been changed.`);
      this.current = await this.factory({ ...request(old.claim(), "resume"), carriedModel: modelChoice });
    }
    return { session: this.session, bound: this.rebind?.(this.session), failure };
  }
}
