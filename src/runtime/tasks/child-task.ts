import { messageOf, UserError } from "../../platform/errors.ts";
import type { Usage } from "../../providers/messages.ts";
import { modelKey } from "../../providers/model.ts";
import type { AgentSession } from "../agent/agent-session.ts";
import type { SessionEvent } from "../agent/events.ts";
import { isOutputEvent, type OutputEvent } from "../agent/output-events.ts";
import type { AgentMessage } from "../session/messages.ts";
import type { SessionManager } from "../session/session-manager.ts";
import { activityAfter } from "./activity.ts";
import type { Task, TurnOptions, TurnOutcome, WorktreeChanges } from "./api.ts";
import { ResponseTracker } from "./response-tracker.ts";
import type { StructuredOutput } from "./structured-output.ts";
import { checkTurn, deliver, readingList } from "./turn-files.ts";
import type { UsageTracker } from "./usage-tracker.ts";

export interface TaskParts {
  session: AgentSession;
  log: SessionManager;
  cwd: string;
  /** Where its `reads` and `output` are. That is outside a temporary worktree, which would take them with it. */
  filesDir: string;
  spending: UsageTracker;
  structured: StructuredOutput | undefined;
  warnings: readonly string[];
  leaveWorktree(warn: (message: string) => void): Promise<WorktreeChanges | undefined>;
}

export class ChildTask implements Task {
  readonly sessionId: string;
  readonly sessionFile: string | undefined;
  readonly cwd: string;
  readonly usage: Usage;
  readonly warnings: string[];
  activity = "starting";
  readonly #parts: TaskParts;
  #answers = new ResponseTracker();
  /** The answer so far, for whoever subscribes in the middle of it. */
  #arriving: OutputEvent[] = [];
  #turn: Promise<TurnOutcome> | undefined;
  #closing: Promise<WorktreeChanges | undefined> | undefined;

  constructor(parts: TaskParts) {
    this.#parts = parts;
    this.sessionId = parts.log.getSessionId();
    this.sessionFile = parts.log.getSessionFile();
    this.cwd = parts.cwd;
    this.usage = parts.spending.total;
    this.warnings = [...parts.warnings];
    parts.session.subscribe((event) => this.#observe(event));
  }

  get model(): string {
    const { model } = this.#parts.session;
    return model ? modelKey(model) : "";
  }

  get isPriceKnown(): boolean {
    return !this.#parts.session.model?.cost.unknown;
  }

  get messages(): readonly AgentMessage[] {
    return this.#parts.log.context.messages;
  }

  subscribe(listener: (event: OutputEvent) => void): () => void {
    for (const event of this.#arriving) listener(event);
    return this.#parts.session.subscribe((event) => isOutputEvent(event) && listener(event));
  }

  async prompt(text: string, options: TurnOptions = {}): Promise<TurnOutcome> {
    if (this.#closing) throw new UserError("The task is closed. Open it again with its sessionFile.");
    if (this.#turn) throw new UserError("The task is in a turn. Wait for it, or steer it.");
    checkTurn(options, this.#parts.filesDir);
    const abort = (): void => void this.#parts.session.abort();
    options.signal?.addEventListener("abort", abort);
    this.#turn = this.#takeTurn(text, options).catch((error) => ({ status: "failed", error: messageOf(error) }));
    const outcome = await this.#turn;
    this.#turn = undefined;
    options.signal?.removeEventListener("abort", abort);
    this.#parts.spending.flush();
    return outcome;
  }

  async steer(text: string): Promise<void> {
    if (!this.#turn) throw new UserError("The task is not running, so there is nothing to steer.");
    await this.#parts.session.sendUserMessage(text, { deliverAs: "steer" });
  }

  close(): Promise<WorktreeChanges | undefined> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #takeTurn(text: string, options: TurnOptions): Promise<TurnOutcome> {
    const { session, structured, filesDir } = this.#parts;
    const stopped = (): boolean => options.signal?.aborted === true || this.#closing !== undefined;
    structured?.reset();
    this.#answers = new ResponseTracker();
    let prompt: string | undefined = [readingList(options, filesDir), text, structured?.instruction]
      .filter(Boolean)
      .join("\n\n");
    while (prompt && !stopped()) {
      await session.prompt(prompt, { expandPromptTemplates: false, source: "extension" });
      prompt = structured && !structured.result && !this.#answers.failureReason ? structured.remind() : undefined;
    }

    const failureReason = structured?.failure ?? (structured?.result ? undefined : this.#answers.failureReason);
    if (stopped() && (failureReason || (structured && !structured.result))) return { status: "aborted" };
    if (failureReason) return { status: "failed", error: failureReason };
    const value = structured?.result?.value;
    const answer = structured ? JSON.stringify(value, null, 2) : this.#answers.text;
    const place = { cwd: filesDir, sessionFile: this.sessionFile };
    return { status: "completed", structured: value, ...deliver(answer, options, place) };
  }

  #observe(event: SessionEvent): void {
    const { structured, session } = this.#parts;
    if (event.type === "message_update") this.#arriving.push(event);
    else if (event.type === "message_end") this.#arriving = [];
    this.activity = activityAfter(event) ?? this.activity;
    this.#answers.observe(event);
    structured?.observe(event);
    if (event.type === "model_fallback_start") {
      this.warnings.push(`${event.from} failed, so ${event.to} took over. ${event.reason}`);
    }
    if (event.type === "tool_execution_end" && structured?.failure) void session.abort();
  }

  async #close(): Promise<WorktreeChanges | undefined> {
    const { session, log, spending, leaveWorktree } = this.#parts;
    await session.abort();
    await this.#turn;
    await session.dispose();
    log.close();
    spending.flush();
    return leaveWorktree((warning) => this.warnings.push(warning));
  }
}
