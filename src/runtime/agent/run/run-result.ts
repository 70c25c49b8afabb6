import { addUsage } from "../../../providers/cost.ts";
import { emptyUsage, type Usage } from "../../../providers/messages.ts";
import { type SessionEntry, usageOf } from "../../session/entries.ts";
import type { SessionScope } from "../scope.ts";
import type { Outcome } from "./loop.ts";

export interface RunResult {
  status: Outcome | "limit";
  /** Why it did not complete. */
  reason?: string;
  /** What the run handed in as data. Where this key is set, print mode prints it and never the answer. */
  value?: unknown;
  /** Requests to a model. This, `usage` and `cost` include the run's children. */
  turns: number;
  usage: Usage;
  /** In dollars; null if a model with no known price was used. */
  cost: number | null;
  durationMs: number;
}

/** What an extension may say of a run. */
export type ResultPatch = Partial<Pick<RunResult, "status" | "reason" | "value">>;

/** The requests of a session and all its children. */
class TurnCounter {
  turns = 0;
}

export function turnCounterOf({ host }: SessionScope): TurnCounter {
  return host.shared.get(TurnCounter, () => new TurnCounter());
}

/** Adds up what is spent from the end of one run to the end of the next, since children may work between runs. */
export class RunMeter {
  readonly #scope: SessionScope;
  /** A reload starts a new counter. */
  #reported: { counter: TurnCounter; turns: number };
  #usage = emptyUsage();
  #lastError: string | undefined;

  constructor(scope: SessionScope) {
    this.#scope = scope;
    const counter = turnCounterOf(scope);
    this.#reported = { counter, turns: counter.turns };
  }

  count(entry: SessionEntry): void {
    const usage = usageOf(entry);
    if (usage) addUsage(this.#usage, usage);
    if (entry.type === "message" && entry.message.role === "assistant") this.#lastError = entry.message.errorMessage;
  }

  finish(outcome: Outcome, patch: ResultPatch, durationMs: number): RunResult {
    const counter = turnCounterOf(this.#scope);
    const turns = counter.turns - (counter === this.#reported.counter ? this.#reported.turns : 0);
    const usage = this.#usage;
    this.#reported = { counter, turns: counter.turns };
    this.#usage = emptyUsage();
    const cost = usage.cost.unknown ? null : usage.cost.total;
    const reason = outcome === "error" && { reason: this.#lastError };
    return { status: outcome, ...reason, ...patch, turns, usage, cost, durationMs };
  }
}
