import { messageOf, UserError } from "../../platform/errors.ts";
import { addUsage } from "../../providers/cost.ts";
import { type AssistantMessage, emptyUsage, textOf, type Usage } from "../../providers/messages.ts";
import { modelKey } from "../../providers/model.ts";
import type { AgentSession } from "../agent/agent-session.ts";
import type { SessionEvent } from "../agent/events.ts";
import { isOutputEvent, type OutputEvent } from "../agent/output-events.ts";
import type { Skill } from "../resources/skills.ts";
import { usageOf } from "../session/entries.ts";
import type { AgentMessage } from "../session/messages.ts";
import type { SessionManager } from "../session/session-manager.ts";
import { activityAfter } from "./activity.ts";
import type { Task, TurnOptions, TurnOutcome, WorktreeChanges } from "./api.ts";
import type { ModelPlan } from "./model-plan.ts";
import type { StructuredOutput } from "./structured-output.ts";
import { checkTurn, prepareDelivery, readingList } from "./turn-files.ts";
import type { TemporaryWorktree } from "./worktrees/temporary.ts";

/** Often enough for the footer to follow, and seldom enough that fifty children do not swell the parent's file. */
const USAGE_REPORT_MS = 5_000;

/** A task's options, checked and resolved. */
export interface TaskPlan {
  name: string;
  cwd: string;
  /** Where its `reads` and `output` are. That is outside a temporary worktree, which would take them with it. */
  filesDir: string;
  worktree: Pick<TemporaryWorktree, "enter" | "leave"> | undefined;
  models: ModelPlan;
  skills: Skill[];
  structured: StructuredOutput | undefined;
  warnings: string[];
}

export class ChildTask implements Task {
  readonly sessionId: string;
  readonly sessionFile: string | undefined;
  readonly cwd: string;
  readonly warnings: string[];
  readonly usage = emptyUsage();
  readonly changedFiles: ReadonlySet<string>;
  activity = "starting";
  readonly #session: AgentSession;
  readonly #plan: TaskPlan;
  readonly #parentLog: SessionManager;
  /** The model's responses in this turn. */
  #responses: AssistantMessage[] = [];
  #endedByTool = false;
  /** The response so far, for whoever subscribes in the middle of it. */
  #arriving: OutputEvent[] = [];
  #unreported: Usage | undefined;
  #turn: Promise<TurnOutcome> | undefined;
  #closing: Promise<WorktreeChanges | undefined> | undefined;

  constructor(session: AgentSession, plan: TaskPlan, parentLog: SessionManager, changedFiles: ReadonlySet<string>) {
    this.changedFiles = changedFiles;
    this.#session = session;
    this.#plan = plan;
    this.#parentLog = parentLog;
    this.sessionId = session.sessionId;
    this.sessionFile = session.sessionManager.getSessionFile();
    this.cwd = plan.cwd;
    this.warnings = plan.warnings;
    session.subscribe((event) => this.#observe(event));
    session.sessionManager.onAppend((entry) => this.#count(usageOf(entry)));
  }

  get model(): string {
    return modelKey(this.#session.model ?? this.#plan.models.model);
  }

  get isPriceKnown(): boolean {
    return !this.#session.model?.cost.unknown;
  }

  get messages(): readonly AgentMessage[] {
    return this.#session.sessionManager.context.messages;
  }

  subscribe(listener: (event: OutputEvent) => void): () => void {
    for (const event of this.#arriving) listener(event);
    return this.#session.subscribe((event) => isOutputEvent(event) && listener(event));
  }

  async prompt(text: string, options: TurnOptions = {}): Promise<TurnOutcome> {
    if (this.#closing) throw new UserError("The task is closed. Open it again with its sessionFile.");
    if (this.#turn) throw new UserError("The task is in a turn. Wait for it, or steer it.");
    checkTurn(options, this.#plan.filesDir);
    const abort = (): void => void this.#session.abort();
    options.signal?.addEventListener("abort", abort);
    this.#turn = this.#takeTurn(text, options).catch((error) => ({ status: "failed", error: messageOf(error) }));
    const outcome = await this.#turn;
    this.#turn = undefined;
    options.signal?.removeEventListener("abort", abort);
    this.#reportUsage();
    return outcome;
  }

  async steer(text: string): Promise<void> {
    if (!this.#turn) throw new UserError("The task is not running, so there is nothing to steer.");
    await this.#session.sendUserMessage(text, { deliverAs: "steer" });
  }

  close(): Promise<WorktreeChanges | undefined> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #takeTurn(text: string, options: TurnOptions): Promise<TurnOutcome> {
    const { structured, filesDir } = this.#plan;
    const stopped = (): boolean => options.signal?.aborted === true || this.#closing !== undefined;
    const deliver = prepareDelivery(options, filesDir, this.sessionFile);
    structured?.reset();
    this.#responses = [];
    let prompt: string | undefined = [readingList(options, filesDir), text, structured?.instruction]
      .filter(Boolean)
      .join("\n\n");
    while (prompt && !stopped()) {
      await this.#session.prompt(prompt, { expandPromptTemplates: false, source: "extension" });
      prompt = structured && !structured.result && !this.#whyUnfinished() ? structured.remind() : undefined;
    }

    const error = structured?.failure ?? (structured?.result ? undefined : this.#whyUnfinished());
    if (stopped() && (error || (structured && !structured.result))) return { status: "aborted" };
    if (error) return { status: "failed", error };
    const value = structured?.result?.value;
    const answer = structured ? JSON.stringify(value, null, 2) : this.#answer();
    return { status: "completed", structured: value, ...deliver(answer) };
  }

  /** A message that comes as the child is finishing gets an answer of its own, which must not displace the report. */
  #answer(): string {
    const last = this.#responses.at(-1);
    const finals = this.#responses.filter((response) => response.stopReason === "stop" || response === last);
    return finals.flatMap(({ content }) => textOf(content) || []).join("\n\n");
  }

  #whyUnfinished(): string | undefined {
    const last = this.#responses.at(-1);
    if (!last) return "The model gave no answer.";
    if (last.stopReason === "stop" || this.#endedByTool) return undefined;
    if (last.stopReason === "length") return "Its answer was cut off at the model's output limit.";
    return last.errorMessage ?? "It was stopped in the middle of its work.";
  }

  #observe(event: SessionEvent): void {
    const { structured } = this.#plan;
    this.activity = activityAfter(event) ?? this.activity;
    structured?.observe(event);
    if (event.type === "message_update") {
      this.#arriving.push(event);
    } else if (event.type === "message_end" && event.message.role === "assistant") {
      this.#arriving = [];
      this.#responses.push(event.message);
      this.#endedByTool = false;
    } else if (event.type === "tool_execution_end") {
      this.#endedByTool = event.result.terminate === true && !event.isError;
      if (structured?.failure) void this.#session.abort();
    } else if (event.type === "model_fallback_start") {
      this.warnings.push(`${event.from} failed, so ${event.to} took over. ${event.reason}`);
    }
  }

  #count(usage: Usage | undefined): void {
    if (!usage?.totalTokens && !usage?.cost.total) return;
    if (!this.#unreported) setTimeout(() => this.#reportUsage(), USAGE_REPORT_MS).unref();
    this.#unreported ??= emptyUsage();
    addUsage(this.#unreported, usage);
    addUsage(this.usage, usage);
  }

  /** Passes what it has spent on to its parent's totals. */
  #reportUsage(): void {
    const { provider, id } = this.#session.model ?? this.#plan.models.model;
    if (this.#unreported) this.#parentLog.appendUsage("task", provider, id, this.#unreported, this.#plan.name);
    this.#unreported = undefined;
  }

  async #close(): Promise<WorktreeChanges | undefined> {
    await this.#session.abort();
    await this.#turn;
    await this.#session.dispose();
    this.#session.sessionManager.close();
    this.#reportUsage();
    return this.#plan.worktree?.leave((warning) => this.warnings.push(warning));
  }
}
