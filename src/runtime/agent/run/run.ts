// One run, from a prompt until the agent has nothing left to do: the steps of the loop, and each time that it restarts.

import { abortable } from "../../../platform/concurrency.ts";
import { messageOf } from "../../../platform/errors.ts";
import { emptyUsage, type ToolCall, toolCallsOf } from "../../../providers/messages.ts";
import type { ModelContext } from "../../../providers/stream.ts";
import type { Compactor } from "../../compaction/compactor.ts";
import type { ResultPatch } from "../../extensions/api/run-result.ts";
import type { AgentMessage } from "../../session/messages.ts";
import type { ExtensionLifecycle } from "../extension-lifecycle.ts";
import type { ModelSelection } from "../model-selection.ts";
import { dateNotices } from "../prompt/date.ts";
import type { PromptBuilder } from "../prompt/prompt-builder.ts";
import type { SessionScope } from "../scope.ts";
import type { ToolExecutor } from "../tools/tool-executor.ts";
import type { Fallback, Remedy } from "./fallback.ts";
import { finalAnswerIn, streamOf } from "./final-answer.ts";
import { type LoopPorts, type ModelResponse, type Outcome, runLoop, type ToolBatch, type Turn } from "./loop.ts";
import { LoopDetector } from "./loop-detector.ts";
import type { MessageQueues, QueuedMessage } from "./queues.ts";
import type { Recorder } from "./recorder.ts";
import type { Recovery } from "./recovery.ts";
import type { RunMeter } from "./run-meter.ts";

export interface RunParts extends SessionScope {
  extensions: ExtensionLifecycle;
  selection: ModelSelection;
  promptBuilder: PromptBuilder;
  compactor: Compactor;
  recorder: Recorder;
  queues: MessageQueues;
  executor: ToolExecutor;
  recovery: Recovery;
  fallback: Fallback;
  meter: RunMeter;
}

export class Run implements LoopPorts {
  /** What extensions have said of its result. */
  readonly patch: ResultPatch = {};
  readonly whole = new AbortController();
  /** Stops the turn in progress, but not the run, which goes on with what is queued. */
  attempt = new AbortController();
  private readonly loops = new LoopDetector();
  private remedy: Remedy | undefined;

  constructor(private readonly parts: RunParts) {}

  /** `first` is the message that started it. */
  async perform(first: QueuedMessage, others: readonly QueuedMessage[]): Promise<Outcome> {
    const { promptBuilder, recovery, fallback, selection, queues, compactor, extensions, log } = this.parts;
    const { signal } = this.whole;
    this.parts.secrets.known.searchProject(signal);
    try {
      await fallback.restore();
      const added = await promptBuilder.beginRun(first);
      selection.record();
      let incoming = [...dateNotices(log.context), first, ...others, ...added, ...queues.take("steer")];
      for (;;) {
        const outcome = await this.untilAnswered(incoming);
        // Making room now is wasted where no prompt will follow.
        if (outcome === "completed" && extensions.frontend?.ui) await compactor.compactIfFull(signal);
        if (!(await this.hasMoreToDo(outcome))) return signal.aborted ? "aborted" : outcome;
        incoming = queues.takeNext();
      }
    } finally {
      recovery.abandon();
      promptBuilder.endRun();
    }
  }

  /** Runs the loop, and again after each remedy that works. */
  private async untilAnswered(opening: readonly AgentMessage[]): Promise<Outcome> {
    const { parts } = this;
    this.attempt = new AbortController();
    const signal = AbortSignal.any([this.whole.signal, this.attempt.signal]);
    for (let incoming = opening; ; incoming = []) {
      await parts.publish({ type: "agent_start" });
      const { outcome } = await runLoop(incoming, this, signal);
      const remedy = signal.aborted ? undefined : this.remedy;
      await parts.publish({ type: "agent_end", messages: parts.recorder.recent.splice(0), willRetry: !!remedy });
      if (!remedy) return outcome;
      if (!(await remedy(signal))) return signal.aborted ? "aborted" : outcome;
    }
  }

  /** Extensions hear `agent_before_settle` only if the queue gives the run no reason to go on. */
  private async hasMoreToDo(outcome: Outcome): Promise<boolean> {
    const { queues, host } = this.parts;
    // A failure or an abort ends a run; an interruption does not.
    const mayGoOn = (): boolean =>
      !this.whole.signal.aborted && (outcome === "completed" || this.attempt.signal.aborted);
    if (mayGoOn() && queues.hasDeliverable) return true;
    const asked = await host.emitBoundary({ type: "agent_before_settle", outcome });
    return mayGoOn() && (asked || queues.hasDeliverable);
  }

  async startTurn(turnIndex: number, incoming: readonly AgentMessage[]): Promise<void> {
    const { promptBuilder, recorder } = this.parts;
    this.remedy = undefined;
    await this.parts.publish({ type: "turn_start", turnIndex, timestamp: Date.now() });
    const patch = promptBuilder.pendingPatch();
    if (patch) await recorder.record(patch);
    if (incoming.some(({ role }) => role === "user")) this.loops.reset();
    for (const message of incoming) await recorder.record(message);
  }

  async respond(signal: AbortSignal): Promise<ModelResponse> {
    const { recorder, recovery, meter, log } = this.parts;
    if (this.loops.verdict) return this.recordUnsent("error", this.loops.verdict);
    const final = signal.aborted ? undefined : finalAnswerIn(log.context.messages);
    if (final?.role === "assistant") {
      await recorder.relay(streamOf(final));
      return recorder.record(final, { relayed: true });
    }
    if (final) await recorder.record(final);
    if (!signal.aborted) meter.countTurn();
    const answer = await this.request(signal);
    this.remedy = recovery.judge(answer);
    return { ...answer, superseded: this.remedy !== undefined };
  }

  /** Whatever goes wrong is an answer with a stop reason, so that every front end reports it in one way. */
  private async request(signal: AbortSignal): Promise<ModelResponse> {
    const { selection, promptBuilder, compactor, recorder, models, log } = this.parts;
    const model = selection.requireModel();
    let context: ModelContext;
    try {
      await compactor.prepareRequest(signal);
      signal.throwIfAborted();
      log.flush();
      context = await abortable(promptBuilder.modelContext(), signal);
    } catch (error) {
      return this.recordUnsent(signal.aborted ? "aborted" : "error", messageOf(error));
    }
    const options = { ...promptBuilder.streamOptions(model), reasoning: selection.thinkingLevel, signal };
    const startedAt = performance.now();
    const { message, failure } = await recorder.relay(models.stream(model, context, options));
    Object.assign(message, { thinkingLevel: options.reasoning, durationMs: Math.round(performance.now() - startedAt) });
    return { ...(await recorder.record(message, { relayed: true })), failure };
  }

  private recordUnsent(stopReason: "error" | "aborted", errorMessage: string): Promise<ModelResponse> {
    const { api, provider, id: model } = this.parts.selection.requireModel();
    const empty = { content: [], api, provider, model, usage: emptyUsage() };
    return this.parts.recorder.record({ role: "assistant", ...empty, stopReason, errorMessage, timestamp: Date.now() });
  }

  runTools(calls: readonly ToolCall[], signal: AbortSignal): Promise<ToolBatch> {
    return this.parts.executor.runBatch(calls, signal);
  }

  async endTurn({ index, answer: { message, entryId }, results, outcome }: Turn): Promise<boolean> {
    const { recorder } = this.parts;
    const toolResults = results.map((result) => result.message);
    const ids = { turnIndex: index, messageEntryId: entryId, toolResultEntryIds: results.map((each) => each.entryId) };
    const asked = await this.parts.publish({ type: "turn_end", ...ids, outcome, message, toolResults });
    const remark = this.loops.observe(toolCallsOf(message), toolResults);
    if (remark) recorder.notes.unshift(remark);
    recorder.storeNotes();
    return asked;
  }

  takeSteering(): AgentMessage[] {
    return this.parts.queues.take("steer");
  }

  takeFollowUps(): AgentMessage[] {
    return this.parts.queues.take("followUp");
  }
}
