import { type Task, UserError } from "atomic-agent/plugin";
import type { Lease } from "../engine/lease.ts";
import type { Budget, Spent } from "../engine/records.ts";
import { usageOf } from "../runs/view.ts";

const DEFAULT_WARN_PERCENT = 80;
/** Under a time limit, the time is saved at each hundredth of it, within these bounds. */
const CLOCK_SAVE_MS = { min: 250, max: 60_000 };

/** What a run has used, against its budget. That is saved as it is used, so that a kill does not lose the count. */
export class BudgetTracker {
  private limits: Budget = {};
  private readonly spent: Spent;
  private readonly origin: number;
  private readonly warned = new Set<string>();

  constructor(
    private readonly lease: Lease,
    private readonly warn: (message: string) => void,
  ) {
    const { clock, ...spent } = usageOf(lease.journal);
    this.spent = spent;
    this.origin = performance.now() - clock;
  }

  /** Time counts only while the run is at work. */
  get clock(): number {
    return performance.now() - this.origin;
  }

  /** Holds the run to `limits`. Its time is saved until the result is disposed of. */
  enforce(limits: Budget): Disposable | undefined {
    this.limits = limits;
    if (!limits.maxDurationMs) return undefined;
    const intervalMs = Math.min(Math.max(limits.maxDurationMs / 100, CLOCK_SAVE_MS.min), CLOCK_SAVE_MS.max);
    return setInterval(() => this.save(), intervalMs);
  }

  /** Counts what a task spends until it is disposed of. `unpriced` aborts if its cost matters and cannot be known. */
  meter(task: Task): AsyncDisposable & { unpriced: AbortSignal } {
    const unpriced = new AbortController();
    let counted: Spent = { tokens: 0, cost: 0 };
    let saved = Promise.resolve();
    const count = (): Promise<void> => {
      // A fallback may bring another model at any time.
      if (this.limits.maxCost && !task.isPriceKnown) {
        const remedy = 'Give it a "cost" in models.json, or resume with maxCost=0.';
        unpriced.abort(new UserError(`maxCost cannot be enforced: the price of ${task.model} is unknown. ${remedy}`));
      }
      const { input, cacheWrite, output, cost } = task.usage;
      const now = { tokens: input + cacheWrite + output, cost: cost.total };
      if (Bun.deepEquals(now, counted)) return saved;
      this.spent.tokens += now.tokens - counted.tokens;
      this.spent.cost += now.cost - counted.cost;
      counted = now;
      saved = this.save();
      return saved;
    };
    void count();
    task.subscribe(count);
    return { unpriced: unpriced.signal, [Symbol.asyncDispose]: count };
  }

  /** Why no further step may start, if that is so. It warns once of each limit that is near. */
  check(): string | undefined {
    const used = { maxDurationMs: Math.round(this.clock), maxTokens: this.spent.tokens, maxCost: this.spent.cost };
    const warnAt = (this.limits.warnAtPercent ?? DEFAULT_WARN_PERCENT) / 100;
    for (const field of ["maxDurationMs", "maxTokens", "maxCost"] as const) {
      const limit = this.limits[field];
      if (!limit) continue;
      const standing = `${field} is at ${Number(used[field].toFixed(4))} of ${limit}`;
      if (used[field] >= limit) return `The budget is used up: ${standing}. Resume with a higher ${field}.`;
      if (warnAt > 0 && used[field] >= limit * warnAt && !this.warned.has(field)) {
        this.warned.add(field);
        this.warn(`The budget is running out: ${standing}.`);
      }
    }
    return undefined;
  }

  /** A write fails only once the lease is lost, which stops the run by itself. */
  private async save(): Promise<void> {
    await this.lease.open({ kind: "usage", ...this.spent, clock: this.clock }).catch(() => {});
  }
}
