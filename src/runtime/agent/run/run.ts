// One run, from a prompt until the agent has nothing left to do: the loop, and each time that it must start again.

import { toolCallsOf } from "../../../providers/messages.ts";
import type { RunTrigger } from "../../extensions/api/events/run.ts";
import type { ResultPatch } from "../../extensions/api/run-result.ts";
import type { AgentMessage } from "../../session/messages.ts";
import { dateNotice } from "../prompt/date.ts";
import type { SessionScope } from "../scope.ts";
import type { ToolExecutor } from "../tools/tool-executor.ts";
import { type LoopPorts, type Outcome, runLoop, type Turn } from "./loop.ts";
import { LoopDetector } from "./loop-detector.ts";
import type { MessageQueues } from "./queues.ts";
import type { Recovery } from "./recovery.ts";
import { answerSentAhead, type RequestParts, refuseRequest, requestResponse } from "./request.ts";
import type { RecoveryAction } from "./retry.ts";
import type { RunMeter } from "./run-meter.ts";

export interface RunParts extends RequestParts {
  queues: MessageQueues;
  executor: ToolExecutor;
  recovery: Recovery;
  /** Whether to make room after the last answer, which is wasted where no prompt will follow. */
  compactsAhead(): boolean;
}

export interface RunInput {
  starter: RunTrigger;
  messages: readonly AgentMessage[];
}

export class Run {
  /** What extensions have said of its result. */
  readonly patch: ResultPatch = {};
  readonly #scope: SessionScope;
  readonly #parts: RunParts;
  readonly #meter: RunMeter;
  readonly #whole = new AbortController();
  readonly #loops = new LoopDetector();
  #attempt = new AbortController();
  #recoveryAction: RecoveryAction | undefined;

  constructor(scope: SessionScope, parts: RunParts, meter: RunMeter) {
    this.#meter = meter;
    this.#scope = scope;
    this.#parts = parts;
  }

  get signal(): AbortSignal {
    return this.#whole.signal;
  }

  abort(): void {
    this.#whole.abort();
  }

  /** Stops the turn in progress, but not the run, which goes on with what is queued. */
  interrupt(): void {
    this.#attempt.abort();
  }

  async perform({ starter, messages }: RunInput): Promise<Outcome> {
    const { promptBuilder, recovery, selection } = this.#parts;
    try {
      await recovery.fallback.restore();
      const added = await promptBuilder.beginRun(starter);
      selection.record();
      const notice = dateNotice(this.#scope.log.context);
      return await this.#untilSettled([...(notice ? [notice] : []), ...messages, ...added]);
    } finally {
      recovery.abandon();
      promptBuilder.endRun();
    }
  }

  async #untilSettled(opening: readonly AgentMessage[]): Promise<Outcome> {
    const { queues, compactor, compactsAhead } = this.#parts;
    let incoming = [...opening, ...queues.take("steer")];
    for (;;) {
      const outcome = await this.#untilAnswered(incoming);
      if (outcome === "completed" && compactsAhead()) await compactor.compactIfFull(this.signal);
      if (!(await this.#hasMoreToDo(outcome))) return this.signal.aborted ? "aborted" : outcome;
      incoming = queues.takeNext();
    }
  }

  /** Extensions hear `agent_before_settle` only if the queue gives the run no reason to go on. */
  async #hasMoreToDo(outcome: Outcome): Promise<boolean> {
    const { queues } = this.#parts;
    if (this.#mayGoOn(outcome) && queues.hasDeliverable) return true;
    const asked = await this.#scope.host.emitBoundary({ type: "agent_before_settle", outcome });
    return this.#mayGoOn(outcome) && (asked || queues.hasDeliverable);
  }

  /** A failure or an abort ends a run; an interruption does not. */
  #mayGoOn(outcome: Outcome): boolean {
    return !this.signal.aborted && (outcome === "completed" || this.#attempt.signal.aborted);
  }

  /** Runs the loop, and again after each remedy that works. */
  async #untilAnswered(opening: readonly AgentMessage[]): Promise<Outcome> {
    const { publish } = this.#scope;
    this.#attempt = new AbortController();
    const signal = AbortSignal.any([this.signal, this.#attempt.signal]);
    for (let incoming = opening; ; incoming = []) {
      await publish({ type: "agent_start" });
      const { outcome } = await runLoop(incoming, this.#ports(), signal);
      const recover = signal.aborted ? undefined : this.#recoveryAction;
      const messages = this.#parts.recorder.takeRecent();
      await publish({ type: "agent_end", messages, willRetry: recover !== undefined });
      if (!recover) return outcome;
      if (!(await recover(signal))) return signal.aborted ? "aborted" : outcome;
    }
  }

  #ports(): LoopPorts {
    const { queues, executor, recovery } = this.#parts;
    return {
      startTurn: (index, incoming) => this.#startTurn(index, incoming),
      respond: async (signal) => {
        this.#recoveryAction = undefined;
        if (this.#loops.verdict) return refuseRequest(this.#parts, this.#loops.verdict);
        const sentAhead = signal.aborted ? undefined : await answerSentAhead(this.#scope, this.#parts);
        if (sentAhead) return sentAhead;
        if (!signal.aborted) this.#meter.countTurn();
        const answer = await requestResponse(this.#scope, this.#parts, signal);
        this.#recoveryAction = recovery.judge(answer);
        return { ...answer, superseded: this.#recoveryAction !== undefined };
      },
      runTools: (calls, signal) => executor.runBatch(calls, signal),
      endTurn: (turn) => this.#endTurn(turn),
      takeSteering: () => queues.take("steer"),
      takeFollowUps: () => queues.take("followUp"),
    };
  }

  async #startTurn(turnIndex: number, incoming: readonly AgentMessage[]): Promise<void> {
    const { promptBuilder, recorder } = this.#parts;
    await this.#scope.host.emit({ type: "turn_start", turnIndex, timestamp: Date.now() });
    this.#scope.announce({ type: "turn_start" });
    const patch = promptBuilder.pendingPatch();
    if (patch) await recorder.record(patch);
    if (incoming.some(({ role }) => role === "user")) this.#loops.reset();
    for (const message of incoming) await recorder.record(message);
  }

  async #endTurn({ index, answer, results, outcome }: Turn): Promise<boolean> {
    const { queues, recorder } = this.#parts;
    const { message } = answer;
    const toolResults = results.map((result) => result.message);
    const asked = await this.#scope.host.emitBoundary({
      type: "turn_end",
      turnIndex: index,
      outcome,
      message,
      toolResults,
      messageEntryId: answer.entryId,
      toolResultEntryIds: results.map(({ entryId }) => entryId),
    });
    this.#scope.announce({ type: "turn_end", message, toolResults });
    const remark = this.#loops.observe(toolCallsOf(message), toolResults);
    if (remark) recorder.note(remark);
    for (const aside of queues.pendingNotes.splice(0)) recorder.note(aside);
    return asked;
  }
}
