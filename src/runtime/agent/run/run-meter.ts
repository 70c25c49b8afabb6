import { addUsage } from "../../../providers/cost.ts";
import { emptyUsage } from "../../../providers/messages.ts";
import type { ResultPatch, RunResult } from "../../extensions/api/run-result.ts";
import { type SessionEntry, usageOf } from "../../session/entries.ts";
import type { SessionScope } from "../scope.ts";
import type { Outcome } from "./loop.ts";

/** What has been spent since a run last settled. Children may work between runs. */
class Tally {
  turns = 0;
  usage = emptyUsage();
}

export class RunMeter {
  private readonly own = new Tally();
  private lastError: string | undefined;

  constructor(private readonly scope: SessionScope) {}

  countTurn(): void {
    for (const tally of [this.own, this.family]) tally.turns++;
  }

  count(entry: SessionEntry): void {
    if (entry.type === "message" && entry.message.role === "assistant") this.lastError = entry.message.errorMessage;
    // A child has counted that already, and sooner.
    const usage = entry.type === "usage" && entry.kind === "task" ? undefined : usageOf(entry);
    if (usage) for (const tally of [this.own, this.family]) addUsage(tally.usage, usage);
  }

  finish(outcome: Outcome, patch: ResultPatch, durationMs: number): RunResult {
    const tally = this.scope.host.isChild ? this.own : this.family;
    const { turns, usage } = tally;
    Object.assign(tally, new Tally());
    const cost = usage.cost.unknown ? null : usage.cost.total;
    const reason = outcome === "error" && { reason: this.lastError };
    return { status: outcome, ...reason, ...patch, turns, usage, cost, durationMs };
  }

  private get family(): Tally {
    return this.scope.host.shared.get(Tally, () => new Tally());
  }
}
